import { messageOf } from '../../model/errors';
import { inert } from '../../model/inert';
import { type Evidence, explainSilence } from '../../run/explain';
import type { ExchangeSummary } from '../../service/captures';
import type { Service } from '../../service/service';
import { allExchanges } from '../exchanges';
import { note, oneLine, paint, plural } from '../output';
import { fixCommand } from '../render';

const FINDINGS_SHOWN = 3;

/** Standard output belongs to the command that is run. */
export const say = (text: string): void => note(`${paint('dim', 'midstream:', process.stderr)} ${inert(text)}`);

function summarize(calls: ExchangeSummary[], session: number): void {
  const total = (count: (call: ExchangeSummary) => number | undefined): number =>
    calls.reduce((sum, call) => sum + (count(call) ?? 0), 0);
  const [failed, changed] = [
    total(({ error }) => Number(Boolean(error))),
    total(({ changes }) => Math.min(1, changes.length)),
  ];
  const [input, output] = [total(({ usage }) => usage?.input), total(({ usage }) => usage?.output)];
  const facts = [
    failed && `${failed} failed`,
    changed && `${changed} changed by rules`,
    input && `${input} tokens in, ${output} out`,
  ];
  say(
    `${[`captured ${plural(calls.length, 'model call')}`, ...facts.filter(Boolean)].join(', ')} (session ${session})`,
  );
  const faults = calls.flatMap(({ id, findings }) =>
    findings.filter(({ severity }) => severity !== 'info').map((finding) => ({ ...finding, exchange: id })),
  );
  const distinct = [...new Map(faults.map((fault) => [fault.id, fault])).values()].sort((a, b) =>
    a.severity.localeCompare(b.severity),
  );
  for (const { exchange, severity, message, fix } of distinct.slice(0, FINDINGS_SHOWN)) {
    const command = fix ? fixCommand(exchange, fix) : `midstream show ${exchange}`;
    say(`#${exchange} ${severity}: ${oneLine(message, 240)} → ${command}`);
  }
  say(`look at it with \`midstream\`, or \`midstream list --session ${session}\``);
}

/** Closes a run's session, and says what it captured or why it captured nothing. `ran` is null if it never started. */
export async function closeAndReport(
  service: Service,
  session: number,
  ran: Omit<Evidence, 'connections' | 'plainExchanges'> | null,
): Promise<void> {
  try {
    const { connections } = await service.closeRun({ session });
    const exchanges: ExchangeSummary[] = [];
    for await (const exchange of allExchanges(service, { session })) exchanges.push(exchange);
    const calls = exchanges.filter(({ api }) => api !== 'http');
    if (calls.length) summarize(calls, session);
    else if (ran) {
      say('no model call was captured');
      const reasons = explainSilence({ ...ran, connections, plainExchanges: exchanges.length });
      for (const reason of reasons) note(`  - ${inert(reason)}`);
    }
  } catch (error) {
    say(`no summary, since the engine has gone: ${messageOf(error)}`);
  }
}
