import './commands.css';
import type { ReactNode } from 'react';
import { Dialog } from '../ui/dialog';
import { Kbd } from '../ui/kbd';
import { byGroup, useCommands } from './context';

export function HelpSheet(): ReactNode {
  return (
    <Dialog title="Keys" description="Arrow keys move in lists, and Escape closes or leaves a search." size="wide">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="help-sheet" tabIndex={0}>
        {byGroup(useCommands().filter(({ key }) => key)).map(([group, commands]) => (
          <section key={group}>
            <h3 className="eyebrow">{group}</h3>
            {commands.map(({ id, title, key = '' }) => (
              <p key={id} className="row">
                <span className="grow">{title}</span>
                <Kbd shortcut={key} />
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
