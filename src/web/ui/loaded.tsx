import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { retryFailed } from '../queries.js';
import { Button } from './button.js';
import { ErrorNotice } from './notice.js';

export function Loading({ label = 'Loading' }: { label?: string }) {
  return (
    <div className="loading" role="status">
      <LoaderCircle className="spin" />
      {label}…
    </div>
  );
}

type Props<Data> = {
  query: { data: Data | undefined; error: Error | null };
  label?: string;
  children(data: Data): ReactNode;
};

/** A query's three states. Data that is on screen stays there when a later read fails. */
export function Loaded<Data>({ query, label, children }: Props<Data>) {
  const retry = (
    <Button small onClick={retryFailed}>
      Try again
    </Button>
  );
  return (
    <>
      <ErrorNotice error={query.error} action={retry} />
      {query.data === undefined ? !query.error && <Loading label={label} /> : children(query.data)}
    </>
  );
}
