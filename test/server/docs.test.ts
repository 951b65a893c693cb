import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { errorCodes } from '../../src/api/errors.js';
import { packageFile } from '../../src/package-files.js';
import { statusOfCode } from '../../src/server/replies.js';
import { tempFolder } from '../support/folders.js';
import { startServer } from './start-server.js';

const page = readFileSync(packageFile('docs/server.md'), 'utf8');
const blocks = (language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);
const { url, key } = await startServer();
const env = { ...process.env, WARMBOX_URL: url, WARMBOX_API_KEY: key };
const run = promisify(execFile);

test('the curl examples print what their comments say', async () => {
  const script = blocks('sh')
    .filter((code) => /\b(curl|api) /.test(code))
    .join('');
  const { stdout } = await run('bash', ['-euo', 'pipefail', '-c', script], { env, cwd: tempFolder() });
  const promised = [...script.matchAll(/^# → (.*)$/gm)].map(([, line]) => line);
  expect(promised.length).toBeGreaterThan(5);
  expect(stdout.split('\n')).toEqual(expect.arrayContaining(promised));
});

test('the client example runs', async () => {
  const { stdout } = await run(process.execPath, ['--input-type=module', '-e', blocks('js')[0]], {
    env,
    cwd: packageFile(),
  });
  expect(stdout).toBe('hello\n');
});

test.each(errorCodes)('%s is listed under its status', (code) => {
  expect(page).toMatch(new RegExp(`^\\| ${statusOfCode[code]} \\|.*\`${code}\``, 'm'));
});
