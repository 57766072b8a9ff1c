import './transfer.css';
import { FileUp } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { isDialogOpen } from '../ui/dialog';
import { openImport } from './import-dialog';
import { pastedFile } from './imports';

const carriesFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;

function importPasted({ target, clipboardData }: ClipboardEvent): void {
  const inField = target instanceof Element && target.closest('input, textarea, [contenteditable=true]');
  if (inField || isDialogOpen() || !clipboardData) return;
  const text = clipboardData.getData('text/plain');
  if (clipboardData.files.length > 0) openImport([...clipboardData.files]);
  else if (text.trim()) openImport([pastedFile(text)]);
}

/** Imports files dropped anywhere in the window, and whatever is pasted outside a field. */
export function DropTarget(): ReactNode {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    // Captured, so that an editor under the pointer does not take the file as text.
    const options = { signal: listening.signal, capture: true };
    const hover = (event: DragEvent): void => {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      setHovering(true);
    };
    const drop = (event: DragEvent): void => {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      event.stopPropagation();
      setHovering(false);
      openImport([...(event.dataTransfer?.files ?? [])]);
    };
    window.addEventListener('dragover', hover, options);
    window.addEventListener('dragleave', ({ relatedTarget }) => relatedTarget || setHovering(false), options);
    window.addEventListener('drop', drop, options);
    window.addEventListener('paste', importPasted, options);
    return () => listening.abort();
  }, []);
  if (!hovering) return null;
  return (
    <div className="drop-zone drop-overlay">
      <FileUp />
      <strong>Drop to import</strong>
    </div>
  );
}
