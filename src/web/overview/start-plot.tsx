import { ChartScatter } from 'lucide-react';
import { startKindSchema } from '../../api/results/turn.js';
import type { Overview } from '../../client/index.js';
import { count, formatDuration } from '../format.js';
import { StartBadge } from '../setup/start-badge.js';
import { Empty } from '../ui/empty.js';
import { Card } from '../ui/page.js';

const decades = ['0.1 ms', '1 ms', '10 ms', '100 ms', '1 s', '10 s', '100 s', '1000 s'];

/** Decades above 0.1 ms. Starts range from a millisecond to minutes, which no linear axis can show. */
function decadeOf(ms: number): number {
  return Math.min(Math.log10(Math.max(ms, 0.1)) + 1, decades.length - 1);
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

export function StartPlot({ starts }: Pick<Overview, 'starts'>) {
  const last = Math.max(4, ...starts.map(({ durationMs }) => Math.ceil(decadeOf(durationMs))));
  const ticks = decades.slice(0, last + 1).map((label, index) => ({ label, x: `${(100 * index) / last}%` }));
  const x = (ms: number) => (1000 * decadeOf(ms)) / last;
  const grid = ticks.map((_, index) => `M${(1000 * index) / last} 0v40`).join('');
  return (
    <Card
      title="Start times"
      lead="How long turns waited for their sandbox: the latest 100 of each kind, and their median."
    >
      {starts.length === 0 ? (
        <Empty icon={ChartScatter} title="No turns yet" />
      ) : (
        <div className="plot">
          {startKindSchema.options.map((kind) => {
            const times = starts.filter(({ start }) => start === kind).map(({ durationMs }) => durationMs);
            const middle = median(times);
            // A round cap on a line of no length is a dot that stays round however the plot is stretched.
            const dots = times.map((ms, index) => `M${x(ms)} ${10 + ((10 + index * 12.36) % 20)}h0`).join('');
            return (
              <div key={kind} className={`plot-row ${kind}`}>
                <StartBadge start={kind} />
                <svg viewBox="0 0 1000 40" preserveAspectRatio="none" aria-hidden="true">
                  <path className="grid" d={grid} />
                  <path className="dots" d={dots} />
                  {times.length > 0 && <path className="median" d={`M${x(middle)} 6v28`} />}
                </svg>
                <span className="right">
                  {times.length > 0 && <strong>{formatDuration(middle)}</strong>}
                  <small>{times.length > 0 ? count(times.length, 'turn') : 'none'}</small>
                </span>
              </div>
            );
          })}
          <div className="plot-row axis" aria-hidden="true">
            <div>
              {ticks.map(({ label, x }) => (
                <small key={label} style={{ left: x }}>
                  {label}
                </small>
              ))}
            </div>
          </div>
        </div>
      )}
    </Card>
  );
}
