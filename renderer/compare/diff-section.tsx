import { ArrowUpDown, type LucideIcon, Minus, PencilLine, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { DiffEntry, DiffSection } from '../../src/model/turn';
import { Passage } from '../conversation/passage';
import { Badge, type Tone } from '../ui/badge';
import { DiffView } from '../ui/diff-view';
import { Disclosure } from '../ui/disclosure';
import { formatCount, plural } from '../ui/format';

type Difference = Exclude<DiffEntry, { change: 'same' }>;

const TITLES: Record<DiffSection['name'], string> = {
  request: 'Fields and headers',
  tools: 'Tools',
  system: 'System prompt',
  messages: 'History',
  reply: 'Reply',
};

const MARKS: Record<Difference['change'], { tone: Tone; icon: LucideIcon }> = {
  added: { tone: 'ok', icon: Plus },
  removed: { tone: 'error', icon: Minus },
  changed: { tone: 'warning', icon: PencilLine },
  moved: { tone: 'info', icon: ArrowUpDown },
};

const ROWS_AT_A_TIME = 60;
const PREVIEW = 160;

function Row({ entry, startOpen }: { entry: Difference; startOpen: boolean }): ReactNode {
  const { change, label, before, after } = entry;
  const brief = change === 'changed' && before.length + after.length < PREVIEW / 2;
  const preview = brief ? `${before} → ${after}` : change === 'moved' ? '' : (after || before).slice(0, PREVIEW);
  return (
    <Disclosure
      startOpen={startOpen}
      summary={
        <>
          <Badge {...MARKS[change]}>{change}</Badge>
          <span className="mono truncate diff-label">{label}</span>
          <span className="faint truncate grow">{preview}</span>
        </>
      }
    >
      <div className="diff-body">
        {change === 'changed' ? (
          <DiffView label={label} before={before} after={after} />
        ) : (
          <Passage label={label} text={after || before} as="json" />
        )}
      </div>
    </Disclosure>
  );
}

/** With `breaks`, the cache broke at the section's first difference, which starts open. */
export function DiffSectionView({ section, breaks }: { section: DiffSection; breaks: boolean }): ReactNode {
  const { name, entries } = section;
  const [limit, setLimit] = useState(ROWS_AT_A_TIME);
  const differences = entries.filter((entry) => entry.change !== 'same');
  const first = breaks && differences.find(({ cached }) => cached);
  return (
    <section className="diff-section" aria-label={TITLES[name]}>
      <header className="row">
        <h3>{TITLES[name]}</h3>
        <span className="faint">{differences.length ? plural(differences.length, 'difference') : 'the same'}</span>
      </header>
      {differences.length > 0 && (
        <ul>
          {entries.slice(0, limit).map((entry, at) => (
            <li key={at} data-break={entry === first}>
              {entry === first && <p className="diff-break small">The cached prefix ends here</p>}
              {entry.change === 'same' ? (
                name !== 'request' && <p className="diff-same faint small">{formatCount(entry.count)} unchanged</p>
              ) : (
                <Row entry={entry} startOpen={entry === first && entry.change === 'changed'} />
              )}
            </li>
          ))}
        </ul>
      )}
      {entries.length > limit && (
        <button type="button" className="link small" onClick={() => setLimit(limit + ROWS_AT_A_TIME)}>
          Show more of the remaining {formatCount(entries.length - limit)}
        </button>
      )}
    </section>
  );
}
