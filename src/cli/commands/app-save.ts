import { dirname } from 'node:path';
import { type Command, Option } from 'commander';
import { WarmboxError } from '../../api/errors.js';
import type { AppInput } from '../../api/inputs.js';
import type { AppPreview } from '../../api/results/app.js';
import { type AppFlags, addAppFlags, appOnlyFlags, settingsOf } from '../app-flags.js';
import { bindSkills } from '../bind-skills.js';
import { examples, numeric } from '../flags.js';
import { print, warn } from '../print.js';
import { type Session, show, withSession } from '../session.js';
import { stepName } from '../step-lines.js';

type SaveFlags = AppFlags & {
  file?: string;
  dryRun?: boolean;
  spares?: number;
  snapshot?: boolean;
  instructions?: string;
};

async function appOf(id: string | undefined, flags: SaveFlags): Promise<AppInput> {
  if (flags.file !== undefined) return (await import('../app-file.js')).readAppFile(flags.file, id);
  if (id === undefined) {
    throw new WarmboxError('INVALID_INPUT', 'Name the app, as in "warmbox app save analyst", or give -f app.yaml.');
  }
  const { secrets, ...settings } = await settingsOf(flags);
  const { spares, snapshot, instructions } = flags;
  return { id, ...settings, secrets: flags.secret && secrets, spares, snapshot, instructions };
}

function printSteps({ steps }: AppPreview): void {
  for (const step of steps) print(`  ${stepName(step)}: ${step.runs ? 'will run' : 'skipped'} (${step.reason})`);
}

async function save(session: Session, id: string | undefined, flags: SaveFlags): Promise<void> {
  const app = await appOf(id, flags);
  const reading = { folder: dirname(flags.file ?? '.'), zipEncoding: flags.zipEncoding };
  // Tried with unlisted versions first, so that a mistake in the app moves no skill's current version.
  const trial = await bindSkills(session, app.skills ?? [], { ...reading, listed: false });
  const preview = await session.box.apps.preview({ ...app, skills: trial.bindings });
  if (flags.dryRun) {
    const warnings = [...trial.warnings, ...preview.warnings];
    return show(session, { ...preview, warnings }, () => {
      warn(warnings);
      print(`${app.id} is valid. Nothing was saved.${preview.steps.length > 0 ? ' After a save:' : ''}`);
      printSteps(preview);
    });
  }
  const { bindings } = await bindSkills(session, app.skills ?? [], { ...reading, listed: true });
  const saved = await session.box.apps.save({ ...app, skills: bindings });
  const warnings = [...trial.warnings, ...saved.warnings];
  show(session, { ...saved, warnings }, () => {
    warn(warnings);
    print(`Saved ${saved.id}.${preview.steps.length > 0 ? " On a chat's next turn:" : ''}`);
    printSteps(preview);
  });
}

export function addSaveCommand(app: Command): void {
  const settings = [...appOnlyFlags, 'env', 'secret', 'spares', 'snapshot', 'instructions'];
  const command = app
    .command('save [id]')
    .summary('create or replace an app, from flags or a file')
    .description(
      'Create an app, or replace all its settings. Saved secrets stay unless you give new ones. A skill that is ' +
        'given by path is published, and the app follows its current version.',
    )
    .addOption(new Option('-f, --file <app.yaml>', 'read the settings from a file').conflicts(settings))
    .option('--dry-run', 'check the app and show what would run, without saving');
  addAppFlags(command)
    .option('--spares <count>', 'sandboxes to keep set up ahead of new chats', numeric)
    .option('--snapshot', "run the steps once, and start new chats from a copy of the result's files")
    .option('--instructions <text>', "the model's system prompt")
    .addHelpText(
      'after',
      examples(
        "warmbox app save analyst --startup 'pip install pandas' --skill ./report",
        'warmbox app save analyst --skill report --secret API_KEY --allow api.example.com',
        'warmbox app save -f app.yaml --dry-run',
      ),
    )
    .action((id: string | undefined, flags: SaveFlags) => withSession(command, (session) => save(session, id, flags)));
}
