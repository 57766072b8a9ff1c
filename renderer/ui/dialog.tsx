import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { Fragment, type ReactElement, type ReactNode, useState } from 'react';
import { create } from 'zustand';
import { Button } from './button';
import { ErrorBoundary } from './error-boundary';

interface OpenDialog {
  key: number;
  element: ReactElement;
  onClose?(): void;
}

const useDialogs = create<OpenDialog[]>(() => []);
let nextKey = 0;

/** Shows an element that renders a `Dialog`, above any that is open. */
export function openDialog(element: ReactElement, onClose?: () => void): void {
  useDialogs.setState((open) => [...open, { key: nextKey++, element, onClose }], true);
}

/** Closes the topmost dialog. */
export function closeDialog(): void {
  const open = useDialogs.getState();
  useDialogs.setState(open.slice(0, -1), true);
  open.at(-1)?.onClose?.();
}

export const isDialogOpen = (): boolean => useDialogs.getState().length > 0;

export function DialogHost(): ReactNode {
  return useDialogs().map(({ key, element }) => <Fragment key={key}>{element}</Fragment>);
}

interface DialogProps {
  title: string;
  description?: string;
  /** `full` has a fixed height, for editors and lists that fill it. */
  size?: 'normal' | 'wide' | 'full';
  footer?: ReactNode;
  children: ReactNode;
}

/** The modal surface alone. It needs a Radix `Dialog.Title` inside. */
export function DialogFrame({
  size,
  className = '',
  children,
}: Pick<DialogProps, 'size' | 'children'> & { className?: string }): ReactNode {
  const [opener] = useState(document.activeElement);
  // Radix returns focus to a trigger, and these dialogs have none. A command may have moved the focus on purpose.
  const returnFocus = (event: Event): void => {
    event.preventDefault();
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
  };
  // The body of a large dialog may still be loading. Radix would then focus a button of the footer, such as Abort.
  const takeFocus = (event: Event): void => {
    const dialog = event.currentTarget as HTMLElement;
    if (size !== 'full' || dialog.querySelector('.dialog-body :is(input, select)')) return;
    event.preventDefault();
    (dialog.querySelector<HTMLElement>('[contenteditable=true]') ?? dialog).focus();
  };
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        <Radix.Overlay className="backdrop" />
        <Radix.Content
          className={`dialog ${className}`}
          data-size={size}
          aria-describedby={undefined}
          onOpenAutoFocus={takeFocus}
          onCloseAutoFocus={returnFocus}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function Dialog({ title, description, size, footer, children }: DialogProps): ReactNode {
  return (
    <DialogFrame size={size}>
      <header>
        <Radix.Title>{title}</Radix.Title>
        {description && <p className="soft">{description}</p>}
      </header>
      <div className="dialog-body stack">
        <ErrorBoundary>{children}</ErrorBoundary>
      </div>
      {footer && <footer>{footer}</footer>}
      <Button variant="ghost" icon={X} className="icon-only dialog-close" aria-label="Close" onClick={closeDialog} />
    </DialogFrame>
  );
}

/** Resolves with whether the user chose `action`. */
export function confirm(question: {
  title: string;
  body: ReactNode;
  action: string;
  danger?: boolean;
}): Promise<boolean> {
  return new Promise((resolve) => {
    const accept = (): void => {
      resolve(true);
      closeDialog();
    };
    const footer = (
      <>
        <Button onClick={closeDialog}>Cancel</Button>
        <Button variant={question.danger ? 'danger' : 'primary'} onClick={accept}>
          {question.action}
        </Button>
      </>
    );
    openDialog(
      <Dialog title={question.title} footer={footer}>
        {question.body}
      </Dialog>,
      () => resolve(false),
    );
  });
}
