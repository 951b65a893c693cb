import { Badge, type Tone } from '../ui/badge.js';
import type { TimelineStep } from './live-steps.js';

export const stepTones: Record<TimelineStep['status'], Tone> = {
  running: 'accent',
  ran: 'success',
  skipped: 'neutral',
  restored: 'info',
  failed: 'danger',
  timeout: 'danger',
  deferred: 'warning',
};

export function StepBadge({ status }: Pick<TimelineStep, 'status'>) {
  return <Badge tone={stepTones[status]}>{status}</Badge>;
}
