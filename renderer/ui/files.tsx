import { type ChangeEvent, type ReactNode, useRef } from 'react';
import { Button, type ButtonProps } from './button';

/** The browser reads the file only after the click has returned, and a save dialog may keep it waiting. */
const DOWNLOAD_LIFE_MS = 10 * 60 * 1000;

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFE_MS);
}

interface FileButtonProps extends ButtonProps {
  multiple?: boolean;
  onFiles(files: File[]): void;
}

/** Opens the system's file chooser. */
export function FileButton({ multiple, onFiles, ...rest }: FileButtonProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const take = ({ target }: ChangeEvent<HTMLInputElement>): void => {
    onFiles([...(target.files ?? [])]);
    // Otherwise choosing the same file again is no change.
    target.value = '';
  };
  return (
    <>
      <Button onClick={() => input.current?.click()} {...rest} />
      <input ref={input} type="file" hidden multiple={multiple} onChange={take} />
    </>
  );
}
