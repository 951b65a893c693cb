import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { chunksOf } from '../../api/content.js';
import type { FileChange } from '../../api/results/skill.js';
import { examples } from '../flags.js';
import { size, time } from '../format.js';
import { saveFile } from '../local-files.js';
import { print, type Style, tell, write } from '../print.js';
import { type Session, show, withSession } from '../session.js';
import { printTable } from '../table.js';
import { addAuthorCommands } from './skill-author.js';
import { addEditCommand } from './skill-edit.js';

type ExportFlags = { output?: string; layout?: 'fastgpt' };

const patchStyles: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };

function printChanges(changes: FileChange[]): void {
  if (changes.length === 0) tell('The two versions have the same files.');
  for (const { path, change, patch } of changes) {
    print(`${change} ${path}`, 'bold');
    for (const line of patch.replace(/\n$/, '').split('\n')) print(line, patchStyles[line.charAt(0)]);
  }
}

async function list(session: Session): Promise<void> {
  const skills = await session.box.skills.list();
  await show(session, skills, () =>
    printTable(
      ['NAME', 'CURRENT VERSION', 'APPS', 'DESCRIPTION'],
      skills.map(({ name, versionId, apps, description }) => [name, versionId, apps.join(',') || '-', description]),
      'No skills yet. Make one with "warmbox skill init", then "warmbox skill publish".',
    ),
  );
}

async function listVersions(session: Session, name: string): Promise<void> {
  const versions = await session.box.skills.versions(name);
  const rows = versions.map((version) => [
    `${version.current ? '*' : ' '}${version.versionId}`,
    time(version.createdAt),
    String(version.fileCount),
    size(version.bytes),
    version.note,
  ]);
  await show(session, versions, () =>
    printTable([' VERSION', 'PUBLISHED', 'FILES', 'SIZE', 'NOTE'], rows, `${name} has no versions.`),
  );
}

async function exportZip(
  session: Session,
  name: string,
  versionId: string | undefined,
  flags: ExportFlags,
): Promise<void> {
  const zip = await session.box.skills.export(name, versionId, { layout: flags.layout });
  if (flags.output === '-') return write('stdout', zip);
  const file = flags.output ?? `${name}.zip`;
  await saveFile(file, chunksOf(zip));
  show(session, { name, file: resolve(file), bytes: zip.length }, () => print(`Wrote ${file} (${size(zip.length)})`));
}

export function addCommands(program: Command): void {
  const skill = program
    .command('skill')
    .description('write, check, publish and roll back skills')
    .addHelpText(
      'after',
      examples(
        'warmbox skill init report --template pip',
        'warmbox skill check ./report',
        'warmbox skill publish ./report',
        'warmbox skill versions report',
      ),
    );
  addAuthorCommands(skill);

  skill
    .command('list')
    .description('list published skills')
    .action(() => withSession(skill, list));

  skill
    .command('versions <name>')
    .description("list a skill's versions, the newest first; * marks the current one")
    .action((name: string) => withSession(skill, (session) => listVersions(session, name)));

  skill
    .command('diff <name> <from> [to]')
    .description('show what changed between two versions, or from one to the current')
    .action((name: string, from: string, to: string | undefined) =>
      withSession(skill, async (session) => {
        const { skills } = session.box;
        const changes = await skills.diff(name, from, to ?? (await skills.get(name)).versionId);
        show(session, changes, () => printChanges(changes));
      }),
    );

  skill
    .command('use <name> <versionId>')
    .description('make a version the current one, as in a rollback')
    .action((name: string, versionId: string) =>
      withSession(skill, async (session) => {
        await session.box.skills.use(name, versionId);
        show(session, { name, versionId }, () => print(`The current version of ${name} is now ${versionId}.`));
      }),
    );

  skill
    .command('export <name> [versionId]')
    .description('write a version to a zip file')
    .option('-o, --output <file>', 'the file, instead of <name>.zip; "-" is stdout')
    .addOption(new Option('--layout <layout>', 'write a bundle that FastGPT imports').choices(['fastgpt']))
    .action((name: string, versionId: string | undefined, flags: ExportFlags) =>
      withSession(skill, (session) => exportZip(session, name, versionId, flags)),
    );

  addEditCommand(skill);

  skill
    .command('remove <name>')
    .description('delete a skill that no app binds, with all its versions')
    .action((name: string) =>
      withSession(skill, async (session) => {
        await session.box.skills.remove(name);
        show(session, { name, removed: true }, () => print(`Removed ${name}.`));
      }),
    );
}
