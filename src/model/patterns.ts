/** The source of a pattern that matches any of these. Their own flags do not count. */
export const oneOf = (...patterns: RegExp[]): string => patterns.map(({ source }) => source).join('|');
