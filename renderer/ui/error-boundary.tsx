import { Component, type ReactNode } from 'react';
import { messageOf } from '../../src/model/errors';
import { ErrorState } from './states';

/** Keeps a view that throws from taking the rest of the window with it. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error: string | null }> {
  override state: { error: string | null } = { error: null };

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: messageOf(error) };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (error === null) return this.props.children;
    return <ErrorState message={error} onRetry={() => this.setState({ error: null })} />;
  }
}
