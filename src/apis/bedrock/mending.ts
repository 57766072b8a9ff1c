import type { Mending } from '../common/replies/mending';

/** Converse. What InvokeModel wraps is in its model's own form, and is left alone. */
export const bedrockMending: Mending = {
  closing: '`messageStop`',
  isErrorEvent: () => true,
  errorBody: ({ message }) => ({ message }),
};
