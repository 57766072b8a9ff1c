import { ArrowRight, Ellipsis, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { upstreamOf } from '../../src/model/settings';
import { menuItemOf, runCommand } from '../commands/command';
import { CommandButton } from '../commands/command-button';
import { useCommands } from '../commands/context';
import { toggleRules } from '../rules/commands';
import { useEngine } from '../state/engine';
import { rulesShown, useLayout } from '../state/layout';
import { useList } from '../state/list';
import { useSelection } from '../state/selection';
import { readOnly } from '../state/service';
import { Badge } from '../ui/badge';
import { IconButton } from '../ui/button';
import { Kbd } from '../ui/kbd';
import { Menu } from '../ui/menu';
import { Tooltip } from '../ui/tooltip';
import { connectAgent, palette } from './commands';
import { Logo } from './logo';

function ProxyAddress(): ReactNode {
  const state = useEngine((engine) => engine.state);
  if (readOnly) return <Badge>Exported capture</Badge>;
  if (!state?.proxy) return null;
  const { upstream } = state.settings;
  return (
    <Tooltip text={connectAgent.title} shortcut={connectAgent.key}>
      <button type="button" className="proxy-address row mono" onClick={() => runCommand(connectAgent)}>
        <span className="truncate">{upstreamOf(state.proxy)}</span>
        {upstream && (
          <>
            <ArrowRight />
            <span className="truncate">{upstreamOf(upstream)}</span>
          </>
        )}
      </button>
    </Tooltip>
  );
}

export function TopBar(): ReactNode {
  const buttons = useCommands('toolbar');
  const menu = useCommands('toolbar-menu');
  const showsRules = useLayout(rulesShown);
  const rulesOn = useEngine((engine) => engine.rules?.rules.filter((rule) => rule.enabled).length ?? 0);
  // Whether a command is enabled may rest on these.
  useSelection(({ exchange }) => exchange?.id);
  useList(({ exchanges }) => exchanges.length > 0);

  return (
    <header className="top-bar">
      <div className="row">
        <Logo size={18} />
        <h1>Midstream</h1>
        <ProxyAddress />
      </div>
      <button type="button" className="palette-button row" title="Commands" onClick={() => runCommand(palette)}>
        <Search />
        <span className="grow truncate">Commands</span>
        <Kbd shortcut="mod+k" />
      </button>
      <div className="row top-actions">
        {buttons.map((command) => (
          <CommandButton key={command.id} command={command} />
        ))}
        <CommandButton command={toggleRules} variant="ghost" aria-pressed={showsRules}>
          Rules{rulesOn > 0 && <span className="number">{rulesOn} on</span>}
        </CommandButton>
        <Menu items={menu.map(menuItemOf)}>
          <IconButton icon={Ellipsis} label="More" />
        </Menu>
      </div>
    </header>
  );
}
