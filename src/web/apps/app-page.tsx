import { useMutation, useQuery } from '@tanstack/react-query';
import { MessageSquarePlus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { WarmboxError } from '../../api/errors.js';
import type { App } from '../../client/index.js';
import { box } from '../box.js';
import { appChatsPath, appPath, chatPath, newChatId } from '../paths.js';
import { refresh } from '../queries.js';
import { Badge } from '../ui/badge.js';
import { Button } from '../ui/button.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { Loaded } from '../ui/loaded.js';
import { ErrorNotice } from '../ui/notice.js';
import { Card, Page } from '../ui/page.js';
import { pastGuard, UnsavedGuard } from '../ui/unsaved-guard.js';
import { AppFields } from './app-fields.js';
import { type AppForm, formOf, inputOf } from './app-form.js';
import { NewChatStatus } from './new-chat-status.js';
import { NextTurn } from './next-turn.js';

const parents = [{ to: '/apps', label: 'Apps' }];

export function NewAppPage() {
  return <AppEditor />;
}

export function AppPage() {
  const { id = '' } = useParams();
  const app = useQuery({ queryKey: ['apps', 'one', id], queryFn: () => box.apps.get(id) });
  if (app.data) return <AppEditor app={app.data} />;
  return (
    <Page title={id} parents={parents}>
      <Loaded query={app}>{() => null}</Loaded>
    </Page>
  );
}

async function saveApp(form: AppForm, isNew: boolean): Promise<App> {
  const input = inputOf(form);
  if (isNew && (await box.apps.list()).some((app) => app.id === input.id)) {
    throw new WarmboxError('INVALID_INPUT', `An app named ${input.id} exists already. Choose another id.`);
  }
  return box.apps.save(input);
}

function AppEditor({ app }: { app?: App }) {
  const navigate = useNavigate();
  // Until something is typed the form follows the server, so an idle tab cannot save old settings over new ones.
  const [typed, setTyped] = useState<AppForm>();
  const saved = formOf(app);
  const form = typed ?? saved;
  const dirty = JSON.stringify(form) !== JSON.stringify(saved);
  const save = useMutation({
    mutationFn: (sent: AppForm) => saveApp(sent, !app),
    onSuccess: async ({ id }, sent) => {
      if (!app) return navigate(appPath(id), { ...pastGuard, replace: true });
      await refresh('apps');
      setTyped((now) => (now === sent ? undefined : now));
    },
  });
  const change = (changes: Partial<AppForm>) => {
    if (save.isError) save.reset();
    setTyped((now) => ({ ...(now ?? saved), ...changes }));
  };

  return (
    <Page
      title={app?.id ?? 'New app'}
      parents={parents}
      badge={app && (dirty ? <Badge tone="warning">unsaved</Badge> : <Badge>saved</Badge>)}
      actions={app && <AppActions id={app.id} />}
    >
      <div className="columns">
        <AppFields form={form} isNew={!app} onChange={change} />
        <div className="stack sticky">
          <Card title="On the next turn" lead={app ? 'In a chat that is set up already.' : 'In each new chat.'}>
            <NextTurn form={form} version={app?.updatedAt} />
            <ErrorNotice error={save.error} />
            <div className="row">
              <Button tone="primary" disabled={app && !dirty} busy={save.isPending} onClick={() => save.mutate(form)}>
                {app ? 'Save app' : 'Create app'}
              </Button>
              {app && dirty && <Button onClick={() => setTyped(undefined)}>Undo changes</Button>}
            </div>
          </Card>
          {app && <NewChatStatus id={app.id} />}
        </div>
      </div>
      <UnsavedGuard when={dirty} what={app?.id ?? 'the new app'} />
    </Page>
  );
}

function AppActions({ id }: { id: string }) {
  const navigate = useNavigate();
  const remove = () => box.apps.remove(id).then(() => navigate('/apps', pastGuard));
  return (
    <>
      <ConfirmButton icon={Trash2} iconOnly label="Remove app" question={`Remove ${id}?`} onConfirm={remove}>
        All its chats are deleted with it, and their files. Its skills stay.
      </ConfirmButton>
      <Link className="button" to={appChatsPath(id)}>
        View chats
      </Link>
      <Button icon={MessageSquarePlus} onClick={() => navigate(chatPath(id, newChatId()))}>
        New chat
      </Button>
    </>
  );
}
