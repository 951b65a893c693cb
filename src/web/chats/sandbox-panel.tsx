import { useQuery } from '@tanstack/react-query';
import { Box, Braces, FolderTree, Moon, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Chat, ChatSummary } from '../../client/index.js';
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
import type { TurnRunner } from './use-turn.js';

type Status = ChatSummary['status'];

type Props = { chat: Chat; turn: TurnRunner; status?: Status; error: Error | null };

/** Looking at a chat must not wake it, or run its setup out of sight. */
export function SandboxPanel({ chat, turn, status, error }: Props) {
  const [panel, setPanel] = useSearchParam('panel', 'files');
  const whenAwake = (content: ReactNode) => {
    if (!status) return error ? <ErrorNotice error={error} /> : <Loading />;
    return status === 'awake' ? content : <NotAwake turn={turn} status={status} />;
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
    text: 'Its files are kept, and no step that has run will run again.',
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

function NotAwake({ turn, status }: { turn: TurnRunner; status: Exclude<Status, 'awake'> }) {
  const { icon, title, text, action } = notAwake[status];
  const button = (
    <Button small disabled={turn.live !== undefined} onClick={() => turn.run({ rerun: undefined })}>
      {action}
    </Button>
  );
  return (
    <Empty icon={icon} title={title} action={button}>
      {text}
    </Empty>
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
        {(file) =>
          file ? (
            <>
              <dl className="facts">
                <dt>sandboxEntrypointHash</dt>
                <dd className="mono">{file.sandboxEntrypointHash ?? 'none'}</dd>
                <dt>skillEntrypoints</dt>
                <dd className="mono plain">{file.skillEntrypoints.join('\n') || 'none'}</dd>
              </dl>
              <Output label="Contents of state.json">{JSON.stringify(file, null, 2)}</Output>
            </>
          ) : (
            <p>Nothing is recorded yet.</p>
          )
        }
      </Loaded>
    </div>
  );
}
