import { asString } from '../../../model/json';
import { childrenOf, type Entry } from './entries';

const IMAGE_TYPES = ['image_url', 'input_image', 'image'];

export const isImage = ({ value }: Entry): boolean => IMAGE_TYPES.includes(asString(value.type) ?? '');

/** The images of a message or an item, those inside its tool results included. */
export function imagesOf(message: Entry): Entry[] {
  const parts = [...childrenOf(message, 'content'), ...childrenOf(message, 'output')];
  return parts.flatMap((part) => [part, ...childrenOf(part, 'content')]).filter(isImage);
}
