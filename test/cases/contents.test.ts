import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { manifest, zipLink } from '../skills/fixtures.js';
import { skillFolder } from '../support/folders.js';
import { throughEachFront, useFront } from './fronts/index.js';
import { deployed, folderWithLinks, zipFile } from './packages.js';

const listFiles = `find . -type f ! -name SKILL.md -printf '%P %s\\n' | LC_ALL=C sort`;
const listing = (files) =>
  Object.entries(files)
    .map(([path, data]) => `${path} ${data.length}\n`)
    .sort()
    .join('');
const asZip = (name, files) => zipFile(Object.entries({ 'SKILL.md': manifest(name), ...files }));
const sources = [
  ['a folder', skillFolder],
  ['a zip', asZip],
];

const local = {
  '.env': 'KEY=private',
  '.git/HEAD': 'ref',
  '.venv/pyvenv.cfg': 'home',
  'lib/__pycache__/a.pyc': 'code',
  'node_modules/a/index.js': 'code',
};

throughEachFront((kind) => {
  const front = useFront(kind);

  test.each(sources)('%s keeps its empty files, dotfiles and build output', async (_name, pack) => {
    const files = {
      '.gitignore': 'dist/\n*.so\n',
      '.hidden/settings': 'x',
      'dist/app.js': 'x',
      empty: '',
      'lib/__init__.py': '',
      'lib/fast.so': '\x7fELF\0\r\n',
    };
    const published = await front.publish(pack('kept', files));
    expect(published.warnings).toEqual([]);
    expect((await deployed(front, published, listFiles)).stdout).toBe(listing(files));
  });

  test("a folder's secrets and installed packages are left out, and a warning lists them", async () => {
    const published = await front.publish(skillFolder('local', { ...local, 'lib/a.py': 'x' }));
    expect(published.warnings).toEqual([
      expect.stringMatching(/Left out \.env, \.git\/, \.venv\/, lib\/__pycache__\/, node_modules\/\..*\.warmboxignore/),
    ]);
    expect((await deployed(front, published, listFiles)).stdout).toBe('lib/a.py 1\n');
  });

  test('.warmboxignore has the last word on what is left out', async () => {
    const kept = {
      '.warmboxignore': '!.env\n!node_modules/\n*.log\n',
      '.env': 'KEY=mine',
      'node_modules/a/index.js': '',
    };
    const published = await front.publish(skillFolder('own', { ...local, ...kept, 'debug.log': 'x' }));
    expect(published.warnings).toEqual([expect.stringContaining('Left out .git/, .venv/, lib/__pycache__/.')]);
    expect((await deployed(front, published, listFiles)).stdout).toBe(listing(kept));
  });

  test('scripts run with their exec bit, by their #! where a zip has lost it, and with CRLF', async () => {
    const files = {
      'run.sh': '#!/bin/sh\necho one\n',
      'windows.sh': '#!/bin/bash\r\nif true; then\r\n  echo two\r\nfi\r\n',
      'sourced.sh': 'word=three\r\n',
      bare: 'echo four\n',
    };
    const command = './run.sh; ./windows.sh; . sourced.sh; echo $word; ./bare';
    const folder = skillFolder('scripts', files);
    for (const path of ['run.sh', 'bare']) chmodSync(join(folder, path), 0o755);
    expect(await deployed(front, await front.publish(folder), command)).toMatchObject({
      stdout: 'one\ntwo\nthree\nfour\n',
      exitCode: 0,
    });
    expect(await deployed(front, await front.publish(asZip('scripts', files)), command)).toMatchObject({
      stdout: 'one\ntwo\nthree\n',
      exitCode: 126,
    });
  });

  test('links inside a package work, from a folder and from a zip', async () => {
    const files = { 'docs/page': 'linked\n', 'bin/keep': '' };
    const links = { 'bin/alias': '../docs/page', pages: 'docs' };
    const zipped = Object.entries(links).map(([path, target]) => zipLink(path, target));
    const published = await front.publish(
      zipFile([['SKILL.md', manifest('linked')], ...Object.entries(files), ...zipped]),
    );
    const { stdout } = await deployed(front, published, 'cat bin/alias pages/page; readlink pages');
    expect(stdout).toBe('linked\nlinked\ndocs\n');
    expect(await front.publish(folderWithLinks('linked', files, links))).toEqual({ ...published, created: false });
  });

  test.each([
    ['scripts/entrypoint.sh', 'bash scripts/entrypoint.sh'],
    ['Entrypoint.sh', 'bash Entrypoint.sh'],
    ['install.sh', 'bash install.sh'],
    ['requirements.txt', 'pip install -r requirements.txt'],
  ])('%s with no root entrypoint is published with the line to write, and nothing runs', async (path, line) => {
    const published = await front.publish(skillFolder('idle', { [path]: '# Nothing yet\n' }));
    expect(published.warnings).toEqual([
      expect.stringMatching(`^Nothing will run ${path}.*entrypoint\\.sh.*: ${line}$`),
    ]);
    expect(await deployed(front, published, `ls ${path}`)).toMatchObject({ steps: [], stdout: `${path}\n` });
  });

  test('what a skill saved in $SKILL_DATA_DIR is there for its next version', async () => {
    const entrypoint = (word) => `echo ${word} >> "$SKILL_DATA_DIR/log"; cat "$SKILL_DATA_DIR/log"`;
    const chat = await front.chatWith({ entrypoints: { keeper: entrypoint('one') } });
    await chat.output('echo between >> .skill-data/keeper/log');
    await front.publish(skillFolder('keeper', { 'entrypoint.sh': entrypoint('two') }));
    expect((await chat.run()).steps).toMatchObject([
      { status: 'ran', reason: 'new version', log: 'one\nbetween\ntwo\n' },
    ]);
  });
});
