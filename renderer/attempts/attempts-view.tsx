import './attempts.css';
import { Equal } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { API_TITLES } from '../../src/model/apis';
import type { AttemptSummary } from '../../src/service/captures';
import { ChangeList } from '../exchange/changes-view';
import type { TabProps } from '../exchange/tab';
import { service } from '../state/service';
import { Losses } from '../translation/losses';
import { Badge } from '../ui/badge';
import { CodeView } from '../ui/code-view';
import { DiffView } from '../ui/diff-view';
import { Segmented } from '../ui/fields';
import { formatDuration, pathOf } from '../ui/format';
import { prettyJson } from '../ui/json-text';
import { Sentence } from '../ui/sentence';
import { EmptyState, Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { Lessons } from './lessons';

const LONGEST_BODY = 8_000_000;
const LONGEST_ANSWER = 200_000;

type Shown = 'step' | 'all' | 'answer';
const SHOWN: { value: Shown; label: string }[] = [
  { value: 'step', label: 'Against the one before' },
  { value: 'all', label: 'Against the client’s' },
  { value: 'answer', label: 'Server’s answer' },
];

function Step({ attempt, before }: { attempt: AttemptSummary; before: AttemptSummary | undefined }): ReactNode {
  const { status, failure, why, api, url, at, answered } = attempt;
  const tone = status === null ? 'neutral' : status < 300 ? 'ok' : 'error';
  return (
    <>
      <Badge tone={tone} title={failure ?? undefined}>
        {status ?? 'none'}
      </Badge>
      <span className="grow attempt-why">
        <Sentence text={why || 'The request as it came.'} />
        {before && before.url !== url && (
          <span className="faint">
            {' '}
            {before.api !== api && API_TITLES[api]} <code>{pathOf(url)}</code>
          </span>
        )}
      </span>
      {answered && <Badge tone="accent">the client got this</Badge>}
      <span className="faint small number" title="When it was sent, counted from the client’s request">
        at {formatDuration(at)}
      </span>
    </>
  );
}

function RequestDiff({ id, attempt, base }: { id: number; attempt: number; base: number | null }): ReactNode {
  const load = (at: number | null): ReturnType<typeof service.getBody> =>
    service.getBody({
      id,
      limit: LONGEST_BODY,
      ...(at === null ? { side: 'request' } : { side: 'forwarded', attempt: at }),
    });
  const query = useQuery(() => Promise.all([load(base), load(attempt)]), [base, attempt]);
  return (
    <Loaded query={query}>
      {([before, after]) =>
        before.content === after.content ? (
          <EmptyState icon={Equal} title="The body is the same" />
        ) : (
          <DiffView label="What this attempt changed" before={before.content} after={after.content} />
        )
      }
    </Loaded>
  );
}

function Answer({ id, attempt }: { id: number; attempt: number }): ReactNode {
  const query = useQuery(() => service.getBody({ id, side: 'response', attempt, limit: LONGEST_ANSWER }), [attempt]);
  return (
    <Loaded query={query}>
      {({ content }) =>
        content ? (
          <CodeView label="The server’s answer" text={prettyJson(content)} language="json" />
        ) : (
          <EmptyState title="Nothing of its answer was read" />
        )
      }
    </Loaded>
  );
}

/** A search makes many steps, and the one that worked is the last. */
const reveal = (step: HTMLElement | null): void => void step?.scrollIntoView({ block: 'nearest' });

export function AttemptsView({ exchange }: TabProps): ReactNode {
  const { id, attempts } = exchange;
  const [picked, setPicked] = useState<number | null>(null);
  const [wanted, setWanted] = useState<Shown | null>(null);
  const current = picked ?? attempts.findIndex(({ answered }) => answered);
  // After a search, the attempt that worked differs from the one before by little more than a limit.
  const shown = wanted ?? (current === 0 ? 'answer' : attempts[current]?.answered ? 'all' : 'step');
  const moveByArrow = (event: KeyboardEvent<HTMLElement>): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = step && event.currentTarget.querySelectorAll('button')[current + step];
    if (!step || !next) return;
    event.preventDefault();
    next.focus();
    setPicked(current + step);
  };
  return (
    <>
      <ol className="attempts" aria-label="Attempts" onKeyDown={moveByArrow}>
        {attempts.map((attempt, at) => (
          <li key={at}>
            <button
              type="button"
              ref={at === current ? reveal : undefined}
              className="row attempt"
              aria-current={at === current}
              tabIndex={at === Math.max(0, current) ? 0 : -1}
              onClick={() => setPicked(at)}
            >
              <span className="attempt-number number small">{at + 1}</span>
              <Step attempt={attempt} before={attempts[at - 1]} />
            </button>
          </li>
        ))}
      </ol>
      <Lessons exchange={id} />
      <Losses exchange={exchange} />
      <div className="toolbar attempt-bar">
        <strong className="number">Attempt {current + 1}</strong>
        <Segmented label="Shown" value={shown} options={SHOWN} onChange={setWanted} />
      </div>
      {shown === 'answer' ? (
        <Answer id={id} attempt={Math.max(0, current)} />
      ) : (
        <>
          <ChangeList changes={attempts[current]?.changes ?? []} />
          <RequestDiff
            id={id}
            attempt={Math.max(0, current)}
            base={shown === 'step' && current > 0 ? current - 1 : null}
          />
        </>
      )}
    </>
  );
}
