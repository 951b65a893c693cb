import type { Command } from 'commander';
import type { ChatQuery } from '../../api/inputs.js';
import type { TurnReport } from '../../api/results/turn.js';
import { existingChat, usableChat } from '../find-chat.js';
import { examples, numeric } from '../flags.js';
import { time } from '../format.js';
import { print, printJson, tell } from '../print.js';
import { prepareInView } from '../progress.js';
import { type Session, show, withSession } from '../session.js';
import { sayStep, turnSummary } from '../step-lines.js';
import { printTable } from '../table.js';
import { openShell } from '../terminal.js';
import { addCopyCommand } from './chat-cp.js';

type ChatFlags = { app?: string };

const changes = [
  ['sleep', "end a chat's processes and keep its files", 'is asleep.'],
  ['reclaim', "free a chat's sandbox and keep its own files", 'was reclaimed. Its next turn runs every step.'],
  ['clear', "Clear Chat: delete a chat's files and messages", 'was cleared. Its next turn runs every step.'],
  ['remove', 'delete every trace of a chat', 'was removed.'],
] as const;

async function list(session: Session, query: ChatQuery): Promise<void> {
  const page = await session.box.chats.list(query);
  await show(session, page, async () => {
    await printTable(
      ['APP', 'STATUS', 'LAST USED', 'ID'],
      page.items.map((chat) => [chat.app, chat.status, time(chat.lastUsedAt), chat.id]),
      'No chats. "warmbox run --chat ID" makes one.',
    );
    if (page.nextCursor) tell(`There are more: add --cursor ${page.nextCursor}`, 'dim');
  });
}

function printTurns(turns: TurnReport[]): void {
  if (turns.length === 0) tell('This chat has had no turn.');
  for (const turn of turns) {
    print(`${time(turn.at)}  ${turnSummary(turn)}`, 'bold');
    for (const step of turn.steps) sayStep(print, step, true);
    for (const warning of turn.warnings) print(`! ${warning}`, 'yellow');
  }
}

export function addCommands(program: Command): void {
  const chat = program
    .command('chat')
    .summary('inspect, enter, copy from and clear chats')
    .description('Work with chats. Without --app, an id means a chat that "warmbox run" made without --app.')
    .addHelpText(
      'after',
      examples('warmbox chat logs demo', 'warmbox chat shell demo', 'warmbox chat clear --app analyst chat-42'),
    );
  const command = (usage: string): Command =>
    chat.command(usage).option('-a, --app <id>', 'the saved app that the chat belongs to');

  command('list')
    .description('list chats, the most recently used first')
    .option('--id-prefix <text>', 'only chats whose id begins so')
    .option('-n, --limit <count>', 'how many to show', numeric, 100)
    .option('--cursor <cursor>', 'go on from an earlier page')
    .action((query: ChatQuery) => withSession(chat, (session) => list(session, query)));

  command('state <id>')
    .description("print a chat's state.json: the record of the steps that ran")
    .action((id: string, { app }: ChatFlags) =>
      withSession(chat, async ({ box }) => printJson(await (await existingChat(box, id, app)).state())),
    );

  command('logs <id>')
    .description("show a chat's latest turns, with each step's log")
    .option('-n, --limit <count>', 'how many turns to show', numeric, 10)
    .action((id: string, { app, limit }: ChatFlags & { limit: number }) =>
      withSession(chat, async (session) => {
        const turns = await (await existingChat(session.box, id, app)).history({ limit });
        show(session, turns, () => printTurns(turns));
      }),
    );

  command('shell <id>')
    .description("open a terminal in a chat's sandbox")
    .action((id: string, { app }: ChatFlags) =>
      withSession(chat, async (session) => {
        const target = await usableChat(session.box, id, app);
        await prepareInView(session, target, {});
        await openShell(session, target);
      }),
    );

  addCopyCommand(command('cp <from> <to>'));

  for (const [change, description, outcome] of changes) {
    command(`${change} <id>`)
      .description(description)
      .action((id: string, { app }: ChatFlags) =>
        withSession(chat, async (session) => {
          const target = await existingChat(session.box, id, app);
          await target[change]();
          show(session, { app: target.app, id, done: change }, () => print(`${id} ${outcome}`));
        }),
      );
  }
}
