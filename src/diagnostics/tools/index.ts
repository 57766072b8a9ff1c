import type { Check } from '../check';

export const toolChecks: Check[] = [];
