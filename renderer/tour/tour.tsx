import './tour.css';
import { X } from 'lucide-react';
import { type MouseEvent, type ReactNode, useEffect } from 'react';
import { useEngine } from '../state/engine';
import { useList } from '../state/list';
import { exportExchange } from '../transfer/commands';
import { Button, IconButton } from '../ui/button';
import { Sentence } from '../ui/sentence';
import { Spinner } from '../ui/states';
import { attempt } from '../ui/toast';
import { endTour, faultyExchange, goToStep, noticeDemo, useTour } from './state';
import { STEPS } from './steps';

async function makeTest(session: number): Promise<void> {
  const faulty = await faultyExchange(session);
  if (faulty) await exportExchange(faulty, 'vitest');
}

/** So that Enter alone walks the tour. It takes the focus from nothing that the user is typing in. */
function takeFocus(button: HTMLElement | null): void {
  if (!document.activeElement?.closest('input, textarea, [role=dialog]')) button?.focus();
}

export function Tour(): ReactNode {
  const sessions = useEngine((engine) => engine.sessions);
  useEffect(() => {
    if (sessions) noticeDemo(sessions);
  }, [sessions]);
  const { session, step, busy } = useTour();
  const streaming = useList(({ exchanges }) =>
    exchanges.some((each) => each.session === session && each.outcome === 'open'),
  );
  const current = step === null ? undefined : STEPS[step];
  if (session === null || step === null || !current) return null;

  const next = STEPS[step + 1];
  const waiting = busy || streaming;
  const goOn = ({ detail: clicks }: MouseEvent): void => {
    if (!waiting && clicks < 2) void attempt(() => (next ? goToStep(step + 1) : makeTest(session)));
  };
  return (
    <section className="tour row wrap" aria-label="Tour">
      <ol className="row tour-steps" aria-hidden>
        {STEPS.map(({ title }, at) => (
          <li key={title} data-reached={at <= step} />
        ))}
      </ol>
      <p className="grow" aria-live="polite">
        <strong>
          {step + 1} of {STEPS.length}: {current.title}.
        </strong>{' '}
        <Sentence text={current.text} />
      </p>
      <div className="row">
        {step > 0 && (
          <Button variant="ghost" onClick={() => attempt(() => goToStep(step - 1))}>
            Back
          </Button>
        )}
        <Button ref={takeFocus} variant="primary" aria-disabled={waiting} onClick={goOn}>
          {waiting && <Spinner />}
          {next?.invitation ?? 'Make the test'}
        </Button>
        <IconButton icon={X} label="End the tour" onClick={() => attempt(endTour)} />
      </div>
    </section>
  );
}
