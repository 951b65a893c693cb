import { ChevronRight, LoaderCircle } from 'lucide-react';
import { useState } from 'react';
import { formatDuration } from '../format.js';
import type { TimelineStep } from '../setup/live-steps.js';
import { StartBadge } from '../setup/start-badge.js';
import { Timeline } from '../setup/timeline.js';
import { Age } from '../ui/age.js';
import { Loading } from '../ui/loaded.js';
import { Warnings } from '../ui/notice.js';
import type { LiveTurn } from './live-turn.js';
import { Asked, Reply } from './message.js';

type Props = LiveTurn & { live?: boolean; focus?: string };

export function Turn(turn: Props) {
  const { asked, report, reply, live } = turn;
  return (
    <article className="turn" aria-busy={live}>
      {asked.length > 0 && <Asked parts={asked} />}
      {(report || live) && <Setup {...turn} />}
      <Warnings warnings={report?.warnings ?? []} />
      <Reply parts={reply} />
      {live && report && asked.length > 0 && reply.length === 0 && <Loading label="Thinking" />}
    </article>
  );
}

function tally(steps: TimelineStep[]): string {
  const counts = new Map<string, number>();
  for (const { status } of steps) counts.set(status, (counts.get(status) ?? 0) + 1);
  return Array.from(counts, ([status, number]) => `${number} ${status}`).join(', ');
}

function Setup({ report, focus, ...turn }: Props) {
  const steps = report?.steps ?? turn.steps;
  const start = report?.start ?? turn.start;
  const [chosen, choose] = useState<boolean>();
  // A long list of steps that were all skipped says no more than its summary.
  const open = chosen ?? (steps.length <= 5 || steps.some((step) => step.status !== 'skipped'));
  const facts = report && [
    formatDuration(report.durationMs),
    tally(steps) || 'no steps',
    report.savedMs > 0 && `saved ${formatDuration(report.savedMs)}`,
  ];
  return (
    <div className="setup">
      <button type="button" className="setup-head" aria-expanded={open} onClick={() => choose(!open)}>
        {report ? <ChevronRight className="chevron" /> : <LoaderCircle className="spin" />}
        <strong>Setup</strong>
        {start && <StartBadge start={start} />}
        <span className="muted clip grow">{facts?.filter(Boolean).join(' · ')}</span>
        <small className="wide-only">{report && <Age at={report.at} />}</small>
      </button>
      {open && steps.length > 0 && <Timeline steps={steps} focus={focus} />}
    </div>
  );
}
