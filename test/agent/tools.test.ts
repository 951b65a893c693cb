import { beforeAll, describe, expect, test } from 'vitest';
import { callTool, modelTools } from '../../src/agent/tools/index.js';
import { openBox } from '../support/box.js';
import { skillFolder } from '../support/folders.js';

let chat;

const call = (name, input, target = chat) => callTool(`sandbox_${name}`, input, { chat: target });

async function ok(name, input) {
  const result = await call(name, input);
  expect(result.isError, result.output).toBe(false);
  return result.output;
}

async function refusal(name, input) {
  const result = await call(name, input);
  expect(result.isError, result.output).toBe(true);
  return result.output;
}

const sh = (command) => ok('shell', { command });
const entry = (path, oldContent, newContent) => ({ path, oldContent, newContent });

beforeAll(async () => {
  const box = await openBox();
  await box.skills.publish(skillFolder('notes', { 'guide.md': 'the linked needle\n' }));
  await box.apps.save({ id: 'app', skills: ['notes'], secrets: { TOKEN: 'hunter2-hunter2' } });
  chat = box.chat('app', 'tools');
  await chat.prepare();
});

describe('sandbox_shell', () => {
  test('gives both streams in order, and says how a command failed', async () => {
    expect(await sh('echo 1; echo 2 >&2; echo 3 # comment')).toBe('1\n2\n3\n');
    expect(await refusal('shell', { command: 'echo no; exit 3' })).toBe('no\n[Exit code 3]');
    expect(await refusal('shell', { command: 'echo "open' })).toContain('unexpected EOF');
    expect(await refusal('shell', { command: 'sleep 99', timeout: 1 })).toContain('[Exit code 124]');
  });

  test('keeps the end of long output, and the rest is where the note says', async () => {
    const output = await sh('seq 5000');
    expect(output.startsWith('3001\n')).toBe(true);
    const [path] = output.match(/\/tmp\/\S+\.log/);
    expect(await ok('read_file', { path, limit: 2 })).toContain('1\n2\n[');
  });

  test('takes null as a parameter left out, and names one that it does not know', async () => {
    expect(await ok('shell', { command: 'true', timeout: null })).toBe('[No output]');
    expect(await refusal('shell', { cmd: 'true' })).toMatch(/command.*cmd/);
  });
});

describe('sandbox_read_file', () => {
  test('following its notes reads a long file exactly', async () => {
    const text = Array.from({ length: 4500 }, (_, line) => `${line} ${'語'.repeat(line % 30)}\n`).join('');
    await ok('write_file', { path: 'long.txt', content: text });
    let read = '';
    for (let offset = 1; offset; ) {
      const [page, note] = (await ok('read_file', { path: 'long.txt', offset })).split('[');
      read += page;
      offset = Number(note?.match(/offset=(\d+)/)[1]);
    }
    expect(read).toBe(text);
  });

  test('reads no more of a huge file than it shows, and its note shows more of a cut line', async () => {
    await sh("{ head -c 51200 /dev/zero | tr '\\0' a; seq -s, 100000; } > huge; truncate -s 2G huge");
    const output = await ok('read_file', { path: 'huge' });
    await sh('truncate -s 1M huge');
    expect(output.length).toBeLessThan(52_000);
    expect(await sh(output.match(/sandbox_shell: (.*)\. Read on/)[1])).toMatch(/^1,2,3,/);
    await sh('rm huge');
  });

  test('names the cause for what it cannot read', async () => {
    await sh("mkfifo pipe; printf 'a\\0b' > bin; printf '\\xff\\xfea\\0' > wide; printf 'caf\\xe9\\n' > latin");
    expect(await refusal('read_file', { path: 'absent' })).toContain('/workspace/absent does not exist');
    expect(await refusal('read_file', { path: 'pipe' })).toContain('is not a file');
    expect(await refusal('read_file', { path: 'bin' })).toContain('binary');
    expect(await refusal('read_file', { path: 'wide' })).toContain('iconv -f UTF-16');
    expect(await refusal('read_file', { path: 'latin', offset: 9 })).toContain('fewer than 9 lines');
    expect(await ok('read_file', { path: 'latin' })).toMatch(/^caf\uFFFD\n.*not UTF-8/);
  });

  test('masks secrets', async () => {
    await sh('echo "key=$TOKEN" > ~/config');
    expect(await ok('read_file', { path: '~/config' })).toBe('key=***\n');
  });
});

