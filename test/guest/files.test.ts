import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { PACK_END, packHeader } from '../../src/wire/pack.js';
import { STATE_FILE } from '../../src/wire/protocol.js';
import { bytes, driver, packOf, startGuest } from './sandbox.js';

const { guest, exec, sh, collect } = await startGuest();
const write = (path, input, keepExisting = false) => guest.call('writeFile', { path, keepExisting }, { input });
const deploy = (path, pack, to = guest) => to.call('deploy', { path }, { input: bytes(pack) });

async function list(path, options = {}) {
  const { stdout } = await collect('listFiles', { path, recursive: true, ...options });
  return stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
}

test('a file goes in and comes out the same', async () => {
  const data = randomBytes(5_000_001);
  await write('/workspace/a/b/big', bytes(data));
  expect((await collect('readFile', { path: '/workspace/a/b/big' })).data.equals(data)).toBe(true);
  const limited = collect('readFile', { path: '/workspace/a/b/big', maxBytes: 10 });
  await expect(limited).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  expect((await collect('readFile', { path: '/proc/self/status' })).stdout).toContain('Pid:');
});

test('a write keeps the mode, follows a link, and is whole or not at all', async () => {
  await exec('mkdir w; echo old >w/run; chmod 750 w/run; ln -s run w/link');
  await write('/workspace/w/link', bytes('new'));
  async function* broken() {
    yield Buffer.from('half');
    throw new Error('source failed');
  }
  await expect(write('/workspace/w/run', broken())).rejects.toThrow('source failed');
  expect(await sh('ls -A w; stat -c %a w/run; cat w/run')).toBe('link\nrun\n750\nnew');
});

test('keepExisting finds a free name', async () => {
  const written = await Promise.all([1, 2, 3].map(() => write('/workspace/k/data.tar.gz', bytes('x'), true)));
  expect(written.map(({ path }) => path.slice(13)).sort()).toEqual(['data-2.tar.gz', 'data-3.tar.gz', 'data.tar.gz']);
});

