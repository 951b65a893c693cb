import { execSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import { hostMirrors } from '../../../src/network/mirrors.js';
import { users } from '../../support/ordinary-user.js';
import { startOwner } from './owner.js';

const SLOW = 600_000;
const hostState = () => execSync('stat -c "%n %i %Y" /usr/bin/jq /usr/bin/ff* /usr/local/lib/* 2>&1; true').toString();

const ADDON = `
#include <node_api.h>
NAPI_MODULE_INIT() { napi_value answer; napi_create_int32(env, 42, &answer); return answer; }`;

describe.concurrent.each(users)('installs as %s', (_, makeUser) => {
  let owner;

  beforeAll(() => {
    // The ordinary user has none of the settings in this user's home.
    owner = startOwner(makeUser(), { env: { TEST_MIRRORS: JSON.stringify(hostMirrors()) } });
  });

  async function sandbox(id) {
    await owner.start(id, { network: 'public' });
    return (command) => owner.output(id, `set -e; ${command}`);
  }

  test('pip, venv and multiprocessing', { timeout: SLOW }, async () => {
    const run = await sandbox('python');
    await run('pip install pandas');
    expect(await run('python -c "import pandas; print(pandas.Series([1, 2]).sum())"')).toBe('3');
    await run('python -m venv .venv; .venv/bin/pip install six');
    expect(await run('.venv/bin/python -c "import six; print(six.__file__)"')).toContain('/workspace/.venv/');
    expect(await run('python -c "import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2]))"')).toBe('[1, 2]');
  });

  test('npm install -g, and a native module', { timeout: SLOW }, async () => {
    const run = await sandbox('node');
    await run('npm install -g typescript');
    expect(await run('command -v tsc; tsc --version')).toMatch(/^\/opt\/npm\/bin\/tsc\nVersion \d/);
    await run(`echo '${ADDON}' >addon.c; echo '{"name":"addon","version":"1.0.0"}' >package.json
      echo '{"targets":[{"target_name":"addon","sources":["addon.c"]}]}' >binding.gyp; npm install`);
    expect(await run(`node -p 'require("./build/Release/addon.node")'`)).toBe('42');
  });

  test("apt installs ffmpeg and replaces a package of the host's, which stays unchanged", {
    timeout: SLOW,
  }, async () => {
    const run = await sandbox('apt');
    const before = hostState();
    await run('if command -v ffmpeg; then sudo dpkg --purge --force-depends ffmpeg; fi; ! command -v ffmpeg');
    await run('sudo apt-get update && sudo apt-get install -y ffmpeg');
    await run('ffmpeg -f lavfi -i sine=duration=0.1 tone.mp3; test -s tone.mp3');
    await run('sudo apt-get install -y --reinstall jq');
    expect(await run('stat -c %u /usr/bin/jq; jq -n 1+1; dpkg --audit')).toBe('0\n2');
    expect(hostState()).toBe(before);
  });

  test('Chromium prints a page to PDF', { timeout: SLOW }, async () => {
    const run = await sandbox('browser');
    await run('command -v chromium || { sudo apt-get update && sudo apt-get install -y chromium; }');
    await run(`echo '<h1>Hello</h1>' >page.html
      chromium --headless --no-sandbox --disable-gpu --disable-background-networking --print-to-pdf=page.pdf page.html`);
    expect(await run('head -c 5 page.pdf')).toBe('%PDF-');
  });
});
