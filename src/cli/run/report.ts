import type { CapturedLoss } from '../../model/capture';
import { messageOf } from '../../model/errors';
import { escapeControls } from '../../model/escape-controls';
import type { Finding } from '../../model/finding';
import { sameServer } from '../../model/server';
import { upstreamOf } from '../../model/settings';
import { type Evidence, explainSilence } from '../../run/explain';
import type { ExchangeSummary } from '../../service/captures';
import type { Service } from '../../service/service';
import { allExchanges } from '../exchanges';
import { note, oneLine, paint, plural } from '../output';
import { fixCommand } from '../render';

type Fault = Finding & { exchange: number };

const FINDINGS_SHOWN = 3;

/** Standard output belongs to the command that is run. */
export const say = (text: string): void =>
  note(`${paint('dim', 'midstream:', process.stderr)} ${escapeControls(text)}`);

/** The latest finding of each kind, errors first. A later warning does not hide an error. */
export function distinctFaults(calls: Pick<ExchangeSummary, 'id' | 'findings'>[]): Fault[] {
  const kinds = new Map<string, Fault>();
  for (const { id, findings } of calls) {
    for (const finding of findings) {
      const hidesError = finding.severity !== 'error' && kinds.get(finding.id)?.severity === 'error';
      if (finding.severity !== 'info' && !hidesError) kinds.set(finding.id, { ...finding, exchange: id });
    }
  }
  return [...kinds.values()].sort((a, b) => a.severity.localeCompare(b.severity));
}

/** An agent loses the same things in every turn, so of the exchanges between the ends only the unusual are read. */
const ENDS_READ = 10;
const LOSSES_SHOWN = 3;

async function sayChanges(service: Service, calls: ExchangeSummary[]): Promise<void> {
  const changed = calls.filter(({ changes }) => changes.length > 0);
  const rules = new Set(changed.flatMap(({ changes }) => changes.map(({ rule }) => rule)));
  if (rules.size === 0) return;
  say(`repaired by ${[...rules].join(', ')}`);
  const losing = changed.filter(({ lossCount }) => lossCount);
  const byLook = new Map(losing.map((call) => [`${call.lossCount} ${call.changes.map(({ rule }) => rule)}`, call]));
  const read = new Set([...losing.slice(0, ENDS_READ), ...byLook.values(), ...losing.slice(-ENDS_READ)]);
  const losses: CapturedLoss[] = [];
  for (const { id } of read) losses.push(...(await service.getExchange({ id })).losses);
  const kinds = [
    ...new Set(losses.toSorted((a, b) => Number(b.material) - Number(a.material)).map(({ what }) => what)),
  ];
  for (const what of kinds.slice(0, LOSSES_SHOWN)) say(`lost: ${oneLine(what, 160)}`);
  if (kinds.length > LOSSES_SHOWN)
    say(`and ${kinds.length - LOSSES_SHOWN} more that \`midstream show ${losing[0]?.id}\` lists`);
  if (kinds.length === 0) say('nothing was lost');
}

async function summarize(service: Service, calls: ExchangeSummary[], session: number): Promise<void> {
  const failed = calls.filter(({ error }) => error).length;
  const changed = calls.filter(({ changes }) => changes.length > 0).length;
  const input = calls.reduce((sum, { usage }) => sum + (usage?.input ?? 0), 0);
  const output = calls.reduce((sum, { usage }) => sum + (usage?.output ?? 0), 0);
  const facts = [
    failed && `${failed} failed`,
    changed && `${changed} changed by rules`,
    input && `${input} tokens in, ${output} out`,
  ];
  say(
    `${[`captured ${plural(calls.length, 'model call')}`, ...facts.filter(Boolean)].join(', ')} (session ${session})`,
  );
  await sayChanges(service, calls);
  const distinct = distinctFaults(calls);
  for (const { exchange, severity, message, fix } of distinct.slice(0, FINDINGS_SHOWN)) {
    const command = fix ? fixCommand(exchange, fix) : `midstream show ${exchange}`;
    say(`#${exchange} ${severity}: ${oneLine(message, 240)} → ${command}`);
  }
  const more = distinct.length - FINDINGS_SHOWN;
  if (more > 0) say(`and ${plural(more, 'more kind')} of fault`);
}

/** `--upstream` replaces only a vendor's own address, and an agent may be set to another provider. */
function sayIfBypassed(calls: ExchangeSummary[], upstream: string): void {
  const meant = upstreamOf(upstream);
  const reached = [...new Set(calls.map(({ url }) => upstreamOf(url)))];
  if (reached.some((host) => sameServer(host, meant))) return;
  say(
    `no model call went to ${meant}: the command kept to ${reached.join(', ')}. ` +
      '--local points a known agent at --upstream; any other command must read OPENAI_BASE_URL or ANTHROPIC_BASE_URL.',
  );
}

/**
 * Closes a run's session, and says what it captured or why it captured nothing. `ran` is null if it never started, and
 * `page` if the engine ends with the run.
 */
export async function closeAndReport(
  service: Service,
  session: number,
  ran: (Omit<Evidence, 'connections' | 'plainExchanges'> & { upstream?: string }) | null,
  page: string | null,
): Promise<void> {
  try {
    const { connections } = await service.closeRun({ session });
    const exchanges: ExchangeSummary[] = [];
    for await (const exchange of allExchanges(service, { session })) exchanges.push(exchange);
    const calls = exchanges.filter(({ api }) => api !== 'http');
    if (calls.length) {
      await summarize(service, calls, session);
      if (ran?.upstream) sayIfBypassed(calls, ran.upstream);
      say(`look at it ${page ? `at ${page}` : 'with `midstream`'}, or with \`midstream list --session ${session}\``);
    } else if (ran) {
      say('no model call was captured');
      const reasons = explainSilence({ ...ran, connections, plainExchanges: exchanges.length });
      for (const reason of reasons) note(`  - ${escapeControls(reason)}`);
    }
  } catch (error) {
    say(`no summary, since the engine has gone: ${messageOf(error)}`);
  }
}
