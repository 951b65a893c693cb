import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { MessagesSquare, Plus, SearchX } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { AD_HOC_APP, chatIdSchema } from '../../api/inputs.js';
import { parseInput } from '../../api/parse-input.js';
import type { ChatSummary } from '../../client/index.js';
import { ExampleButton } from '../apps/example-button.js';
import { box } from '../box.js';
import { appPath, chatPath, newChatId } from '../paths.js';
import { allAppsQuery } from '../queries.js';
import { Age } from '../ui/age.js';
import { Button } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Empty } from '../ui/empty.js';
import { Field, SelectField } from '../ui/field.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { SearchBox } from '../ui/search-box.js';
import { useSearchParam } from '../ui/search-param.js';
import { PAGE_SIZE, ShowMore } from '../ui/show-more.js';
import { StatusBadge } from './status-badge.js';

export function ChatsPage() {
  const [app, setApp] = useSearchParam('app');
  const [prefix, setPrefix] = useSearchParam('prefix');
  const [creating, setCreating] = useState(false);
  const apps = useQuery(allAppsQuery).data?.map(({ id }) => id);
  const pages = useInfiniteQuery({
    queryKey: ['chats', 'pages', app, prefix],
    queryFn: ({ pageParam }) =>
      box.chats.list({
        app: app || undefined,
        idPrefix: prefix || undefined,
        cursor: pageParam || undefined,
        limit: PAGE_SIZE,
      }),
    initialPageParam: '',
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
  });
  const options = apps?.map((id) => <option key={id}>{id}</option>);
  const actions = (
    <>
      <select aria-label="Filter by app" className="filter" value={app} onChange={({ target }) => setApp(target.value)}>
        <option value="">All apps</option>
        {options}
        {app && !apps?.includes(app) && <option>{app}</option>}
      </select>
      <SearchBox label="Chat id starts with" value={prefix} onValue={setPrefix} />
      <Button tone="primary" icon={Plus} disabled={!apps?.length} onClick={() => setCreating(true)}>
        New chat
      </Button>
    </>
  );
  const empty = prefix ? (
    <Empty icon={SearchX} title="No chat matches" />
  ) : (
    <Empty icon={MessagesSquare} title="No chats yet" action={apps?.length === 0 && <ExampleButton />}>
      {apps?.length === 0 ? 'A chat needs an app first.' : 'Start one here, or from your own agent.'}
    </Empty>
  );
  return (
    <Page title="Chats" lead="Each chat owns one sandbox. The most recently used come first." actions={actions}>
      <div className="card">
        <Loaded query={pages}>{(chats) => (chats.length > 0 ? <ChatTable chats={chats} /> : empty)}</Loaded>
        <ShowMore pages={pages} />
      </div>
      {creating && apps && <NewChatDialog apps={apps} preferred={app} onClose={() => setCreating(false)} />}
    </Page>
  );
}

function NewChatDialog({ apps, preferred, onClose }: { apps: string[]; preferred: string; onClose(): void }) {
  const navigate = useNavigate();
  const [app, setApp] = useState(apps.includes(preferred) ? preferred : (apps[0] ?? ''));
  const [id, setId] = useState(newChatId);
  const open = () => navigate(chatPath(app, parseInput(chatIdSchema, id, 'chat id')));
  return (
    <Dialog title="New chat" action="Open chat" onAction={open} onClose={onClose}>
      <SelectField label="App" value={app} onValue={setApp}>
        {apps.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </SelectField>
      <Field
        label="Chat id"
        required
        hint="Any text. An id that is in use opens that chat."
        value={id}
        onValue={setId}
      />
    </Dialog>
  );
}

function ChatTable({ chats }: { chats: ChatSummary[] }) {
  return (
    <table>
      <thead>
        <tr>
          <th>Chat</th>
          <th className="w-l">App</th>
          <th className="w-m">Sandbox</th>
          <th className="w-m wide-only right">Last used</th>
        </tr>
      </thead>
      <tbody>
        {chats.map(({ app, id, status, lastUsedAt }) => (
          <tr key={`${app}/${id}`}>
            <td className="clip">
              <Link className="name" to={chatPath(app, id)}>
                {id}
              </Link>
            </td>
            <td className="muted clip">{app === AD_HOC_APP ? 'warmbox run' : <Link to={appPath(app)}>{app}</Link>}</td>
            <td>
              <StatusBadge status={status} />
            </td>
            <td className="wide-only right muted">
              <Age at={lastUsedAt} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
