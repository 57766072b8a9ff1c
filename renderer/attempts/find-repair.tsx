import { Stethoscope } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeLesson } from '../../src/model/server-words';
import type { ExchangeDetail } from '../../src/service/captures';
import { exchangeCommand } from '../commands/command';
import { openWhileSending, useResends } from '../exchange/resending';
import { isModelCall, type TabProps } from '../exchange/tab';
import { refresh } from '../state/engine';
import { showTab } from '../state/selection';
import { readOnly, service } from '../state/service';
import { ActionButton } from '../ui/action-button';
import { toast } from '../ui/toast';

/** These are about a key, money, time or load, which no other form of the request would change. */
const NOT_OF_FORM = [401, 402, 403, 408, 429, 502, 503, 504, 529];

function isRefusal(exchange: ExchangeDetail): boolean {
  const status = exchange.response?.status ?? 0;
  return isModelCall(exchange) && exchange.outcome !== 'open' && status >= 400 && !NOT_OF_FORM.includes(status);
}

async function search(exchange: ExchangeDetail, lossy: boolean): Promise<void> {
  if (useResends.getState()[exchange.id]) return;
  const found = await openWhileSending(exchange, (signal) => service.findRepair({ id: exchange.id, lossy }, signal));
  if (!found) return;
  await Promise.all([refresh.state(), refresh.rules()]);
  showTab('attempts');
  const [lesson] = found.learned;
  const steps = found.learned.flatMap(describeLesson).join(', ');
  if (lesson) toast(`Repaired, and learned for ${lesson.upstream}: ${steps}. Run the agent again.`);
  else if (found.accepted) toast('The server now takes the request as it is.');
  else toast(lossy ? 'No repair was found.' : 'No repair was found that loses nothing.', 'warning');
}

export const findRepair = exchangeCommand({
  id: 'find-repair',
  title: 'Find a repair',
  key: 'shift+h',
  icon: Stethoscope,
  applies: isRefusal,
  run: (exchange) => search(exchange, false),
});

export function RepairOffer({ exchange }: TabProps): ReactNode {
  if (readOnly || !isRefusal(exchange)) return null;
  return (
    <div className="row wrap repair-offer">
      <p className="grow soft">Midstream can try other forms of it, and remember what works.</p>
      <ActionButton icon={Stethoscope} action={() => search(exchange, false)}>
        Find a repair
      </ActionButton>
      <ActionButton
        variant="ghost"
        title="Also tries to leave out a setting or a tool, and lists what was lost"
        action={() => search(exchange, true)}
      >
        Allow loss
      </ActionButton>
    </div>
  );
}
