import { javaScriptString, pythonString, shellPrint, shellWord } from './quoting';
import { joined, type SnippetRequest, type Template } from './request';

const hasBody = ({ body }: SnippetRequest): boolean => body.content !== '';

function curl(request: SnippetRequest): string {
  const { method, url, headers, body } = request;
  const word = (template: Template): string =>
    joined(template)
      .map((part) => (typeof part === 'string' ? shellWord(part) : `"\${${part.variable}:?}"`))
      .join('');
  // To curl, `name;` is an empty header, and `name:` stops it from adding its own.
  const lines = headers.map(([name, value]): Template => (value.length > 0 ? [`${name}: `, ...value] : [`${name};`]));
  if (hasBody(request) && !headers.some(([name]) => name === 'content-type')) lines.push(['content-type:']);
  const command = [
    `curl -sS --no-buffer --globoff ${method === 'HEAD' ? '--head' : `-X ${shellWord(method)}`} ${word(url)}`,
    ...lines.map((line) => `-H ${word(line)}`),
    ...(hasBody(request) ? ['--data-binary @-'] : []),
  ].join(' \\\n  ');
  const input = `${shellPrint(body.content)} |${body.binary ? ' base64 -d |' : ''}\n`;
  return `${hasBody(request) ? input : ''}${command}\n`;
}

function sum(template: Template, quote: (text: string) => string, read: (variable: string) => string): string {
  return template.map((part) => (typeof part === 'string' ? quote(part) : read(part.variable))).join(' + ') || "''";
}

function javaScript(request: SnippetRequest): string {
  const { method, url, headers, body } = request;
  const expression = (template: Template): string =>
    sum(template, javaScriptString, (variable) => `process.env.${variable}`);
  const content = javaScriptString(body.content);
  return [
    `const response = await fetch(${expression(url)}, {`,
    `  method: ${javaScriptString(method)},`,
    '  headers: {',
    ...headers.map(([name, value]) => `    ${javaScriptString(name)}: ${expression(value)},`),
    '  },',
    ...(hasBody(request) ? [`  body: Buffer.from(${content}${body.binary ? ", 'base64'" : ''}),`] : []),
    '});',
    'for await (const chunk of response.body ?? []) process.stdout.write(chunk);',
    '',
  ].join('\n');
}

function python(request: SnippetRequest): string {
  const { method, url, headers, body, variables } = request;
  const expression = (template: Template): string =>
    sum(template, pythonString, (variable) => `os.environ['${variable}']`);
  const content = pythonString(body.content);
  const modules = [body.binary && 'base64', variables.length > 0 && 'os', 'sys', 'urllib.error', 'urllib.request'];
  return [
    ...modules.filter(Boolean).map((name) => `import ${name}`),
    '',
    'request = urllib.request.Request(',
    `    ${expression(url)},`,
    `    method=${pythonString(method)},`,
    '    headers={',
    ...headers.map(([name, value]) => `        ${pythonString(name)}: ${expression(value)},`),
    '    },',
    ...(hasBody(request) ? [`    data=${body.binary ? `base64.b64decode(${content})` : `${content}.encode()`},`] : []),
    ')',
    'try:',
    '    response = urllib.request.urlopen(request)',
    'except urllib.error.HTTPError as refusal:',
    '    response = refusal',
    'for line in response:',
    '    sys.stdout.buffer.write(line)',
    '    sys.stdout.buffer.flush()',
    '',
  ].join('\n');
}

export const LANGUAGES = {
  curl: { title: 'curl', runs: 'For a POSIX shell.', write: curl },
  fetch: { title: 'fetch', runs: 'For Node, as an .mjs file.', write: javaScript },
  python: { title: 'Python', runs: 'For Python 3, with nothing to install.', write: python },
};

export type Language = keyof typeof LANGUAGES;
