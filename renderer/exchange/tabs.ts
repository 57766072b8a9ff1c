import type { ExchangeTab } from './tab';

/** The views of an exchange. Each answers to the digit of its place here. */
export const exchangeTabs: ExchangeTab[] = [];
