import './form.css';
import { CircleStop } from 'lucide-react';
import { type ComponentProps, type ReactNode, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { messageOf } from '../../src/model/errors';
import { Callout } from './badge';
import { Button } from './button';
import { Switch } from './fields';
import { Sentence } from './sentence';
import { Spinner } from './states';
import { toast } from './toast';

export interface Task {
  busy: boolean;
  /** Why it last failed. */
  error: string | null;
  /** Does nothing while it is under way. Given a form's event, it keeps the page from navigating. */
  start(event?: SyntheticEvent): Promise<void>;
  /** Aborts the work's signal, as the end of its component does. */
  stop(): void;
  /** For when the fields have changed since. */
  forgetError(): void;
}

export const wasStopped = (error: unknown): boolean => error instanceof DOMException && error.name === 'AbortError';

/** Work whose failure belongs beside the fields that caused it, and in a toast only once they are gone. */
export function useTask(work: (signal: AbortSignal) => unknown): Task {
  const [state, setState] = useState<Pick<Task, 'busy' | 'error'>>({ busy: false, error: null });
  const running = useRef<AbortController | null>(null);
  const shown = useRef(false);
  useEffect(() => {
    shown.current = true;
    return () => {
      shown.current = false;
      running.current?.abort();
    };
  }, []);
  const start: Task['start'] = async (event) => {
    event?.preventDefault();
    if (running.current) return;
    running.current = new AbortController();
    const { signal } = running.current;
    setState({ busy: true, error: null });
    try {
      await work(signal);
      setState({ busy: false, error: null });
    } catch (error) {
      const failure = wasStopped(error) ? null : messageOf(error);
      setState({ busy: false, error: failure });
      if (failure && !shown.current) toast(failure, 'error');
    }
    running.current = null;
  };
  return {
    ...state,
    start,
    stop: () => running.current?.abort(),
    forgetError: () => setState((now) => ({ ...now, error: null })),
  };
}

export function Failure({ message }: { message: string | null }): ReactNode {
  if (message === null) return null;
  return (
    <Callout tone="error">
      <Sentence text={message} />
    </Callout>
  );
}

/** Starts the task, unless it is a form's submit button. It keeps the focus while it is busy. */
export function TaskButton({
  task,
  icon,
  children,
  ...rest
}: ComponentProps<typeof Button> & { task: Task }): ReactNode {
  const onClick = rest.type === 'submit' ? undefined : task.start;
  return (
    <Button icon={task.busy ? undefined : icon} aria-busy={task.busy} onClick={onClick} {...rest}>
      {task.busy && <Spinner />}
      {children}
    </Button>
  );
}

/** For work that heeds its signal. It is there only while the work is under way. */
export function StopButton({ task }: { task: Task }): ReactNode {
  return (
    task.busy && (
      <Button icon={CircleStop} onClick={task.stop}>
        Stop
      </Button>
    )
  );
}

interface InlineFormProps {
  label: string;
  /** What its button says. */
  action: string;
  submit(): unknown;
  children: ReactNode;
}

/** A row of fields with one button, and any failure under it. */
export function InlineForm({ label, action, submit, children }: InlineFormProps): ReactNode {
  const task = useTask(submit);
  return (
    <form className="stack" aria-label={label} onSubmit={task.start} onChange={task.forgetError}>
      <div className="fields">
        {children}
        <TaskButton task={task} type="submit">
          {action}
        </TaskButton>
      </div>
      <Failure message={task.error} />
    </form>
  );
}

/** A switch with its label in view. */
export function Toggle(props: ComponentProps<typeof Switch>): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the switch is its control
    <label className="row toggle">
      <Switch {...props} />
      {props.label}
    </label>
  );
}

export function Section({
  title,
  about,
  children,
}: {
  title: string;
  about?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="stack form-section" aria-label={title}>
      <div>
        <h3>{title}</h3>
        {about && <p className="soft">{about}</p>}
      </div>
      {children}
    </section>
  );
}

/** A boxed list of `li`, or the sentence `empty`. */
export function Items({ empty, children }: { empty?: string; children: ReactNode[] }): ReactNode {
  if (children.length > 0) return <ul className="items">{children}</ul>;
  return empty && <p className="items faint">{empty}</p>;
}
