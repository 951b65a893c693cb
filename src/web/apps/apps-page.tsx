import { Blocks, Plus } from 'lucide-react';
import { Link } from 'react-router';
import type { App } from '../../client/index.js';
import { box } from '../box.js';
import { count } from '../format.js';
import { appChatsPath, appPath } from '../paths.js';
import { Age } from '../ui/age.js';
import { Badge } from '../ui/badge.js';
import { Empty } from '../ui/empty.js';
import { Loaded } from '../ui/loaded.js';
import { useNamePages } from '../ui/name-pages.js';
import { Page } from '../ui/page.js';
import { ShowMore } from '../ui/show-more.js';
import { ExampleButton } from './example-button.js';

export function AppsPage() {
  const pages = useNamePages(
    'apps',
    (page) => box.apps.list(page),
    (app) => app.id,
  );
  const create = (
    <Link className="button primary" to="/new-app">
      <Plus />
      New app
    </Link>
  );
  const empty = (
    <Empty icon={Blocks} title="No apps yet" action={<ExampleButton />}>
      Make one of your own, or look at the example first.
    </Empty>
  );
  return (
    <Page title="Apps" lead="An app says how each of its chats’ sandboxes is set up." actions={create}>
      <div className="card">
        <Loaded query={pages}>{(apps) => (apps.length > 0 ? <AppTable apps={apps} /> : empty)}</Loaded>
        <ShowMore pages={pages} />
      </div>
    </Page>
  );
}

function setupOf({ startupScript, skills }: App): string {
  return `${startupScript.trim() ? 'Startup script' : 'No startup script'} · ${count(skills.length, 'skill')}`;
}

function AppTable({ apps }: { apps: App[] }) {
  return (
    <table>
      <thead>
        <tr>
          <th>App</th>
          <th className="w-m wide-only">Network</th>
          <th className="w-m wide-only">Updated</th>
          <th className="w-m right">Chats</th>
        </tr>
      </thead>
      <tbody>
        {apps.map((app) => (
          <tr key={app.id}>
            <td>
              <div className="row">
                <Link className="name clip" to={appPath(app.id)}>
                  {app.id}
                </Link>
                {app.snapshot && <Badge tone="info">snapshot</Badge>}
              </div>
              <p className="muted clip">{setupOf(app)}</p>
            </td>
            <td className="wide-only muted">
              {typeof app.network === 'string' ? app.network : count(app.network.allow.length, 'host')}
            </td>
            <td className="wide-only muted">
              <Age at={app.updatedAt} />
            </td>
            <td className="right">
              <Link className="button small" to={appChatsPath(app.id)} aria-label={`View chats of ${app.id}`}>
                View chats
              </Link>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
