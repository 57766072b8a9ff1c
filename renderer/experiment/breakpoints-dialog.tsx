import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Breakpoint } from '../../src/model/settings';
import { unusedName } from '../settings/unused-name';
import { WithState } from '../settings/with-state';
import { changeSettings } from '../state/settings';
import { IconButton } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, Input, Switch } from '../ui/fields';
import { InlineForm, Items } from '../ui/form';
import { attempt } from '../ui/toast';

const change = (next: (breakpoints: Breakpoint[]) => Breakpoint[]): Promise<void> =>
  changeSettings(({ breakpoints }) => ({ breakpoints: next(breakpoints) }));

function describe({ url, body }: Breakpoint): string {
  const tests = [url && `URL has “${url}”`, body && `body has “${body}”`].filter(Boolean);
  return tests.length > 0 ? `When the ${tests.join(' and the ')}` : 'Every model request';
}

function BreakpointItem({ breakpoint }: { breakpoint: Breakpoint }): ReactNode {
  const { id } = breakpoint;
  const toggle = (enabled: boolean): Promise<void> =>
    change((all) => all.map((each) => (each.id === id ? { ...each, enabled } : each)));
  const remove = (): Promise<void> => change((all) => all.filter((each) => each.id !== id));
  return (
    <li className="row">
      <span className="grow">{describe(breakpoint)}</span>
      <Switch label={describe(breakpoint)} value={breakpoint.enabled} onChange={(on) => attempt(() => toggle(on))} />
      <IconButton icon={Trash2} label="Remove the breakpoint" onClick={() => attempt(remove)} />
    </li>
  );
}

export function BreakpointsDialog(): ReactNode {
  const [url, setUrl] = useState('');
  const [body, setBody] = useState('');
  const add = async (): Promise<void> => {
    await change((all) => {
      const taken = all.map(({ id }) => id);
      return [...all, { id: unusedName('breakpoint', taken), enabled: true, url: url.trim(), body }];
    });
    setUrl('');
    setBody('');
  };
  return (
    <Dialog
      title="Breakpoints"
      description="A model request that matches waits until you continue or abort it. Switching its breakpoint off lets it go."
    >
      <InlineForm label="Add a breakpoint" action="Add" submit={add}>
        <Field label="URL contains">
          <Input placeholder="Anything" value={url} onChange={setUrl} />
        </Field>
        <Field label="Body contains">
          <Input placeholder="Anything" value={body} onChange={setBody} />
        </Field>
      </InlineForm>
      <WithState>
        {({ settings }) => (
          <Items empty="There are no breakpoints, so nothing is held.">
            {settings.breakpoints.map((breakpoint) => (
              <BreakpointItem key={breakpoint.id} breakpoint={breakpoint} />
            ))}
          </Items>
        )}
      </WithState>
    </Dialog>
  );
}
