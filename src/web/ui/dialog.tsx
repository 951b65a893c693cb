import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { useSignedOut } from '../shell/session.js';
import { Button } from './button.js';
import { Form } from './form.js';
import { ErrorNotice } from './notice.js';

type Props = {
  title: string;
  action: string;
  danger?: boolean;
  cancel?: string;
  /** The dialog closes when this succeeds, and shows the error when it does not. */
  onAction(): unknown;
  onClose(): void;
  children: ReactNode;
};

export function Dialog({ title, action, danger, cancel = 'Cancel', onAction, onClose, children }: Props) {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const submit = useMutation({ mutationFn: async () => onAction() });
  const signedOut = useSignedOut();
  useLayoutEffect(() => {
    // An open modal would make the sign-in page inert.
    if (signedOut) return;
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, [signedOut]);
  return (
    <dialog ref={dialog} aria-labelledby={id} onCancel={onClose}>
      <Form className="stack" onSubmit={() => submit.mutate(undefined, { onSuccess: onClose })}>
        <h2 id={id}>{title}</h2>
        {children}
        <ErrorNotice error={submit.error} />
        <div className="row end">
          <Button onClick={onClose}>{cancel}</Button>
          <Button type="submit" tone={danger ? 'danger' : 'primary'} busy={submit.isPending}>
            {action}
          </Button>
        </div>
      </Form>
    </dialog>
  );
}
