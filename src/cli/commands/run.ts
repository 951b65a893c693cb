import { type Command, Option } from 'commander';
import type { Chat } from '../../api/chat.js';
import { type AppFlags, addAppFlags, appOnlyFlags, settingsOf } from '../app-flags.js';
import { bindSkills } from '../bind-skills.js';
import { examples, numeric, repeated, variablesOf } from '../flags.js';
import { commandLine, passThrough } from '../pass-through.js';
import { printJson, warn } from '../print.js';
import { type Detail, prepareInView } from '../progress.js';
import { type Session, withSession } from '../session.js';

type RunFlags = AppFlags &
  Detail & { chat?: string; app?: string; attach?: string[]; rerun?: 'failed' | 'all'; cwd?: string; timeout?: number };

async function chatOf(session: Session, flags: RunFlags): Promise<{ chat: Chat; warnings: string[] }> {
  if (flags.app !== undefined) {
    return { chat: session.box.chat(flags.app, flags.chat ?? `run-${crypto.randomUUID()}`), warnings: [] };
  }
  const settings = await settingsOf(flags);
  const { bindings, warnings } = await bindSkills(session, settings.skills ?? [], {
    listed: false,
    zipEncoding: flags.zipEncoding,
  });
  return { chat: await session.box.chats.adHoc({ ...settings, skills: bindings }, flags.chat), warnings };
}

async function run(session: Session, words: string[], flags: RunFlags): Promise<void> {
  const files = flags.attach && (await (await import('../local-files.js')).openAttachments(flags.attach));
  // A saved app's own variables stay as they are, so with --app the flags are the turn's.
  const variables = flags.app === undefined ? {} : variablesOf(flags);
  const { chat, warnings } = await chatOf(session, flags);
  if (!session.json) warn(warnings);
  try {
    const report = await prepareInView(session, chat, flags, { ...variables, files, rerun: flags.rerun });
    const result = await passThrough(session, chat, commandLine(words), {
      cwd: flags.cwd,
      timeoutSeconds: flags.timeout,
    });
    if (!session.json) return;
    printJson({ app: chat.app, chat: chat.id, report, ...result, warnings: [...warnings, ...result.warnings] });
  } finally {
    // What cannot be removed now must not hide the command's own result or error.
    if (flags.chat === undefined) await chat.remove().catch(() => {});
  }
}

export function addCommands(program: Command): void {
  const command = program
    .command('run')
    .summary('run one turn and one command in a sandbox')
    .description(
      'Run one turn and one command. Setup goes to stderr; stdin, output and exit code pass through. One word after ' +
        '"--" is a shell line; several are a program and its arguments. Without --app, the flags describe an app ' +
        'for this call alone.',
    )
    .usage('[options] -- <command...>')
    .argument('<command...>')
    .option('-c, --chat <id>', 'keep the sandbox for the next call with this id; without it, it is temporary')
    .addOption(new Option('-a, --app <id>', 'use a saved app').conflicts(appOnlyFlags));
  addAppFlags(command)
    .option('--attach <file>', 'put a file in /workspace/user_files (repeatable)', repeated)
    .addOption(new Option('--rerun <which>', 'run steps that would be skipped').choices(['failed', 'all']))
    .option('--cwd <folder>', 'where the command starts, instead of /workspace')
    .option('--timeout <seconds>', "how long the command may take, instead of the app's limit", numeric)
    .option('-q, --quiet', 'show only steps that fail')
    .option('-v, --verbose', "show every step's log")
    .addHelpText(
      'after',
      examples(
        "warmbox run -- 'uname -a | cut -c1-40'",
        "warmbox run --chat demo --startup 'pip install cowsay' -- cowsay -t hello",
        'warmbox run --skill ./report --attach sales.csv -- ls user_files skills',
        'warmbox run --app analyst --chat chat-42 -- wc -l < sales.csv',
      ),
    )
    .action((words: string[], flags: RunFlags) => withSession(command, (session) => run(session, words, flags)));
}
