import type { ChatSummary } from '../../client/index.js';
import { Badge } from '../ui/badge.js';

const tones = { awake: 'success', asleep: 'info', reclaimed: 'neutral', empty: 'neutral' } as const;

export function StatusBadge({ status }: Pick<ChatSummary, 'status'>) {
  return <Badge tone={tones[status]}>{status}</Badge>;
}
