import { ChevronRight } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { Link, useLocation } from 'react-router';
import { formatDuration } from '../format.js';
import { draftPath } from '../paths.js';
import { Output } from '../ui/output.js';
import { terminalText } from '../ui/terminal-text.js';
import { stepName, type TimelineStep, wentWrong } from './live-steps.js';
import { StepBadge, stepTones } from './step-badge.js';

function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), 100);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

type Props = {
  steps: TimelineStep[];
  /** The key of the step whose log a link asked for. */
  focus?: string;
  /** Names the rows by position, where they are runs of one step. */
  names?: string[];
};

/** A bar for each step, end to end as they ran. */
export function Timeline({ steps, focus, names }: Props) {
  const now = useNow(steps.some((step) => step.status === 'running'));
  let total = 0;
  const rows = steps.map((step, index) => {
    const duration = step.status === 'running' ? Math.max(now - step.since, 0) : step.durationMs;
    total += duration;
    return { step, name: names?.[index] ?? stepName(step), offset: total - duration, duration };
  });
  return (
    <ol className="timeline">
      {rows.map((row) => (
        <StepRow key={`${row.name}/${row.step.key}`} {...row} total={total || 1} focused={row.step.key === focus} />
      ))}
    </ol>
  );
}

type RowProps = { step: TimelineStep; name: string; offset: number; duration: number; total: number; focused: boolean };

function StepRow({ step, name, offset, duration, total, focused }: RowProps) {
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? (focused || step.status === 'running' || wentWrong(step));
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (focused) row.current?.scrollIntoView({ block: 'center' });
  }, [focused]);
  const percent = (ms: number) => `${(100 * ms) / total}%`;
  return (
    <li ref={row} className="step" aria-label={name}>
      <button type="button" className="step-head" aria-expanded={open} onClick={() => choose(!open)}>
        <ChevronRight className="chevron" />
        <span className="step-name" title={name}>
          {name}
        </span>
        <StepBadge status={step.status} />
        <span className="step-reason" title={step.reason}>
          {step.reason}
        </span>
        <span className="track">
          {duration > 0 && (
            <span
              className={`bar ${stepTones[step.status]}`}
              style={{ marginLeft: `min(${percent(offset)}, 100% - 4px)`, width: percent(duration) }}
            />
          )}
        </span>
        <span className="step-time">{duration > 0 ? formatDuration(duration) : '–'}</span>
      </button>
      {open && <StepLog step={step} name={name} />}
    </li>
  );
}

const silences: Partial<Record<TimelineStep['status'], string>> = {
  running: 'No output yet.',
  skipped: 'It did not run on this turn.',
  deferred: 'It did not run on this turn.',
};

function StepLog({ step, name }: { step: TimelineStep; name: string }) {
  const { pathname } = useLocation();
  const editMode = wentWrong(step) && step.skill ? draftPath(step.skill) : undefined;
  const silent = silences[step.status] ?? 'No output.';
  return (
    <div className="step-log">
      <Output label={`Log of ${name}`} tail>
        {step.truncated && <span className="muted">{'Earlier output was cut.\n'}</span>}
        {terminalText(step.log) || <span className="muted">{silent}</span>}
      </Output>
      <div className="step-facts row wrap">
        <span className="grow basis">
          {step.reason}
          {step.exitCode !== undefined && !step.reason.includes('exit code') && ` · exit code ${step.exitCode}`} ·{' '}
          <span className="mono">{step.key}</span>
        </span>
        {editMode && editMode !== pathname && <Link to={`${editMode}?file=entrypoint.sh`}>Edit entrypoint.sh</Link>}
      </div>
    </div>
  );
}
