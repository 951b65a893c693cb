import { useQuery } from '@tanstack/react-query';
import { Blocks, Pencil, Trash2 } from 'lucide-react';
import { Link, useNavigate, useParams } from 'react-router';
import { box } from '../box.js';
import { appPath, draftPath } from '../paths.js';
import { versionsQuery } from '../queries.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { Loaded } from '../ui/loaded.js';
import { Warnings } from '../ui/notice.js';
import { Card, Page } from '../ui/page.js';
import { VersionDiff } from './version-diff.js';
import { VersionList } from './version-list.js';

export function SkillPage() {
  const { name = '' } = useParams();
  const navigate = useNavigate();
  const skill = useQuery({ queryKey: ['skills', 'one', name], queryFn: () => box.skills.get(name) });
  const versions = useQuery(versionsQuery(name));
  const current = versions.data?.find((version) => version.current);
  const remove = () => box.skills.remove(name).then(() => navigate('/skills'));
  const actions = skill.data && (
    <>
      <ConfirmButton icon={Trash2} label="Remove" question={`Remove ${name}?`} onConfirm={remove}>
        All its versions and its draft are deleted for good.
      </ConfirmButton>
      <Link className="button primary" to={draftPath(name)}>
        <Pencil />
        Edit
      </Link>
    </>
  );
  return (
    <Page title={name} parents={[{ to: '/skills', label: 'Skills' }]} lead={skill.data?.description} actions={actions}>
      <Loaded query={skill}>
        {({ apps }) => (
          <div className="columns">
            <div className="stack">
              <Warnings warnings={current?.warnings ?? []} />
              <Loaded query={versions}>
                {(all) => (
                  <>
                    <VersionList versions={all} />
                    <VersionDiff name={name} versions={all} />
                  </>
                )}
              </Loaded>
            </div>
            <div className="stack">
              <Card title="Used by">
                {apps.length === 0 && <p className="muted">No app binds this skill yet.</p>}
                {apps.map((app) => (
                  <Link key={app} className="row name" to={appPath(app)}>
                    <Blocks />
                    <span className="clip">{app}</span>
                  </Link>
                ))}
              </Card>
              {current && (
                <Card title="Current version">
                  <dl className="facts">
                    <dt>versionId</dt>
                    <dd className="mono">{current.versionId}</dd>
                    <dt>Setup</dt>
                    <dd>{current.hasEntrypoint ? 'entrypoint.sh runs once in each sandbox' : 'Nothing runs'}</dd>
                    <dt>Instructions</dt>
                    {current.skills.map(({ path }) => (
                      <dd key={path} className="mono">
                        {path}
                      </dd>
                    ))}
                  </dl>
                </Card>
              )}
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
