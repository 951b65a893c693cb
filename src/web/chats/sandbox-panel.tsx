import { useMutation, useQuery } from '@tanstack/react-query';
import { Box, Braces, FolderTree, Moon, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Chat, ChatSummary } from '../../client/index.js';
import { refresh } from '../queries.js';
import { Button } from '../ui/button.js';
import { Empty } from '../ui/empty.js';
import { Loaded, Loading } from '../ui/loaded.js';
import { ErrorNotice } from '../ui/notice.js';
import { Output } from '../ui/output.js';
import { useSearchParam } from '../ui/search-param.js';
import { Tabs } from '../ui/tabs.js';
import { onDemand } from '../workspace/file-queries.js';
import { Terminal } from '../workspace/terminal.js';
import { ChatFiles } from './chat-files.js';

type Status = ChatSummary['status'];

/** Looking at a chat must not wake it, or run its setup out of sight. */
export function SandboxPanel({ chat, status, error }: { chat: Chat; status?: Status; error: Error | null }) {
  const [panel, setPanel] = useSearchParam('panel', 'files');
  const whenAwake = (content: ReactNode) => {
    if (!status) return error ? <ErrorNotice error={error} /> : <Loading />;
    return status === 'awake' ? content : <NotAwake chat={chat} status={status} />;
  };
  return (
    <Tabs
      label="Sandbox"
      selected={panel}
      onSelect={setPanel}
      tabs={[
        { id: 'files', label: 'Files', icon: FolderTree, content: whenAwake(<ChatFiles chat={chat} />) },
        { id: 'terminal', label: 'Terminal', icon: SquareTerminal, content: whenAwake(<Terminal workspace={chat} />) },
        { id: 'state', label: 'state.json', icon: Braces, content: whenAwake(<StateFile chat={chat} />) },
      ]}
    />
  );
}

const notAwake = {
  asleep: {
    icon: Moon,
    title: 'The sandbox is asleep',
    text: 'Its files are kept, and waking it runs no step.',
    action: 'Wake it',
  },
  reclaimed: {
    icon: Box,
    title: 'The sandbox was reclaimed',
    text: 'A turn runs the steps again and puts its files back.',
    action: 'Set it up now',
  },
  empty: { icon: Box, title: 'No sandbox yet', text: 'The first turn makes one.', action: 'Set it up now' },
};

function NotAwake({ chat, status }: { chat: Chat; status: Exclude<Status, 'awake'> }) {
  const wake = useMutation({ mutationFn: () => chat.files.list(), onSuccess: () => refresh('chats') });
  const { icon, title, text, action } = notAwake[status];
  const button = (
    <Button small busy={wake.isPending} onClick={() => wake.mutate()}>
      {action}
    </Button>
  );
  return (
    <>
      <ErrorNotice error={wake.error} />
      <Empty icon={icon} title={title} action={button}>
        {text}
      </Empty>
    </>
  );
}

function StateFile({ chat }: { chat: Chat }) {
  const state = useQuery({ ...onDemand, queryKey: ['files', 'state', chat.app, chat.id], queryFn: () => chat.state() });
  return (
    <div className="pane-body padded stack">
      <p className="muted">
        The steps that have succeeded in this sandbox. Each turn skips what is recorded here, in{' '}
        <code>~/.fastgpt/agent-skill-entrypoints/state.json</code>.
      </p>
      <Loaded query={state}>
        {(file) => (
          <Output label="Contents of state.json">
            {file ? JSON.stringify(file, null, 2) : 'Nothing is recorded.'}
          </Output>
        )}
      </Loaded>
    </div>
  );
}
