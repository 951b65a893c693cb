import type { Command } from 'commander';
import { WarmboxError } from '../../api/errors.js';
import { type CopyReport, copyIn, copyOut } from '../copy.js';
import { existingChat, usableChat } from '../find-chat.js';
import { examples } from '../flags.js';
import { count } from '../format.js';
import { print, warn, write } from '../print.js';
import { type Session, show, withSession } from '../session.js';

type CopyFlags = { app?: string; chat?: string };
type Place = { chat: string; path: string };

function placeInChat(text: string, flags: CopyFlags): Place | undefined {
  const [, chat, path] = /^([^./:][^:]*|):(.*)$/s.exec(text) ?? [];
  const id = chat || flags.chat;
  return path === undefined || id === undefined ? undefined : { chat: id, path: path || '.' };
}

async function copy(session: Session, from: string, to: string, flags: CopyFlags): Promise<CopyReport | undefined> {
  const { box, signal } = session;
  const source = placeInChat(from, flags);
  const target = placeInChat(to, flags);
  if (target && !source) {
    const chat = await usableChat(box, target.chat, flags.app);
    if (from !== '-') return copyIn(chat, from, target.path, signal);
    await chat.files.write(target.path, process.stdin, { signal });
    return { to: target.path, files: 1, warnings: [] };
  }
  if (source && !target) {
    const { files } = await existingChat(box, source.chat, flags.app);
    if (to !== '-') return copyOut(files, source.path, to, signal);
    for await (const chunk of await files.stream(source.path, { signal })) await write('stdout', chunk);
    return undefined;
  }
  throw new WarmboxError(
    'INVALID_INPUT',
    'Exactly one side must be in a chat, written CHAT:PATH. Begin a local name that holds a colon with "./".',
  );
}

export function addCopyCommand(command: Command): void {
  command
    .summary('copy files and folders to or from a chat')
    .description(
      'Copy a file or folder to or from a chat, as "cp -r" does. The chat\'s side is CHAT:PATH, from /workspace. ' +
        '"-" is stdin or stdout. Links in a chat are not copied out.',
    )
    .option('-c, --chat <id>', 'for an id that holds a colon; write its side as :PATH')
    .addHelpText(
      'after',
      examples('warmbox chat cp sales.csv demo:data/', 'warmbox chat cp --app analyst chat-42:out ./results'),
    )
    .action((from: string, to: string, flags: CopyFlags) =>
      withSession(command, async (session) => {
        const report = await copy(session, from, to, flags);
        if (!report) return;
        show(session, report, () => {
          warn(report.warnings);
          print(`Copied ${count(report.files, 'file')} to ${report.to}`);
        });
      }),
    );
}
