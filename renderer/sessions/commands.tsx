import { History, Pencil, Pin, Plus, Trash2 } from 'lucide-react';
import type { Session } from '../../src/service/captures';
import type { Command } from '../commands/command';
import { useEngine } from '../state/engine';
import { useSelection } from '../state/selection';
import { openDialog } from '../ui/dialog';
import { deleteSession, editSession, startSession, togglePin } from './actions';

/** The session of the open exchange, or else the one being recorded. */
function sessionInView(): Session | undefined {
  const { sessions, state } = useEngine.getState();
  const wanted = useSelection.getState().exchange?.session ?? state?.session;
  return sessions?.find(({ id }) => id === wanted);
}

function onSession(action: (session: Session) => unknown): Pick<Command, 'group' | 'enabled' | 'run'> {
  return {
    group: 'Sessions',
    enabled: () => sessionInView() !== undefined,
    run() {
      const session = sessionInView();
      return session && action(session);
    },
  };
}

export const sessionCommands: Command[] = [
  {
    id: 'new-session',
    title: 'New session',
    group: 'Sessions',
    key: 'n',
    icon: Plus,
    place: 'toolbar',
    run: startSession,
  },
  {
    id: 'sessions',
    title: 'All sessions',
    group: 'Sessions',
    key: 'o',
    icon: History,
    place: 'toolbar',
    async run() {
      const { SessionsDialog } = await import('./sessions-dialog');
      openDialog(<SessionsDialog />);
    },
  },
  {
    id: 'edit-session',
    title: 'Rename or annotate the session',
    key: 'shift+n',
    icon: Pencil,
    ...onSession(editSession),
  },
  { id: 'pin-session', title: 'Pin or unpin the session', key: 'p', icon: Pin, ...onSession(togglePin) },
  {
    id: 'delete-session',
    title: 'Delete the session',
    key: 'shift+backspace',
    icon: Trash2,
    ...onSession(deleteSession),
  },
];
