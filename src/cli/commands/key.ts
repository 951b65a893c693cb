import type { Command } from 'commander';
import type { KeyInput } from '../../api/inputs.js';
import { examples } from '../flags.js';
import { time } from '../format.js';
import { print, tell } from '../print.js';
import { show, withSession } from '../session.js';
import { printTable } from '../table.js';

export function addCommands(program: Command): void {
  const key = program
    .command('key')
    .description("create, list and revoke the server's API keys")
    .addHelpText(
      'after',
      examples('export WARMBOX_API_KEY=$(warmbox key create)', 'warmbox key create --app analyst --name website'),
    );

  key
    .command('create')
    .description('make a key and print it, this once')
    .option('--name <text>', 'what it is for')
    .option('-a, --app <id>', "limit it to this app's chats; without it, it may do everything")
    .action((input: KeyInput) =>
      withSession(key, async (session) => {
        const made = await session.box.keys.create(input);
        show(session, made, () => {
          print(made.key);
          tell(`Its id is ${made.id}. Keep the key now: it cannot be shown again.`, 'dim');
        });
      }),
    );

  key
    .command('list')
    .description('list keys, without their values')
    .action(() =>
      withSession(key, async (session) => {
        const keys = await session.box.keys.list();
        const rows = keys.map(({ id, app, createdAt, revokedAt, name }) => [
          id,
          app === undefined ? 'admin' : `app ${app}`,
          time(createdAt),
          revokedAt === undefined ? 'live' : 'revoked',
          name,
        ]);
        await show(session, keys, () =>
          printTable(['ID', 'SCOPE', 'CREATED', 'STATUS', 'NAME'], rows, 'No keys yet. Run "warmbox key create".'),
        );
      }),
    );

  key
    .command('revoke <id>')
    .description('stop a key from working')
    .action((id: string) =>
      withSession(key, async (session) => {
        await session.box.keys.revoke(id);
        show(session, { id, revoked: true }, () => print(`Revoked ${id}.`));
      }),
    );
}
