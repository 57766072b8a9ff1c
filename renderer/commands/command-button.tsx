import type { ReactNode } from 'react';
import { Button, type ButtonProps, IconButton } from '../ui/button';
import { Tooltip } from '../ui/tooltip';
import { type Command, isEnabled, isOffered, runCommand } from './command';

/** A command's icon, or with `children` a button that says them. */
export function CommandButton({ command, children, ...rest }: ButtonProps & { command: Command }): ReactNode {
  if (!isOffered(command)) return null;
  const { title, icon, key } = command;
  const props = { disabled: !isEnabled(command), onClick: () => runCommand(command), ...rest };
  if (icon && !children) return <IconButton label={title} shortcut={key} {...props} icon={icon} />;
  return (
    <Tooltip text={title} shortcut={key}>
      <Button icon={icon} {...props}>
        {children ?? title}
      </Button>
    </Tooltip>
  );
}
