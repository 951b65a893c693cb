import type { Command } from 'commander';
import type { App, AppStatus } from '../../api/results/app.js';
import { examples } from '../flags.js';
import { duration, indent, time } from '../format.js';
import { print, tell } from '../print.js';
import { type Session, show, withSession } from '../session.js';
import { sayStep } from '../step-lines.js';
import { printTable } from '../table.js';
import { addSaveCommand } from './app-save.js';

const starts = { cold: 'starts cold', spare: 'takes a spare', snapshot: 'starts from the snapshot' };

function printField(label: string, value: string | undefined): void {
  if (value?.trim()) print(label.padEnd(16) + indent(value, ' '.repeat(16)).slice(16));
}

function assignments(values: Record<string, string | number>): string[] {
  return Object.entries(values).map(([name, value]) => `${name}=${value}`);
}

function printApp(app: App): void {
  print(app.id, 'bold');
  printField('Startup script', app.startupScript);
  printField('Skills', app.skills.join('\n'));
  printField('Env', assignments(app.env).join('\n'));
  printField('Secrets', app.secretNames.join(', '));
  printField('Network', typeof app.network === 'string' ? app.network : `only ${app.network.allow.join(', ')}`);
  printField('Limits', assignments(app.limits).join(' '));
  printField('Image', app.image);
  printField('Setup timeout', app.setupTimeoutSeconds === undefined ? undefined : `${app.setupTimeoutSeconds} s`);
  printField('Instructions', app.instructions);
}

function printStatus(status: AppStatus): void {
  const cost = status.expectedMs === undefined ? '' : `, in about ${duration(status.expectedMs)}`;
  printField('Spares', `${status.spares.ready} ready of ${status.spares.wanted}`);
  printField('Snapshot', status.snapshot);
  printField('A new chat', `${starts[status.start]}${cost}\n${status.reason}`);
  for (const step of status.failedSteps) sayStep(print, step, true);
}

async function list(session: Session): Promise<void> {
  const apps = await session.box.apps.list();
  await show(session, apps, () =>
    printTable(
      ['ID', 'SAVED', 'STARTUP SCRIPT', 'SKILLS'],
      apps.map((app) => [app.id, time(app.updatedAt), app.startupScript.trim() ? 'yes' : 'no', app.skills.join(', ')]),
      'No apps yet. Make one with "warmbox app save".',
    ),
  );
}

export function addCommands(program: Command): void {
  const app = program
    .command('app')
    .description('save and inspect apps: a startup script, skills and settings')
    .addHelpText(
      'after',
      examples('warmbox app save -f app.yaml', 'warmbox app show analyst', 'warmbox app warm analyst'),
    );
  addSaveCommand(app);

  app
    .command('list')
    .description('list apps')
    .action(() => withSession(app, list));

  app
    .command('show <id>')
    .description("show an app's settings, and what a new chat will cost and why")
    .action((id: string) =>
      withSession(app, async (session) => {
        const settings = await session.box.apps.get(id);
        const status = await session.box.apps.status(id);
        show(session, { ...settings, status }, () => {
          printApp(settings);
          printStatus(status);
        });
      }),
    );

  app
    .command('warm <id>')
    .description("set up an app's snapshot and spares now; exits 1 if a step fails")
    .action((id: string) =>
      withSession(app, async (session) => {
        if (!session.json) tell(`Warming ${id}…`, 'dim');
        const status = await session.box.apps.warm(id, { signal: session.signal });
        show(session, status, () => printStatus(status));
        if (!session.json && status.spares.wanted === 0 && status.snapshot === 'off') {
          tell('There was nothing to warm. Save the app with --spares 1 or --snapshot.');
        }
        if (status.failedSteps.length > 0) process.exitCode = 1;
      }),
    );

  app
    .command('remove <id>')
    .description('delete an app with all its chats and their files')
    .action((id: string) =>
      withSession(app, async (session) => {
        await session.box.apps.remove(id);
        show(session, { id, removed: true }, () => print(`Removed ${id} and its chats.`));
      }),
    );
}
