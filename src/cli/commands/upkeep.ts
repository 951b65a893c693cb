import { resolve } from 'node:path';
import type { Command } from 'commander';
import { count, indent } from '../format.js';
import { print, type Style, tell } from '../print.js';
import { localOptions, show, wantsJson, withSession } from '../session.js';

const looks: Record<'ok' | 'warn' | 'fail', [mark: string, style?: Style]> = {
  ok: ['✓'],
  warn: ['!', 'yellow'],
  fail: ['✗', 'red'],
};

async function examine({ fix = false }: { fix?: boolean }, command: Command): Promise<void> {
  const { doctor } = await import('../../warmbox/doctor.js');
  const findings = await doctor({ ...localOptions(command), fix, say: (line) => tell(line) });
  const ok = findings.every(({ status }) => status !== 'fail');
  show({ json: wantsJson(command) }, { ok, findings }, () => {
    for (const { name, status, detail, cure } of findings) {
      const [mark, style] = looks[status];
      print(`${mark} ${name}: ${detail}`, style);
      if (cure && status !== 'ok') print(indent(cure, '    '));
    }
    print(ok ? 'Sandboxes can run here.' : 'Sandboxes cannot run here yet.', ok ? 'green' : 'red');
  });
  if (!ok) process.exitCode = 1;
}

export function addCommands(program: Command): void {
  program
    .command('doctor')
    .description('check that this machine can run sandboxes; exits 1 if not')
    .option('--fix', 'install what is missing, saying what')
    .action(examine);

  program
    .command('gc')
    .description('reclaim idle chats, and delete what nothing needs')
    .action((_flags: unknown, command: Command) =>
      withSession(command, async (session) => {
        const report = await session.box.gc();
        show(session, report, () => {
          const sandboxes = count(report.sandboxes, 'sandbox', 'sandboxes');
          print(
            `Removed ${sandboxes}, ${count(report.snapshots, 'snapshot')} and ${count(report.versions, 'version')}.`,
          );
          print(`Reclaimed ${count(report.reclaimed, 'idle chat')}.`);
        });
      }),
    );

  program
    .command('backup <file>')
    .description('write skills, apps, keys and messages to a file; safe while serving')
    .action(async (file: string, _flags: unknown, command: Command) => {
      const { backup } = await import('../../warmbox/backup.js');
      await backup(localOptions(command), file);
      show({ json: wantsJson(command) }, { file: resolve(file) }, () => print(`Wrote ${file}`));
    });

  program
    .command('restore <file>')
    .description('fill an empty data folder from a backup')
    .action(async (file: string, _flags: unknown, command: Command) => {
      const { restore } = await import('../../warmbox/backup.js');
      await restore(localOptions(command), file);
      show({ json: wantsJson(command) }, { file: resolve(file) }, () => print(`Restored ${file}`));
    });
}
