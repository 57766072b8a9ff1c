import { Pencil, Pin, PinOff, Trash2 } from 'lucide-react';
import type { Session } from '../../src/service/captures';
import { refresh } from '../state/engine';
import { reloadList, setFilter, useList } from '../state/list';
import { selectExchange, useSelection } from '../state/selection';
import { service } from '../state/service';
import { confirm, openDialog } from '../ui/dialog';
import { plural } from '../ui/format';
import type { MenuItem } from '../ui/menu';
import { toast } from '../ui/toast';
import { SessionForm } from './session-form';

export async function startSession(): Promise<void> {
  const { name } = await service.newSession({});
  await Promise.all([refresh.sessions(), refresh.state()]);
  toast(`New traffic goes to “${name}”`);
}

export const editSession = (session: Session): void => openDialog(<SessionForm session={session} />);

export async function togglePin({ id, pinned }: Session): Promise<void> {
  await service.updateSession({ id, pinned: !pinned });
  await refresh.sessions();
}

export async function deleteSession({ id, name, exchanges, pinned }: Session): Promise<void> {
  const body = `${pinned ? 'It is pinned. ' : ''}This removes its ${plural(exchanges, 'exchange')} from the disk, and cannot be undone.`;
  if (!(await confirm({ title: `Delete “${name}”?`, body, action: 'Delete', danger: true }))) return;
  const heldSelection = useSelection.getState().exchange?.session === id;
  await service.deleteSession({ id });
  const { filter } = useList.getState();
  if (filter.session === id) setFilter({ ...filter, session: undefined });
  await Promise.all([reloadList(), refresh.sessions()]);
  if (heldSelection) selectExchange(null, { following: true });
}

export function sessionMenu(session: Session): MenuItem[] {
  return [
    { title: 'Rename or annotate', icon: Pencil, run: () => editSession(session) },
    { title: session.pinned ? 'Unpin' : 'Pin', icon: session.pinned ? PinOff : Pin, run: () => togglePin(session) },
    { title: 'Delete', icon: Trash2, run: () => deleteSession(session) },
  ];
}
