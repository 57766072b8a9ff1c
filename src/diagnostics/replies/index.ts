import type { Check } from '../check';

export const replyChecks: Check[] = [];