describe('sandbox_edit_file', () => {
  test('keeps the BOM, CRLF, stray bytes, the mode and a link', async () => {
    await sh("printf '\\xef\\xbb\\xbfone\\r\\ntwo\\r\\n\\xe9\\r\\n' > real; chmod 750 real; ln -s real link");
    await ok('edit_file', { entries: [entry('link', 'one\ntwo', '1\n2\n3'), entry('real', '3', '4')] });
    expect(Buffer.from(await chat.files.read('real')).toString('latin1')).toBe('\xef\xbb\xbf1\r\n2\r\n4\r\n\xe9\r\n');
    expect(await sh('stat -c %a real; readlink link')).toBe('750\nreal\n');
  });

  test('no match or two is an error, and then no file changes', async () => {
    await sh('echo one > first; echo two two > second');
    const good = entry('first', 'one', '1');
    expect(await refusal('edit_file', { entries: [good, entry('second', 'six', '6')] })).toMatch(/Entry 2.*is not in/);
    expect(await refusal('edit_file', { entries: [good, entry('second', 'two', '2')] })).toContain('more than once');
    expect(await sh('cat first second')).toBe('one\ntwo two\n');
  });

  test('edits made at once all last', async () => {
    const words = Array.from({ length: 8 }, (_, index) => `word${index}`);
    await ok('write_file', { path: 'shared/list', content: words.join('\n') });
    await Promise.all(words.map((word) => ok('edit_file', { entries: [entry('shared/list', word, `${word}!`)] })));
    expect(await chat.files.readText('shared/list')).toBe(words.map((word) => `${word}!`).join('\n'));
  });

  test("another client's change in the middle of an edit lasts too", async () => {
    await ok('write_file', { path: 'race/list', content: 'mine\n' });
    let interruption;
    const write = async (...parameters) => {
      interruption ??= chat.exec('echo theirs >> race/list');
      await interruption;
      await chat.files.write(...parameters);
    };
    const files = { write, stream: (path) => chat.files.stream(path), remove: (path) => chat.files.remove(path) };
    const interrupted = { files, exec: (...parameters) => chat.exec(...parameters) };
    await call('edit_file', { entries: [entry('race/list', 'mine', 'edited')] }, interrupted);
    expect(await sh('cat race/list; ls -A race')).toBe('edited\ntheirs\nlist\n');
  });

  test('refuses a file that is too large to hold', async () => {
    await sh('truncate -s 2G large');
    expect(await refusal('edit_file', { entries: [entry('large', 'a', 'b')] })).toContain('16 MiB');
    await sh('rm large');
  });
});

describe('searching', () => {
  beforeAll(() =>
    sh(`mkdir -p t/src/deep t/node_modules/m t/empty && cd t
      printf 'alpha\\r\\nNeedle 12\\r\\nomega\\r\\n' > src/a.ts; echo 'needle a.b' > src/deep/b.py
      echo needle > node_modules/m/c.ts; printf 'needle\\0' > blob; printf 'caf\\xe9 needle\\n' > .latin; ln -s . loop`),
  );

  test('grep finds text in any encoding, and skips binaries and dependencies', async () => {
    expect(await ok('grep', { pattern: 'needle', path: 't' })).toBe(
      't/.latin:1:caf\uFFFD needle\nt/src/deep/b.py:1:needle a.b\n',
    );
    expect(await ok('grep', { pattern: 'needle', path: 't/node_modules' })).toBe('t/node_modules/m/c.ts:1:needle\n');
    expect(await ok('grep', { pattern: 'linked', path: 'skills' })).toBe('skills/notes/guide.md:1:the linked needle\n');
  });

  test('grep honours its options', async () => {
    expect(await ok('grep', { pattern: 'needle \\d+$', path: 't', glob: '*.ts', ignoreCase: true, context: 1 })).toBe(
      't/src/a.ts-1-alpha\nt/src/a.ts:2:Needle 12\nt/src/a.ts-3-omega\n',
    );
    expect(await ok('grep', { pattern: 'n.edle', path: 't', literal: true })).toBe('[No matches]');
    expect(await ok('grep', { pattern: 'a', path: 't/src/a.ts', limit: 1 })).toMatch(/^t\/src\/a.ts:1:alpha\n\[Cut/);
    expect(await refusal('grep', { pattern: '(', path: 't' })).toContain('set literal');
  });

  test('grep cuts a long line, and stops early in a flood of matches', async () => {
    await sh('mkdir flood; { seq -s, 100000; seq 1000000; } > flood/f');
    const output = await ok('grep', { pattern: '1', path: 'flood' });
    expect(output).toMatch(/^flood\/f:1:1,2,.{496} \[Line cut.*\n(.*\n){99}\[Cut after 100 lines/);
  });

  test.each([
    ['*.ts', 't/src/a.ts\n'],
    ['src/*.{py,ts}', 't/src/a.ts\n'],
    ['./src/**/[!c].??', 't/src/a.ts\nt/src/deep/b.py\n'],
    ['**/node_modules/**/*.ts', 't/node_modules/m/c.ts\n'],
    ['de*', 't/src/deep/\n'],
    ['a+ts', '[No matches]'],
  ])('find %s', async (pattern, expected) => {
    expect(await ok('find', { pattern, path: 't' })).toBe(expected);
  });

  test('ls marks folders, shows hidden files and says when it stops', async () => {
    expect(await ok('ls', { path: 't' })).toBe('.latin\nblob\nempty/\nloop/\nnode_modules/\nsrc/\n');
    expect(await ok('ls', { path: 't', limit: 1 })).toMatch(/^\.latin\n\[Cut after 1 /);
    expect(await ok('ls', { path: 't/empty' })).toBe('[The folder is empty]');
    expect(await refusal('ls', { path: 't/blob' })).toContain('is not a folder');
  });
});

test.each(['-n', `it's "$(touch ran)" \`touch ran\`; 語`, 'a[1] (b)+{c}^|*?\\'])('%s stays text', async (text) => {
  const path = `${text}/${text}`;
  await ok('write_file', { path, content: 'old' });
  await ok('edit_file', { entries: [entry(path, 'old', text)] });
  expect(await ok('read_file', { path })).toBe(text);
  expect(await ok('ls', { path: text })).toBe(`${text}\n`);
  expect(await ok('find', { path: text, pattern: '**/*' })).toBe(`${path}\n`);
  expect(await ok('grep', { path: text, pattern: text, literal: true })).toBe(`${path}:1:${text}\n`);
  expect(await refusal('read_file', { path: 'ran' })).toContain('does not exist');
});

test('the schemas hold no bound that llama.cpp cannot make a grammar of, yet the bounds apply', async () => {
  expect(JSON.stringify(modelTools.map((tool) => tool.parameters()))).not.toMatch(/maxLength|maxItems|\d{5}/);
  expect(await refusal('ls', { path: 'a'.repeat(5000) })).toContain('4096');
});
