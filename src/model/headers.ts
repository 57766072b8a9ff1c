/** Headers in wire order, with their case and duplicates. */
export type HeaderList = [name: string, value: string][];

/** The first header of that name. `name` is lower case. */
export function headerValue(headers: HeaderList, name: string): string | undefined {
  return headers.find(([key]) => key.toLowerCase() === name)?.[1];
}

/** A copy without the headers of those lower-case names. */
export function withoutHeaders(headers: HeaderList, ...names: string[]): HeaderList {
  return headers.filter(([key]) => !names.includes(key.toLowerCase()));
}

/** A copy with one header of that lower-case name, in the place of the first that had it. */
export function withHeader(headers: HeaderList, name: string, value: string): HeaderList {
  const at = headers.findIndex(([key]) => key.toLowerCase() === name);
  const rest = withoutHeaders(headers, name);
  rest.splice(at < 0 ? rest.length : at, 0, [headers[at]?.[0] ?? name, value]);
  return rest;
}
