/**
 * How an exchange follows its parent. A `retry` repeats a request, a `branch` leaves the parent by another way, and
 * after `compacted` or `restarted` the history begins again, with or without a summary of the old one.
 */
export type Relation = 'first' | 'next' | 'retry' | 'branch' | 'compacted' | 'restarted';

/** What linked it. The client stated the first two; `history` is inferred. */
export type Basis = 'response-id' | 'session' | 'history';
