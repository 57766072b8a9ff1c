import { type Command, Option } from 'commander';
import { readUserText } from '../../fixtures/reading/user-file';
import { escapeControls } from '../../model/escape-controls';
import { formatPath } from '../../model/json';
import { passagesOf, type RenderedPrompt } from '../../service/rendering';
import { type CommonOptions, exchangeId, filePath, subcommand, withEngine, withService } from '../command';
import { keyEnvOption, keyIn } from '../key-variable';
import { note, paint, print, printJson } from '../output';

interface Options extends CommonOptions {
  template?: string;
  upstream?: string;
  keyEnv?: string;
  parts?: boolean;
}

function printText(rendered: RenderedPrompt, withParts: boolean): void {
  const passages = passagesOf(rendered).map(({ span, pieces }) => {
    const text = pieces
      .map(({ text, special }) => (special ? paint('magenta', escapeControls(text)) : escapeControls(text)))
      .join('');
    if (!span || !withParts) return text;
    return `${paint('cyan', `⟦${escapeControls(formatPath(span.path))}: `)}${text}${paint('cyan', '⟧')}`;
  });
  print(passages.join(''));
}

async function run(id: number, options: Options): Promise<void> {
  const { template: path, upstream, keyEnv, parts = false, json } = options;
  const template = path && (await readUserText(path));
  const order = { id, template, upstream, key: keyIn(keyEnv) };
  const rendered = await (path ? withService : withEngine)(options, (service) => service.renderPrompt(order));
  if (json) return printJson(rendered);
  printText(rendered, parts);
  note(paint('dim', [`Rendered by ${rendered.source}.`, ...rendered.notes].join(' '), process.stderr));
  for (const { severity, id, message, affects } of rendered.findings) {
    const heading = paint(severity === 'error' ? 'red' : 'yellow', `${severity} ${id}`, process.stderr);
    note(`${heading}\n    ${escapeControls(message)} ${affects}`);
  }
}

export function register(program: Command): void {
  subcommand(program, 'prompt', "print the text that the server's chat template made of a request", [
    'midstream prompt 12',
    'midstream prompt 12 --template chat_template.jinja --parts',
  ])
    .argument('<id>', 'an exchange', exchangeId)
    .addOption(
      new Option('--template <file>', 'render this Jinja template or tokenizer_config.json, and ask no server')
        .argParser(filePath)
        .conflicts('upstream'),
    )
    .option('--upstream <url>', "ask this server or route, and not the exchange's own")
    .addOption(keyEnvOption())
    .option('--parts', 'name the part of the request that each stretch of text came from')
    .action(run);
}
