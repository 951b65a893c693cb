import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { shellQuote } from '../../api/content.js';
import { WarmboxError } from '../../api/errors.js';
import { skillNameSchema } from '../../api/inputs.js';
import { parseInput } from '../../api/parse-input.js';
import { type SkillTemplate, skillTemplates } from '../../api/warmbox.js';
import { templateFiles } from '../../skills/templates.js';
import { sourceOf } from '../bind-skills.js';
import { checkInView } from '../check-skill.js';
import { addStepFlags, examples, type StepFlags, zipEncodingOption } from '../flags.js';
import { fileError } from '../local-files.js';
import { print, tell } from '../print.js';
import { show, wantsJson, withSession } from '../session.js';
import { showPublished } from '../show-published.js';

type SourceFlags = { name?: string; zipEncoding?: string };

async function init(folder: string, template: SkillTemplate, json: boolean): Promise<void> {
  const name = parseInput(skillNameSchema, basename(resolve(folder)), 'skill name');
  const files = templateFiles(name, template);
  const present = await readdir(folder).catch((): string[] => []);
  const taken = Object.keys(files).find((path) => present.includes(path.split('/')[0] ?? path));
  if (taken) throw new WarmboxError('INVALID_INPUT', `${folder} has a ${taken} already. Choose a new folder.`);
  try {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), text, { flag: 'wx', mode: text.startsWith('#!') ? 0o755 : 0o644 });
    }
  } catch (error) {
    throw fileError(error, 'write', folder);
  }
  show({ json }, { name, folder: resolve(folder), files: Object.keys(files) }, () => {
    print(`Made ${folder} with ${Object.keys(files).join(', ')}`);
    tell(`Edit them, then: warmbox skill check ${shellQuote(folder)}`, 'dim');
  });
}

function addSource(command: Command): Command {
  return command
    .argument('[source]', 'a folder, a zip, .skill or tar.gz file, or a git URL', '.')
    .option('--name <name>', 'the name to publish under, instead of its own')
    .addOption(zipEncodingOption());
}

export function addAuthorCommands(skill: Command): void {
  skill
    .command('init')
    .description('make a folder with a new skill, named after the folder')
    .argument('<folder>')
    .addOption(new Option('-t, --template <name>', 'what it installs').choices(skillTemplates).default('plain'))
    .action((folder: string, flags: { template: SkillTemplate }, command: Command) =>
      init(folder, flags.template, wantsJson(command)),
    );

  addStepFlags(addSource(skill.command('check')))
    .summary('validate a skill and try its entrypoint')
    .description(
      'Validate a skill and run its entrypoint twice in a throwaway sandbox, on past the timeout. Nothing is ' +
        'published. Exits 1 if a real turn would fail. The name of a published skill works too.',
    )
    .addHelpText('after', examples('warmbox skill check ./report', 'warmbox skill check report.zip --secret API_KEY'))
    .action((source: string, flags: SourceFlags & StepFlags, command: Command) =>
      withSession(command, async (session) => {
        const { skills } = session.box;
        const [name = '', versionId] = source.split('@');
        const files = sourceOf(source, '.')
          ? source
          : { fileName: `${name}.zip`, data: await skills.export(name, versionId) };
        await checkInView(session, flags, (options) =>
          skills.check(files, { ...options, name: flags.name, zipEncoding: flags.zipEncoding }),
        );
      }),
    );

  addSource(skill.command('publish'))
    .description('store a version of a skill and make it the current one')
    .option('-m, --note <text>', 'what changed')
    .addHelpText(
      'after',
      examples(
        "warmbox skill publish ./report --note 'Add charts'",
        'warmbox skill publish export.zip --zip-encoding gbk',
        'warmbox skill publish https://github.com/anthropics/skills/tree/main/skills/pdf',
      ),
    )
    .action((source: string, flags: SourceFlags & { note?: string }, command: Command) =>
      withSession(command, async (session) => {
        showPublished(session, await session.box.skills.publish(source, { ...flags, signal: session.signal }));
      }),
    );
}
