import { useMutation } from '@tanstack/react-query';
import { Download, GitCompareArrows, Undo2 } from 'lucide-react';
import { useSearchParams } from 'react-router';
import type { Version } from '../../client/index.js';
import { box } from '../box.js';
import { count, formatBytes, shortId } from '../format.js';
import { refresh } from '../queries.js';
import { Age } from '../ui/age.js';
import { Badge } from '../ui/badge.js';
import { Button } from '../ui/button.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { ErrorNotice } from '../ui/notice.js';
import { Card } from '../ui/page.js';
import { ShowMore, useFirst } from '../ui/show-more.js';
import { download } from '../workspace/download.js';

export function VersionList({ versions }: { versions: Version[] }) {
  const shown = useFirst(versions, 6);
  const current = versions.findIndex((version) => version.current);
  return (
    <Card title="Versions" flush>
      <ul className="rows">
        {shown.items.map((version, index) => (
          <VersionRow key={version.versionId} version={version} previous={versions[index + 1]} old={index > current} />
        ))}
      </ul>
      <ShowMore pages={shown} />
    </Card>
  );
}

function VersionRow({ version, previous, old }: { version: Version; previous?: Version; old: boolean }) {
  const { name, versionId } = version;
  const [, setSearch] = useSearchParams();
  const exporting = useMutation({
    // A bundle is named after its archive, so the file has the skill's name and no more.
    mutationFn: async () => download(`${name}.zip`, await box.skills.export(name, versionId)),
  });
  const use = () => box.skills.use(name, versionId).then(() => refresh('skills'));
  return (
    <li className="wrap" aria-label={`Version ${shortId(versionId)}`}>
      <div className="grow basis">
        <div className="row">
          <strong className="mono" title={versionId}>
            {shortId(versionId)}
          </strong>
          {version.current && <Badge tone="success">current</Badge>}
        </div>
        {version.note && <p>{version.note}</p>}
        <small>
          <Age at={version.createdAt} /> · {count(version.fileCount, 'file')} · {formatBytes(version.bytes)}
        </small>
        <ErrorNotice error={exporting.error} />
      </div>
      <div className="row wrap">
        {previous && (
          <Button
            small
            icon={GitCompareArrows}
            onClick={() => setSearch({ from: previous.versionId, to: versionId }, { preventScrollReset: true })}
          >
            Changes
          </Button>
        )}
        {!version.current && (
          <ConfirmButton
            small
            mild
            icon={Undo2}
            label={old ? 'Roll back' : 'Make current'}
            question={`Make ${shortId(versionId)} the current version?`}
            onConfirm={use}
          >
            Apps that do not pin a version use it from each chat’s next turn, and its entrypoint runs again.
          </ConfirmButton>
        )}
        <Button small icon={Download} busy={exporting.isPending} onClick={() => exporting.mutate()}>
          Export
        </Button>
      </div>
    </li>
  );
}
