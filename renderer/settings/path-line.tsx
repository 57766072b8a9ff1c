import type { ReactNode } from 'react';
import { CopyButton } from '../ui/copy';

export function PathLine({ path, of }: { path: string; of: string }): ReactNode {
  return (
    <div className="row">
      <code className="truncate soft" title={path}>
        {path}
      </code>
      <CopyButton text={path} label={`Copy the path of ${of}`} />
    </div>
  );
}
