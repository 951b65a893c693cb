import { useQuery } from '@tanstack/react-query';
import { Eraser, Moon, RefreshCw, Trash2 } from 'lucide-react';
import { useMemo, useState } from 'react';
import { Navigate, useNavigate, useSearchParams } from 'react-router';
import { AD_HOC_APP } from '../../api/inputs.js';
import type { Chat, ChatSummary } from '../../client/index.js';
import { box } from '../box.js';
import { appChatsPath, appPath } from '../paths.js';
import { refresh } from '../queries.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { ErrorNotice } from '../ui/notice.js';
import { Page } from '../ui/page.js';
import { Composer } from './composer.js';
import { Conversation } from './conversation.js';
import { SandboxPanel } from './sandbox-panel.js';
import { StatusBadge } from './status-badge.js';
import { useTurn } from './use-turn.js';

export function ChatPage() {
  const [search] = useSearchParams();
  const app = search.get('app');
  const id = search.get('id');
  const chat = useMemo(() => (app && id ? box.chat(app, id) : undefined), [app, id]);
  return chat ? <OpenChat key={`${app}/${id}`} chat={chat} /> : <Navigate to="/chats" replace />;
}

/** From the list of chats, because nearly every call on the chat itself would wake it. */
async function statusOf({ app, id }: Chat): Promise<ChatSummary['status']> {
  let cursor: string | undefined;
  do {
    const page = await box.chats.list({ app, idPrefix: id, cursor });
    const found = page.items.find((item) => item.id === id);
    if (found) return found.status;
    cursor = page.nextCursor;
  } while (cursor);
  return 'empty';
}

function OpenChat({ chat }: { chat: Chat }) {
  const { app, id } = chat;
  const navigate = useNavigate();
  const turn = useTurn(chat);
  const [closing, setClosing] = useState(false);
  const status = useQuery({
    queryKey: ['chats', 'status', app, id],
    queryFn: () => statusOf(chat),
    refetchInterval: turn.live ? 1000 : 10_000,
  });

  // The panel goes first, or a read of its own could bring the sandbox straight back.
  const close = (how: () => Promise<unknown>) => async () => {
    setClosing(true);
    try {
      await how();
      await refresh('chats');
    } finally {
      setClosing(false);
    }
  };
  const remove = () => chat.remove().then(() => navigate(appChatsPath(app)));
  const busy = turn.live !== undefined;
  const actions = (
    <>
      <ConfirmButton
        icon={RefreshCw}
        iconOnly
        mild
        label="Run setup again"
        question="Run every step again?"
        disabled={busy}
        onConfirm={async () => void turn.run({ rerun: 'all' })}
      >
        The startup script and every entrypoint run again in this sandbox. Its files stay.
      </ConfirmButton>
      <ConfirmButton
        icon={Moon}
        iconOnly
        mild
        label="Sleep"
        question="Put the sandbox to sleep?"
        disabled={busy || status.data !== 'awake'}
        onConfirm={close(() => chat.sleep())}
      >
        Its processes end and its files stay. The next turn wakes it.
      </ConfirmButton>
      <ConfirmButton
        icon={Trash2}
        iconOnly
        label="Remove chat"
        question="Remove this chat?"
        disabled={busy}
        onConfirm={close(remove)}
      >
        Every trace of it is deleted: messages, history and files.
      </ConfirmButton>
      <ConfirmButton
        icon={Eraser}
        label="Clear Chat"
        question="Clear this chat?"
        disabled={busy}
        onConfirm={close(() => chat.clear())}
      >
        Its messages, its sandbox and all its files are deleted. The next turn runs every step again.
      </ConfirmButton>
    </>
  );
  const parents = [{ to: '/chats', label: 'Chats' }, ...(app === AD_HOC_APP ? [] : [{ to: appPath(app), label: app }])];
  return (
    <Page
      fill
      title={id}
      parents={parents}
      badge={status.data && <StatusBadge status={status.data} />}
      actions={actions}
    >
      <div className="chat">
        <section className="card pane" aria-label="Conversation">
          <Conversation chat={chat} turn={turn} />
          <div className="composer-area">
            <ErrorNotice error={turn.error} />
            <Composer turn={turn} />
          </div>
        </section>
        <SandboxPanel chat={chat} turn={turn} status={closing ? undefined : status.data} error={status.error} />
      </div>
    </Page>
  );
}
