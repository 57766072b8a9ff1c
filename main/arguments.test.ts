import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { parseInvocation } from './arguments';

it("leaves Electron's own arguments and the app's path alone", () => {
  const argv = ['electron', '--inspect=0', '--no-sandbox', '/app', '--port', '0', '--ozone-platform=x11', 'a.har'];
  expect(parseInvocation(argv, true)).toEqual({ flags: { port: 0 }, paths: [resolve('a.har')] });
});

it('reads the first argument of a packed app as a file', () => {
  expect(parseInvocation(['Midstream', 'a.har', '--json'], false)).toEqual({
    flags: { json: true },
    paths: [resolve('a.har')],
  });
});
