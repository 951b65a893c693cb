import { type Command, Option } from 'commander';
import { shellQuote } from '../../api/content.js';
import { WarmboxError } from '../../api/errors.js';
import { checkInView } from '../check-skill.js';
import { addStepFlags, examples, numeric, type StepFlags } from '../flags.js';
import { commandLine, passThrough } from '../pass-through.js';
import { print, printJson, tell } from '../print.js';
import { type Session, show, withSession } from '../session.js';
import { showPublished } from '../show-published.js';
import { openShell } from '../terminal.js';

type EditFlags = StepFlags & { check?: boolean; publish?: boolean; discard?: boolean; note?: string; timeout?: number };

function refuseMixedFlags(words: string[], flags: EditFlags): void {
  const refuse = (message: string): never => {
    throw new WarmboxError('INVALID_INPUT', message);
  };
  if (words.length > 0 && (flags.check || flags.publish || flags.discard)) {
    refuse('A command cannot go with --check, --publish or --discard. Run it first, in a call of its own.');
  }
  if (flags.note !== undefined && !flags.publish) refuse('--note describes a new version. Add --publish.');
  if ((flags.env || flags.secret || flags.setupTimeout !== undefined) && !flags.check) {
    refuse('--env, --secret and --setup-timeout are for the entrypoint, which runs only with --check.');
  }
}

async function edit(session: Session, name: string, words: string[], flags: EditFlags): Promise<void> {
  refuseMixedFlags(words, flags);
  const draft = await session.box.skills.edit(name);
  if (flags.check) return checkInView(session, flags, (options) => draft.check(options));
  if (flags.publish) return showPublished(session, await draft.publish({ note: flags.note }));
  if (flags.discard) {
    await draft.discard();
    return show(session, { name, discarded: true }, () => print(`Discarded the draft of ${name}.`));
  }
  if (words.length > 0) {
    const result = await passThrough(session, draft, commandLine(words), { timeoutSeconds: flags.timeout });
    if (session.json) printJson(result);
    return;
  }
  const interactive = process.stdin.isTTY;
  if (interactive) tell(`Editing ${name}. Its entrypoint never runs by itself here. Ctrl-D leaves.`, 'dim');
  await openShell(session, draft);
  if (interactive) tell(`The draft is kept. Next: warmbox skill edit ${shellQuote(name)} --check|--publish|--discard`);
}

export function addEditCommand(skill: Command): void {
  const command = skill
    .command('edit')
    .summary("open a terminal in a skill's draft, then publish or discard it")
    .description(
      "Open a terminal, or run one command, in a skill's draft: an editable copy in a sandbox of its own, kept " +
        'until you discard it. The entrypoint never runs by itself there.',
    )
    .usage('<name> [options] [-- command...]')
    .argument('<name>')
    .argument('[command...]')
    .addOption(new Option('--check', "try the draft's entrypoint in a throwaway sandbox").conflicts('publish'))
    .addOption(new Option('--publish', 'publish the draft as the current version').conflicts('discard'))
    .option('-m, --note <text>', 'with --publish: what changed')
    .addOption(new Option('--discard', 'delete the draft and its sandbox').conflicts('check'))
    .option('--timeout <seconds>', 'how long the command may take', numeric);
  addStepFlags(command)
    .addHelpText(
      'after',
      examples(
        'warmbox skill edit report',
        "warmbox skill edit report -- 'cat > entrypoint.sh' < entrypoint.sh",
        "warmbox skill edit report --publish --note 'Pin pandas'",
      ),
    )
    .action((name: string, words: string[], flags: EditFlags) =>
      withSession(command, (session) => edit(session, name, words, flags)),
    );
}