test('FIFOs, devices, folders and missing files are clear errors', async () => {
  await exec('mkfifo fifo; ln -s loop loop');
  for (const path of ['/workspace/fifo', '/dev/zero', '/workspace', '/workspace/loop', '/workspace/fifo/x']) {
    await expect(collect('readFile', { path })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
    await expect(write(path, bytes('x'))).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  }
  await expect(list('/workspace/fifo')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  await expect(guest.call('removeFile', { path: '/workspace/none' })).rejects.toThrow('/workspace/none does not exist');
});

test('listing and removing follow no link, and cope with locked folders and odd names', async () => {
  await exec("mkdir -p l/b kept; touch kept/f l/b/c; ln -s ../kept l/a; echo hi >l/$'\\xff'; touch -d @1 l/b");
  const listed = await list('/workspace/l');
  expect(listed.map(({ path }) => path)).toEqual(['a', 'b', 'b/c', '\udcff']);
  expect((await collect('readFile', { path: '/workspace/l/\udcff' })).stdout).toBe('hi\n');
  expect((await list('/workspace/l', { modifiedSince: 5000 })).map(({ path }) => path)).not.toContain('b');
  await exec('chmod 0 l/b');
  await guest.call('removeFile', { path: '/workspace/l' });
  expect(await sh('ls l kept')).toBe('kept:\nf\n');
});

test.each([
  'mkdir -p $F/x',
  'mkfifo $F',
  'ln -s /dev/zero $F',
  'truncate -s 9M $F',
  'rm -r ~/.fastgpt; touch ~/.fastgpt',
])('state.json after `%s` reads as none and is rewritten', async (command) => {
  await guest.call('writeState', { text: 'old' });
  await exec(`rm $F; ${command}`, { env: { F: STATE_FILE } });
  expect((await guest.call('inspect', null)).state).toBeNull();
  await guest.call('writeState', { text: 'new' });
  expect((await guest.call('inspect', null)).state).toBe('new');
});

test('a deploy is whole or not at all, and never writes through a link', async () => {
  const path = '/workspace/projects/v1';
  await deploy(path, packOf({ 'a/run': 'one' }));
  await expect(deploy(path, packOf({ 'a/run': 'two' }).subarray(0, -2))).rejects.toThrow('cut short');
  const link = packHeader({ path: 'out', type: 'link', mode: 0, size: 0, target: '/tmp' });
  await expect(deploy(path, Buffer.concat([link, packOf({ 'out/escaped': 'x' })]))).rejects.toThrow();
  expect(await sh('ls -A projects /tmp/escaped; cat projects/v1/a/run')).toBe('projects:\nv1\none');
  await deploy(path, PACK_END);
  expect(await sh('ls projects/v1; cat projects/.replaced/v1/a/run')).toBe('one');
  expect((await guest.call('inspect', null)).projects).toEqual(['v1']);
});

test("a snapshot's folder can be replaced", async () => {
  const first = await startGuest();
  await deploy('/workspace/projects/v', packOf({ old: 'old' }), first.guest);
  await driver.snapshot(first.id, 'files');
  const second = await startGuest({ snapshot: 'files' });
  await deploy('/workspace/projects/v', packOf({ new: 'new' }), second.guest);
  expect(await second.sh('ls projects/v; cat projects/.replaced/v/old')).toBe('new\nold');
});

test('what a killed deploy and write left is gone after the next start', async () => {
  const first = await startGuest();
  await first.guest.open('deploy', { path: '/workspace/projects/v' }).write(packOf({ a: 'a' }).subarray(0, -4));
  await first.guest.open('writeFile', { path: '/workspace/f', keepExisting: false }).write(Buffer.from('half'));
  expect(await first.sh('find . -type f | wc -l')).toBe('2\n');
  await first.exec('kill -9 $PPID').catch(() => {});
  const second = await startGuest({ id: first.id, create: false });
  expect(await second.sh('find . -type f -o -name ".w*"')).toBe('');
});

test("links are made and removed, and a chat's own are left alone", async () => {
  await guest.call('link', { links: { a: '/workspace/projects/1', b: '/workspace/projects/2' } });
  await exec('mkdir skills/mine; ln -s /tmp skills/own');
  const links = { a: '/workspace/projects/3', mine: '/workspace/projects/4' };
  expect(await guest.call('link', { links })).toEqual({ blocked: ['mine'] });
  expect(await sh('ls skills; readlink skills/a')).toBe('a\nmine\nown\n/workspace/projects/3\n');
});

test('an archive holds what changed since the mark, and goes back in two parts', async () => {
  const old = await startGuest();
  await old.step('mkdir -p .skill-data/s dir; echo data >.skill-data/s/db; echo setup | tee setup dir/moved');
  const { time } = await old.guest.call('mark', null);
  await old.guest.call('writeState', { text: '{}' });
  await old.exec(`mkdir -p ~/.cache ro; touch ~/.cache/c ~/note $'\\xfe' ro/f; ln -s note ~/link; mkfifo fifo
    echo secret >locked; chmod 0 locked; chmod 500 ro; touch -d @1000 dated; mv dir renamed; sleep 555 &`);
  const { data } = await old.collect('archive', { since: time });
  expect(await old.sh('pgrep -x sleep')).toBe('');

  const fresh = await startGuest();
  await fresh.guest.call('restore', { part: 'skill-data' }, { input: bytes(data) });
  expect(await fresh.sh('find . -type f')).toBe('./.skill-data/s/db\n');
  await fresh.exec('mkdir -p dated/in-the-way');
  await fresh.guest.call('restore', { part: 'rest' }, { input: bytes(data) });
  const found = await fresh.sh('LC_ALL=C ls -b . renamed ro; stat -c %a locked ro; stat -c %Y dated; readlink ~/link');
  expect(found).toBe('.:\ndated\nlocked\nrenamed\nro\n\\376\n\nrenamed:\nmoved\n\nro:\nf\n0\n500\n1000\nnote\n');
  expect(await fresh.sh('ls -d ~/note ~/.cache/c ~/.fastgpt/*')).toBe('/root/note\n');
});

test("a second archive still leaves setup's files to setup", async () => {
  let pack = PACK_END;
  for (const round of [1, 2, 3]) {
    const chat = await startGuest();
    await chat.step(`mkdir made; echo from-setup-${round} | tee top made/inner`);
    const { time } = await chat.guest.call('mark', null);
    await chat.guest.call('restore', { part: 'rest' }, { input: bytes(pack) });
    if (round === 1) await chat.exec('echo from-chat | tee own >made/own');
    expect(await chat.sh('cat top made/inner own made/own')).toBe(
      `from-setup-${round}\n`.repeat(2) + 'from-chat\n'.repeat(2),
    );
    pack = (await chat.collect('archive', { since: time })).data;
  }
});

test('a listing past the limit is refused before most of it is described, unless it asks for changes only', async () => {
  const own = await startGuest();
  // Links, in memory, since so many files would take long to make.
  const make =
    'import os\nfor d in range(201):\n os.mkdir(f"{d}"); open(f"{d}/0", "w")\n for n in range(1, 1000): os.link(f"{d}/0", f"{d}/{n}")';
  expect((await own.exec(`python3 -c '${make}'`, { cwd: '/dev/shm' })).exitCode).toBe(0);
  const params = { path: '/dev/shm', recursive: true };
  let bytes = 0;
  const onData = (data) => {
    bytes += data.length;
  };
  await expect(own.collect('listFiles', params, { onData })).rejects.toThrow('more than 200000 entries');
  expect(bytes).toBeLessThan(2_000_000);
  expect((await own.collect('listFiles', { ...params, modifiedSince: Date.now() + 60_000 })).stdout).toBe('');
});
