import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './button';
import { attempt, toast } from './toast';

export async function copyText(text: string): Promise<void> {
  await attempt(async () => {
    if (!navigator.clipboard) throw new Error('The browser lets a page copy only over HTTPS or on localhost.');
    await navigator.clipboard.writeText(text);
    toast('Copied');
  });
}

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }): ReactNode {
  return <IconButton icon={Copy} label={label} onClick={() => copyText(text)} />;
}
