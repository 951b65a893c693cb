import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

const icons = { info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

type Props = { tone: keyof typeof icons; action?: ReactNode; children: ReactNode };

export function Notice({ tone, action, children }: Props) {
  const Icon = icons[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

export function ErrorNotice({ error, action }: { error: Error | null | undefined; action?: ReactNode }) {
  if (!error) return null;
  return (
    <Notice tone="danger" action={action}>
      {error.message}
    </Notice>
  );
}

export function Warnings({ warnings, tone = 'warning' }: { warnings: string[]; tone?: 'warning' | 'danger' }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone={tone}>
      {[...new Set(warnings)].map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
    </Notice>
  );
}
