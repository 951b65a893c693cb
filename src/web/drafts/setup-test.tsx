import { useMutation } from '@tanstack/react-query';
import { FlaskConical, Square } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { CheckReport, Draft } from '../../client/index.js';
import { applySetupEvent, type TimelineStep } from '../setup/live-steps.js';
import { Timeline } from '../setup/timeline.js';
import { Button } from '../ui/button.js';
import { Empty } from '../ui/empty.js';
import { Loading } from '../ui/loaded.js';
import { ErrorNotice, Notice, Warnings } from '../ui/notice.js';

type Test = {
  running: boolean;
  steps: TimelineStep[];
  report?: CheckReport;
  error: Error | null;
  start(): void;
  stop(): void;
};

const runs = ['First run', 'Second run'];

export function useSetupTest(draft: Draft, save: () => Promise<void>): Test {
  const [steps, setSteps] = useState<TimelineStep[]>([]);
  const stopping = useRef<AbortController>(null);
  useEffect(() => () => stopping.current?.abort(), []);
  const check = useMutation({
    mutationFn: async () => {
      stopping.current = new AbortController();
      const { signal } = stopping.current;
      setSteps([]);
      await save();
      return draft.check({ signal, onEvent: (event) => setSteps((before) => applySetupEvent(before, event)) });
    },
  });
  return {
    running: check.isPending,
    steps,
    report: check.data,
    error: check.error,
    start: () => check.mutate(),
    stop: () => stopping.current?.abort(),
  };
}

export function SetupTest({ test: { running, steps, report, error, stop } }: { test: Test }) {
  if (!running && !report && !error) {
    return (
      <Empty icon={FlaskConical} title="Not tested yet">
        Test setup runs the entrypoint twice in a throwaway sandbox, and says whether a real turn would succeed.
      </Empty>
    );
  }
  return (
    <div className="pane-body padded stack">
      <ErrorNotice error={error} />
      {running && (
        <div className="row">
          <Loading label="Testing in a throwaway sandbox" />
          <Button small icon={Square} onClick={stop}>
            Stop
          </Button>
        </div>
      )}
      {running && <Timeline steps={steps} names={runs} />}
      {report && <Verdict report={report} />}
    </div>
  );
}

function Verdict({ report }: { report: CheckReport }) {
  const { ok, firstRun, secondRun, timeoutSeconds, neededTimeoutSeconds, leftRunning } = report;
  return (
    <>
      {ok && (
        <Notice tone="success">
          {firstRun ? 'A real turn would succeed.' : 'The package is valid. It has no entrypoint, so nothing runs.'}
        </Notice>
      )}
      <Warnings tone="danger" warnings={report.problems} />
      <Warnings warnings={report.warnings} />
      <Timeline steps={[firstRun, secondRun].filter((run) => run !== undefined)} names={runs} />
      {firstRun?.status === 'ran' && (
        <small>
          Its timeout is {timeoutSeconds} s
          {neededTimeoutSeconds !== undefined && `; it needs ${neededTimeoutSeconds} s`}.{' '}
          {leftRunning.length > 0 ? `Left running: ${leftRunning.join(', ')}.` : 'It left no process running.'}
        </small>
      )}
    </>
  );
}
