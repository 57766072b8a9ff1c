import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Session } from '../../src/service/captures';
import { refresh, useEngine } from '../state/engine';
import { setFilter } from '../state/list';
import { selectExchange } from '../state/selection';
import { Badge } from '../ui/badge';
import { Button, IconButton } from '../ui/button';
import { closeDialog, Dialog } from '../ui/dialog';
import { SearchInput } from '../ui/fields';
import { formatDate, plural } from '../ui/format';
import { EmptyState, Loaded } from '../ui/states';
import { attempt } from '../ui/toast';
import { VirtualList } from '../ui/virtual-list';
import { sessionMenu, startSession } from './actions';
import { SessionName } from './session-row';

function SessionEntry({ session }: { session: Session }): ReactNode {
  const isCurrent = useEngine(({ state }) => state?.session === session.id);
  const open = (): void => {
    setFilter({ session: session.id });
    selectExchange(null, { following: true });
    closeDialog();
  };
  return (
    <div className="session-entry row">
      <button type="button" className="grow" onClick={open}>
        <span className="row">
          <SessionName session={session} />
          {session.kind !== 'app' && <Badge>{session.kind}</Badge>}
          {isCurrent && <Badge tone="ok">recording</Badge>}
        </span>
        <span className="row faint small">
          <span className="number">
            {formatDate(session.startedAt)} · {plural(session.exchanges, 'exchange')}
          </span>
          {session.note && <span className="truncate">· {session.note}</span>}
        </span>
      </button>
      {sessionMenu(session).map(
        ({ title, icon, run }) =>
          icon && <IconButton key={title} icon={icon} label={title} onClick={() => attempt(run)} />,
      )}
    </div>
  );
}

function SessionList({ sessions, text }: { sessions: Session[]; text: string }): ReactNode {
  const shown = sessions
    .filter(({ name, note }) => `${name} ${note}`.toLowerCase().includes(text.toLowerCase()))
    .sort((a, b) => Number(b.pinned) - Number(a.pinned) || b.id - a.id);
  if (shown.length === 0) return <EmptyState title={text ? 'No session matches' : 'No sessions yet'} />;
  return (
    <VirtualList label="Sessions" count={shown.length} rowHeight={48}>
      {(index) => shown[index] && <SessionEntry session={shown[index]} />}
    </VirtualList>
  );
}

export function SessionsDialog(): ReactNode {
  const { sessions, errors } = useEngine();
  const [text, setText] = useState('');
  return (
    <Dialog title="Sessions" description="A pinned session is kept when old captures are cleared." size="wide">
      <div className="row">
        <SearchInput label="Search sessions" value={text} onChange={setText} />
        <Button icon={Plus} onClick={() => attempt(startSession)}>
          New session
        </Button>
      </div>
      <div className="session-list fill">
        <Loaded query={{ data: sessions ?? undefined, error: errors.sessions ?? null, reload: refresh.sessions }}>
          {(all) => <SessionList sessions={all} text={text} />}
        </Loaded>
      </div>
    </Dialog>
  );
}
