import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useDebounce } from 'use-debounce';
import { box } from '../box.js';
import { stepName } from '../setup/live-steps.js';
import { Badge } from '../ui/badge.js';
import { Loading } from '../ui/loaded.js';
import { Warnings } from '../ui/notice.js';
import { type AppForm, inputOf } from './app-form.js';

/** What saving the form would run. `version` changes with the saved app, which the answer depends on. */
export function NextTurn({ form, version }: { form: AppForm; version?: number }) {
  const [settled] = useDebounce(JSON.stringify(form), 250);
  const preview = useQuery({
    queryKey: ['preview', version, settled],
    queryFn: () => box.apps.preview(inputOf({ ...form, id: form.id.trim() || 'unnamed-new-app' })),
    placeholderData: keepPreviousData,
  });
  if (preview.error) return <Warnings warnings={[preview.error.message]} />;
  if (!preview.data) return <Loading />;
  const { steps, warnings } = preview.data;
  return (
    <>
      {steps.length === 0 ? (
        <p className="muted">Nothing runs: there is no startup script, and no bound skill has an entrypoint.</p>
      ) : (
        <ol className="plan">
          {steps.map((step) => (
            <li key={step.key} aria-label={stepName(step)}>
              <div className="grow">
                <strong className="clip">{stepName(step)}</strong>
                <small>{step.reason}</small>
              </div>
              {step.runs ? <Badge tone="accent">will run</Badge> : <Badge>skipped</Badge>}
            </li>
          ))}
        </ol>
      )}
      <Warnings warnings={warnings} />
    </>
  );
}
