import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import pg from 'pg';
import { lastToStop, tempFolder } from './folders.js';

/** A real PostgreSQL on a socket of its own, stopped after the test file. Returns a maker of empty databases' URLs. */
export async function startPostgres() {
  const bin = execFileSync('sh', ['-c', 'ls -dv /usr/lib/postgresql/*/bin | tail -1']).toString().trim();
  if (!bin) throw new Error('PostgreSQL is not installed. Run: scripts/install-system-packages postgresql');
  const folder = tempFolder();
  // It refuses to run as root.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, stdio: 'ignore' };
  const data = join(folder, 'data');
  execFileSync(
    join(bin, 'initdb'),
    ['-D', data, '-U', 'warmbox', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'],
    options,
  );
  const server = spawn(join(bin, 'postgres'), ['-D', data, '-k', folder, '-h', '', '-F', '-N', '300'], options);
  lastToStop.push(() => server.kill('SIGQUIT') && once(server, 'exit'));
  const urlOf = (name) => `postgres://warmbox@localhost/${name}?host=${folder}`;

  let count = 0;
  return async () => {
    const name = `test${++count}`;
    for (let attempt = 0; ; attempt++) {
      const client = new pg.Client(urlOf('postgres'));
      const failure = await client.connect().then(
        () => undefined,
        (error) => error,
      );
      if (!failure) {
        await client.query(`create database ${name}`).finally(() => client.end());
        return urlOf(name);
      }
      if (attempt === 300) throw failure;
      await delay(100);
    }
  };
}
