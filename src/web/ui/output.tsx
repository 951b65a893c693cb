import type { ReactNode } from 'react';

type Props = {
  label: string /** Starts at its end, and stays there as it grows. */;
  tail?: boolean;
  children: ReactNode;
};

export function Output({ label, tail, children }: Props) {
  return (
    // biome-ignore lint/a11y: a keyboard must be able to reach and scroll it, and it is no landmark
    <div className={tail ? 'output tail' : 'output'} role="group" aria-label={label} tabIndex={0}>
      <pre>{children}</pre>
    </div>
  );
}
