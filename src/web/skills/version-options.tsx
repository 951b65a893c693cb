import type { Version } from '../../client/index.js';
import { formatAge, shortId } from '../format.js';

export function VersionOptions({ versions, prefix = '' }: { versions: Version[]; prefix?: string }) {
  return versions.map(({ versionId, note, createdAt }) => (
    <option key={versionId} value={versionId}>
      {`${prefix}${shortId(versionId)} · ${note.slice(0, 60) || formatAge(createdAt)}`}
    </option>
  ));
}
