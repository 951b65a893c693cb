import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button, IconButton } from './button.js';
import { Dialog } from './dialog.js';

type Props = {
  label: string;
  question: string;
  icon: LucideIcon;
  iconOnly?: boolean;
  small?: boolean;
  /** It destroys nothing. */
  mild?: boolean;
  disabled?: boolean;
  onConfirm(): Promise<unknown>;
  children: ReactNode;
};

export function ConfirmButton({ label, question, iconOnly, mild, onConfirm, children, ...button }: Props) {
  const [asking, setAsking] = useState(false);
  const ask = () => setAsking(true);
  return (
    <>
      {iconOnly ? (
        <IconButton {...button} label={label} onClick={ask} />
      ) : (
        <Button {...button} onClick={ask}>
          {label}
        </Button>
      )}
      {asking && (
        <Dialog title={question} action={label} danger={!mild} onAction={onConfirm} onClose={() => setAsking(false)}>
          <p className="muted">{children}</p>
        </Dialog>
      )}
    </>
  );
}
