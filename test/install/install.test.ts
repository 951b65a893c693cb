import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { cleanEnv, start } from '../cli/run-cli.js';
import { skillFolder, tempFolder, writeTree } from '../support/folders.js';

// `npm test` tells its children where the checkout is, and these must not know.
const env = Object.fromEntries(
  Object.entries(cleanEnv()).filter(([name]) => !/^npm_(config_local_prefix|package_)/.test(name)),
);
const quickly = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };

async function run(cwd, program, args, more = {}) {
  const { code, stdout, stderr } = await start(program, args, { cwd, env: { ...env, ...quickly, ...more } }).ended;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** The sources alone: packing builds, and other tests are using the checkout's dist/. */
function copyOfCheckout() {
  const copy = tempFolder();
  const files = execFileSync('git', ['ls-files', '-zco', '--exclude-standard'], { encoding: 'utf8' }).split('\0');
  for (const file of files.filter((each) => existsSync(each))) cpSync(file, join(copy, file));
  return copy;
}

async function tarball() {
  const copy = copyOfCheckout();
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));
  const destination = tempFolder();
  await run(copy, 'npm', ['pack', '--pack-destination', destination]);
  return join(destination, readdirSync(destination)[0]);
}

async function gitUrl() {
  const copy = copyOfCheckout();
  const commit = 'git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Copy';
  await run(copy, 'sh', ['-c', `git init -q && git add . && ${commit}`]);
  return `git+file://${copy}`;
}

test.each([
  ['a tarball', tarball],
  ['a git URL', gitUrl],
])('installed from %s, the command line and the library work', { timeout: 400_000 }, async (_name, source) => {
  const project = writeTree({ 'package.json': '{ "private": true }' });
  await run(project, 'npm', ['install', await source()]);
  const installed = join(project, 'node_modules/warmbox');
  const data = { WARMBOX_DATA_DIR: tempFolder() };

  const skill = skillFolder('greet', { 'entrypoint.sh': 'echo hello > greeting' });
  const args = ['run', '--skill', skill, '--', 'cat skills/greet/greeting'];
  expect(await run(project, 'node_modules/.bin/warmbox', args, data)).toBe('hello\n');

  cpSync(join(installed, 'examples'), project, { recursive: true });
  const walk = await run(project, process.execPath, ['library.mjs'], data);
  expect(walk).toMatch(
    /^cold[\s\S]*csv-report: ran[\s\S]*Oslo.*20[\s\S]*warm[\s\S]*csv-report: skipped[\s\S]*Pune.*14/,
  );

  await run(project, process.execPath, ['--input-type=module', '-e', "import 'warmbox/ai'; import 'warmbox/client'"]);
  for (const file of ['web/index.html', 'types/index.d.ts'])
    expect(existsSync(join(installed, 'dist', file))).toBe(true);
});
