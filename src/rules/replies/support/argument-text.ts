import { type Json, parseJson } from '../../../model/json';

/** Arguments as text, whether the server sent a string or an object. */
export function argumentText(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Arguments that were begun and are not JSON. Empty ones belong to a tool that takes none. */
export const isHalfWritten = (text: string): boolean => text.trim() !== '' && parseJson(text) === undefined;

/** Streamed arguments. It follows the brackets, so that asking after each fragment whether they closed stays cheap. */
export class StreamedArguments {
  text = '';
  blank = true;
  private depth = 0;
  private opened = false;
  private quoted = false;
  private escaped = false;

  get closed(): boolean {
    return this.opened && this.depth === 0 && !this.quoted;
  }

  append(fragment: string): void {
    this.text += fragment;
    this.blank &&= fragment.trim() === '';
    for (const character of fragment) {
      if (this.escaped) this.escaped = false;
      else if (character === '"') this.quoted = !this.quoted;
      else if (this.quoted) this.escaped = character === '\\';
      else if (character === '{' || character === '[') {
        this.depth++;
        this.opened = true;
      } else if (character === '}' || character === ']') this.depth--;
    }
  }
}
