import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { MessagesSquare, RotateCw, SquareTerminal } from 'lucide-react';
import { memo, useEffect, useRef } from 'react';
import { useSearchParams } from 'react-router';
import type { Chat } from '../../client/index.js';
import { infoQuery } from '../queries.js';
import { wentWrong } from '../setup/live-steps.js';
import { Button } from '../ui/button.js';
import { Empty } from '../ui/empty.js';
import { Loaded } from '../ui/loaded.js';
import { ShowMore } from '../ui/show-more.js';
import { Turn } from './turn.js';
import { type Cursor, readTurns, type StoredTurn } from './turn-pages.js';
import type { TurnRunner } from './use-turn.js';

const TURNS_A_PAGE = 10;
const newest: Cursor = {};

export function Conversation({ chat, turn: { live, run } }: { chat: Chat; turn: TurnRunner }) {
  const pages = useInfiniteQuery({
    queryKey: ['chats', 'turns', chat.app, chat.id],
    queryFn: ({ pageParam }) => readTurns(chat, pageParam, TURNS_A_PAGE),
    initialPageParam: newest,
    getNextPageParam: (page) => page.earlier,
    select: ({ pages }) => pages.toReversed().flatMap((page) => page.turns),
  });

  const [search] = useSearchParams();
  const linked = search.get('turn');
  const oldest = pages.data?.[0]?.id;
  const { hasNextPage, fetchNextPage } = pages;
  useEffect(() => {
    if (linked && oldest && linked < oldest && hasNextPage) void fetchNextPage();
  }, [linked, oldest, hasNextPage, fetchNextPage]);

  const scroller = useRef<HTMLDivElement>(null);
  const isLive = live !== undefined;
  useEffect(() => {
    // The list is laid out from its end, so 0 is the newest turn.
    if (isLive) scroller.current?.scrollTo({ top: 0 });
  }, [isLive]);

  const failed = !live && pages.data?.at(-1)?.report?.steps.some(wentWrong);
  return (
    <div className="conversation" ref={scroller}>
      <div className="turns">
        <ShowMore pages={pages} label="Show earlier turns" />
        <Loaded query={pages}>
          {(turns) =>
            turns.length === 0 && !live ? (
              <FirstTurn run={run} />
            ) : (
              turns
                .filter(({ id }) => id !== live?.report?.id)
                .map((turn) => (
                  <PastTurn key={turn.id} turn={turn} focus={turn.id === linked ? search.get('step') : null} />
                ))
            )
          }
        </Loaded>
        {live && <Turn {...live} live />}
        {failed && (
          <div>
            <Button small icon={RotateCw} onClick={() => run({ rerun: 'failed' })}>
              Retry failed steps
            </Button>
          </div>
        )}
      </div>
    </div>
  );
}

const PastTurn = memo(({ turn: { report, messages }, focus }: { turn: StoredTurn; focus: string | null }) => {
  const partsOf = (role: string) => messages.flatMap((message) => (message.role === role ? message.parts : []));
  return (
    <Turn asked={partsOf('user')} report={report} steps={[]} reply={partsOf('assistant')} focus={focus ?? undefined} />
  );
});

const suggestions = ['ls -l skills/', 'cat ~/.fastgpt/agent-skill-entrypoints/state.json'];

function FirstTurn({ run }: Pick<TurnRunner, 'run'>) {
  const { data: info } = useQuery(infoQuery);
  const tries = suggestions.map((text) => (
    <Button key={text} small onClick={() => run({ text, files: [], shell: true })}>
      <span className="mono clip">{text}</span>
    </Button>
  ));
  if (!info) return null;
  return (
    <Empty icon={info.model ? MessagesSquare : SquareTerminal} title="No turns yet" action={!info.model && tries}>
      {!info.model && 'No model is configured, so the box below takes shell commands. '}
      The first turn sets the sandbox up, and later ones skip what has run.
    </Empty>
  );
}
