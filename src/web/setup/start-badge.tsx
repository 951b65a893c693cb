import type { StartKind } from '../../client/index.js';

export const startMeanings: Record<StartKind, string> = {
  warm: 'The sandbox was awake already',
  wake: 'The sandbox was woken from disk',
  spare: 'A sandbox that was set up ahead of time',
  snapshot: 'A private copy of the app’s snapshot',
  cold: 'A new sandbox, set up while the turn waited',
};

export function StartBadge({ start }: { start: StartKind }) {
  return (
    <span className={`start ${start}`} title={startMeanings[start]}>
      {start}
    </span>
  );
}
