import './sessions.css';
import { Ellipsis, Funnel, Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Session } from '../../src/service/captures';
import { useEngine } from '../state/engine';
import { setFilter } from '../state/list';
import { readOnly } from '../state/service';
import { IconButton } from '../ui/button';
import { Menu } from '../ui/menu';
import { sessionMenu } from './actions';

export function SessionName({ session }: { session: Session }): ReactNode {
  return (
    <>
      <strong className="truncate">{session.name}</strong>
      {session.pinned && <Pin className="pin" role="img" aria-label="Pinned" />}
    </>
  );
}

/** The heading of a session in the list. */
export function SessionRow({ id }: { id: number }): ReactNode {
  const session = useEngine(({ sessions }) => sessions?.find((each) => each.id === id));
  if (!session) return <div className="session-row" />;
  const showAlone = { title: 'Show only this session', icon: Funnel, run: () => setFilter({ session: id }) };
  return (
    <div className="session-row row">
      <SessionName session={session} />
      <span className="grow truncate faint small" title={session.note}>
        {session.note}
      </span>
      {!readOnly && (
        <Menu items={[showAlone, ...sessionMenu(session)]}>
          <IconButton icon={Ellipsis} label="Session actions" />
        </Menu>
      )}
    </div>
  );
}
