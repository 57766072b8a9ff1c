/**
 * `exact` takes a request as it is. `request` overlooks what a known agent says of its machine, and what varies in the
 * output of tools. `loose` overlooks dates, ids and folders anywhere. With `path`, a request that would miss gets the
 * replies of its method and path, in order.
 */
export const MATCH_MODES = ['request', 'exact', 'loose', 'path'] as const;
export type MatchOn = (typeof MATCH_MODES)[number];

/**
 * `once` records if the file is missing, and otherwise replays. `new` also records what would miss. `all` records
 * afresh. `none` never reaches the server.
 */
export const RECORD_MODES = ['once', 'new', 'all', 'none'] as const;
export type RecordMode = (typeof RECORD_MODES)[number];

/** Each includes the one before it. */
export const FAIL_ON = ['nothing', 'miss', 'unused'] as const;
export type FailOn = (typeof FAIL_ON)[number];
