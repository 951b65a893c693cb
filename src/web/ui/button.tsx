import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

type ButtonProps = ComponentProps<'button'> & {
  tone?: 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  small?: boolean;
  busy?: boolean;
};

export function Button({ tone, icon: Icon, small, busy, disabled, children, ...rest }: ButtonProps) {
  const className = ['button', tone, small && 'small'].filter(Boolean).join(' ');
  return (
    <button type="button" className={className} disabled={disabled || busy} {...rest}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button className="button quiet icon" aria-label={label} title={label} {...rest} />;
}
