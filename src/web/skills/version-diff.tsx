import { useQuery } from '@tanstack/react-query';
import type { FileChange, Version } from '../../client/index.js';
import { box } from '../box.js';
import { Badge } from '../ui/badge.js';
import { SelectField } from '../ui/field.js';
import { Loaded } from '../ui/loaded.js';
import { Output } from '../ui/output.js';
import { Card } from '../ui/page.js';
import { useSearchParam } from '../ui/search-param.js';
import { ShowMore, useFirst } from '../ui/show-more.js';
import { VersionOptions } from './version-options.js';

export function VersionDiff({ name, versions }: { name: string; versions: Version[] }) {
  const [from, setFrom] = useSearchParam('from', versions[1]?.versionId);
  const [to, setTo] = useSearchParam('to', versions[0]?.versionId);
  const diff = useQuery({
    queryKey: ['diff', name, from, to],
    queryFn: () => box.skills.diff(name, from, to),
    enabled: from !== '',
    staleTime: Infinity,
  });
  const shown = useFirst(diff.data ?? [], 10);
  if (versions.length < 2) return null;
  return (
    <Card title="Changes">
      <div className="fields">
        <SelectField label="From" value={from} onValue={setFrom}>
          <VersionOptions versions={versions} />
        </SelectField>
        <SelectField label="To" value={to} onValue={setTo}>
          <VersionOptions versions={versions} />
        </SelectField>
      </div>
      <Loaded query={diff}>
        {({ length }) =>
          length === 0 ? (
            <p className="muted">No file differs.</p>
          ) : (
            shown.items.map((change) => <Patch key={`${from}/${to}/${change.path}`} {...change} />)
          )
        }
      </Loaded>
      <ShowMore pages={shown} />
    </Card>
  );
}

const changeTones = { added: 'success', removed: 'danger', changed: 'info' } as const;
const lineKinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

function Patch({ path, change, patch }: FileChange) {
  const lines = patch.replace(/\n$/, '').split('\n');
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  const shown = useFirst([...lines.slice(Math.max(firstHunk, 0)).entries()], 300);
  return (
    <div className="patch">
      <div className="pane-head">
        <span className="mono clip grow">{path}</span>
        <Badge tone={changeTones[change]}>{change}</Badge>
      </div>
      <Output label={`Changes to ${path}`}>
        {shown.items.map(([number, line]) => (
          <span key={number} className={lineKinds[line.charAt(0)]}>{`${line}\n`}</span>
        ))}
      </Output>
      <ShowMore pages={shown} />
    </div>
  );
}
