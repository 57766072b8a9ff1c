import type { Rule } from '../rule';

/** Rules that need earlier replies. They run first, while the history is still as the client sent it. */
export const recallingRules: Rule[] = [];

export const requestRules: Rule[] = [];
