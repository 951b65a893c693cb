import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { skillFolder, writeTree } from '../support/folders.js';
import { startServer } from './start-server.js';

const VERSION = '4.32.5';
const run = promisify(execFile);
const venv = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'warmbox-tests', `schemathesis-${VERSION}`);

beforeAll(async () => {
  if (existsSync(join(venv, 'installed'))) return;
  await run('python3', ['-m', 'venv', '--clear', venv]);
  await run(join(venv, 'bin/pip'), ['install', '--quiet', `schemathesis==${VERSION}`]);
  writeFileSync(join(venv, 'installed'), '');
}, 300_000);

// Mostly things that exist, or nearly every request would end at NOT_FOUND. Removals get made-up names.
const config = (process) => `
[[operations]]
include-path-regex = '/chats/|/draft|/versions|/diff|/export|/current|/status|/warm'
parameters = { "path.app" = "app", "path.chat" = "chat", "path.skill" = "report", "path.process" = "${process}" }
`;

test('schemathesis finds no 5xx and no reply off its schema', { timeout: 400_000 }, async () => {
  const { url, key, box } = await startServer();
  await box.skills.publish(skillFolder('report', { 'entrypoint.sh': 'true' }));
  await box.apps.save({ id: 'app', skills: ['report'], network: 'none', limits: { commandSeconds: 2 } });
  const processId = await box.chat('app', 'chat').spawn('true');
  const checks = 'not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance';
  const flags = `--seed 4 --max-examples 8 --phases coverage,fuzzing --checks ${checks} --generation-database none --no-color`;
  const { stdout, code } = await run(
    join(venv, 'bin/schemathesis'),
    [
      'run',
      `${url}/openapi.json`,
      '-H',
      `Authorization: Bearer ${key}`,
      '--suppress-health-check=all',
      ...flags.split(' '),
    ],
    { cwd: writeTree({ 'schemathesis.toml': config(processId) }), maxBuffer: 2 ** 26 },
  ).catch((error) => error);
  expect(code, stdout).toBeUndefined();
  const [, selected, total] = /Selected: (\d+)\/(\d+)/.exec(stdout);
  expect(stdout).toContain(`Tested: ${total}`);
  expect(Number(selected)).toBeGreaterThan(50);
});
