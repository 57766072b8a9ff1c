import { type ReactNode, useState } from 'react';
import type { Session } from '../../src/service/captures';
import { refresh } from '../state/engine';
import { service } from '../state/service';
import { Button } from '../ui/button';
import { closeDialog, Dialog } from '../ui/dialog';
import { Field, Input } from '../ui/fields';
import { Failure, useTask } from '../ui/form';

export function SessionForm({ session }: { session: Session }): ReactNode {
  const [name, setName] = useState(session.name);
  const [note, setNote] = useState(session.note);
  const save = useTask(async () => {
    await service.updateSession({ id: session.id, name: name.trim(), note });
    await refresh.sessions();
    closeDialog();
  });
  const footer = (
    <>
      <Button onClick={closeDialog}>Cancel</Button>
      <Button variant="primary" type="submit" form="session-form" disabled={!name.trim()}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog title="Session" footer={footer}>
      <form id="session-form" className="stack" onSubmit={save.start} onChange={save.forgetError}>
        <Field label="Name">
          <Input value={name} onChange={setName} />
        </Field>
        <Field label="Note">
          <textarea className="input" rows={4} value={note} onChange={(event) => setNote(event.target.value)} />
        </Field>
        <Failure message={save.error} />
      </form>
    </Dialog>
  );
}
