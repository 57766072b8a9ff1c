import { CircleX, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import type { Query } from './use-query';

interface EmptyStateProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="state">
      {Icon && <Icon />}
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export const Spinner = (): ReactNode => <LoaderCircle className="spin" />;

export function LoadingState({ text = 'Loading…' }: { text?: string }): ReactNode {
  return (
    <div className="state loading" role="status">
      <Spinner />
      {text}
    </div>
  );
}

export function ErrorState({ message, onRetry }: { message: string; onRetry?(): void }): ReactNode {
  return (
    <div className="state" data-tone="error" role="alert">
      <CircleX />
      <strong>This could not be shown</strong>
      <p>{message}</p>
      {onRetry && <Button onClick={onRetry}>Try again</Button>}
    </div>
  );
}

/** A query's loading state, its error, or what `children` makes of its data. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children(data: Data): ReactNode }): ReactNode {
  if (query.error !== null) return <ErrorState message={query.error} onRetry={query.reload} />;
  return query.data === undefined ? <LoadingState /> : children(query.data);
}
