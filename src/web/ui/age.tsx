import { formatAge } from '../format.js';

const fullTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function Age({ at }: { at: number }) {
  return (
    <time dateTime={new Date(at).toISOString()} title={fullTime.format(at)}>
      {formatAge(at)}
    </time>
  );
}
