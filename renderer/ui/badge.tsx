import { CircleCheck, CircleX, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'neutral' | 'accent' | 'ok' | 'info' | 'warning' | 'error';

/** Each tone that carries meaning has a shape as well as a colour. */
export const TONE_ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  ok: CircleCheck,
  info: Info,
  warning: TriangleAlert,
  error: CircleX,
};

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, title, children }: BadgeProps): ReactNode {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

interface CalloutProps {
  tone: Tone;
  /** Spans its container, with no rounded box. */
  banner?: boolean;
  actions?: ReactNode;
  children: ReactNode;
}

export function Callout({ tone, banner, actions, children }: CalloutProps): ReactNode {
  const Icon = TONE_ICONS[tone];
  return (
    <div
      className={banner ? 'callout banner' : 'callout'}
      data-tone={tone}
      role={tone === 'error' ? 'alert' : 'status'}
    >
      <Icon />
      <div className="grow">{children}</div>
      {actions}
    </div>
  );
}
