import { useQuery } from '@tanstack/react-query';
import { Package, Plus, SearchX } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import type { Skill } from '../../client/index.js';
import { box } from '../box.js';
import { shortId } from '../format.js';
import { appPath, skillPath } from '../paths.js';
import { allSkillsQuery } from '../queries.js';
import { Age } from '../ui/age.js';
import { Badge } from '../ui/badge.js';
import { Button } from '../ui/button.js';
import { Empty } from '../ui/empty.js';
import { Loaded } from '../ui/loaded.js';
import { useNamePages } from '../ui/name-pages.js';
import { Page } from '../ui/page.js';
import { SearchBox } from '../ui/search-box.js';
import { useSearchParam } from '../ui/search-param.js';
import { ShowMore, useFirst } from '../ui/show-more.js';
import { NewSkillDialog } from './new-skill-dialog.js';
import { searchSkills } from './search-skills.js';
import { UploadZone } from './upload-zone.js';

export function SkillsPage() {
  const [creating, setCreating] = useState(false);
  const [search, setSearch] = useSearchParam('search');
  const actions = (
    <>
      <SearchBox label="Search skills" value={search} onValue={setSearch} />
      <Button tone="primary" icon={Plus} onClick={() => setCreating(true)}>
        New skill
      </Button>
    </>
  );
  return (
    <Page title="Skills" lead="Packages of files that apps deploy into their chats’ sandboxes." actions={actions}>
      <UploadZone />
      <div className="card">{search ? <FoundSkills search={search} /> : <AllSkills />}</div>
      {creating && <NewSkillDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}

function AllSkills() {
  const pages = useNamePages(
    'skills',
    (page) => box.skills.list(page),
    (skill) => skill.name,
  );
  const empty = (
    <Empty icon={Package} title="No skills yet">
      Drop one above, or start a new one from a template.
    </Empty>
  );
  return (
    <>
      <Loaded query={pages}>{(skills) => (skills.length > 0 ? <SkillTable skills={skills} /> : empty)}</Loaded>
      <ShowMore pages={pages} />
    </>
  );
}

function FoundSkills({ search }: { search: string }) {
  const all = useQuery(allSkillsQuery);
  const found = useFirst(searchSkills(all.data ?? [], search));
  const empty = <Empty icon={SearchX} title="No skill matches" />;
  return (
    <>
      <Loaded query={all}>{() => (found.items.length > 0 ? <SkillTable skills={found.items} /> : empty)}</Loaded>
      <ShowMore pages={found} />
    </>
  );
}

function SkillTable({ skills }: { skills: Skill[] }) {
  return (
    <table>
      <thead>
        <tr>
          <th>Skill</th>
          <th className="w-m">Version</th>
          <th className="w-l wide-only">Used by</th>
          <th className="w-m wide-only right">Updated</th>
        </tr>
      </thead>
      <tbody>
        {skills.map(({ name, description, hasEntrypoint, versionId, apps: [app, ...otherApps], updatedAt }) => (
          <tr key={name}>
            <td>
              <div className="row">
                <Link className="name clip" to={skillPath(name)}>
                  {name}
                </Link>
                {hasEntrypoint && <Badge>entrypoint</Badge>}
              </div>
              <p className="muted clip">{description}</p>
            </td>
            <td className="mono muted">{shortId(versionId)}</td>
            <td className="wide-only muted clip">
              {app ? <Link to={appPath(app)}>{app}</Link> : 'No app'}
              {otherApps.length > 0 && ` +${otherApps.length}`}
            </td>
            <td className="wide-only right muted">
              <Age at={updatedAt} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
