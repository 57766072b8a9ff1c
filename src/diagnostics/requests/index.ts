import type { Check } from '../check';

export const requestChecks: Check[] = [];
