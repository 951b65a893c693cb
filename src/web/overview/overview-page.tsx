import { useQuery } from '@tanstack/react-query';
import type { Overview } from '../../client/index.js';
import { box } from '../box.js';
import { count, formatDuration } from '../format.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { FailingSteps } from './failing-steps.js';
import { StartPlot } from './start-plot.js';
import { Welcome } from './welcome.js';

export function OverviewPage() {
  const overview = useQuery({ queryKey: ['overview'], queryFn: () => box.overview(), refetchInterval: 5000 });
  const firstApp = useQuery({ queryKey: ['apps', 'first'], queryFn: () => box.apps.list({ limit: 1 }) });
  return (
    <Page title="Overview" lead="Sandboxes and setup, across every app.">
      <Loaded query={firstApp.isPending ? { ...overview, data: undefined } : overview}>
        {(data) => (
          <>
            {firstApp.data?.length === 0 && <Welcome />}
            <Figures {...data} />
            <StartPlot starts={data.starts} />
            <FailingSteps failing={data.failingSteps} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Figures({ sandboxes: { awake, asleep, spare }, turns, savedMs }: Overview) {
  const figures = [
    { label: 'Awake', value: awake.toLocaleString('en'), note: 'running now' },
    { label: 'Asleep', value: asleep.toLocaleString('en'), note: 'kept on disk' },
    { label: 'Spare', value: spare.toLocaleString('en'), note: 'ready for a new chat' },
    { label: 'Time saved', value: formatDuration(savedMs), note: `of setup, over ${count(turns, 'turn')}` },
  ];
  return (
    <dl className="figures">
      {figures.map(({ label, value, note }) => (
        <div key={label} className="card">
          <dt>{label}</dt>
          <dd>
            <strong>{value}</strong>
            <small>{note}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}
