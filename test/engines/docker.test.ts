import { execFileSync, spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { limitsSchema } from '../../src/api/inputs.js';
import { createEgress } from '../../src/network/egress.js';
import { greet } from '../../src/sandbox/drivers/container/greet.js';
import { guestCommand } from '../../src/sandbox/drivers/container/runtime.js';
import { connectEngine, contextHost } from '../../src/sandbox/drivers/docker/engine.js';
import { imageSources } from '../../src/sandbox/drivers/docker/images.js';
import { diagnose, openDriver } from '../../src/sandbox/drivers/docker/index.js';
import { connectGuest } from '../../src/sandbox/guest.js';
import { joinStreams } from '../../src/wire/join-streams.js';
import { openBox } from '../support/box.js';
import { tempFolder, writeTree } from '../support/folders.js';

const runtime = process.env.WARMBOX_DOCKER_RUNTIME;
const newId = () => randomBytes(6).toString('hex');
const installation = newId();
const options = { dataDir: tempFolder(), installation, docker: { runtime } };
const driver = await openDriver(options);
const engine = connectEngine(undefined);
const containerOf = (id) => engine.getContainer(`warmbox-${installation}-${id}`);
const docker = (args, input) => execFileSync('docker', args, { input, encoding: 'utf8', stdio: 'pipe' });
const images = [];

afterAll(async () => {
  await Promise.all((await driver.list()).sandboxes.map(driver.remove));
  await Promise.all(images.map((name) => engine.getImage(name).remove({ force: true })));
});

async function connect(stream, lease = 1) {
  const guest = await connectGuest(stream, { lease, egress: createEgress('none', {}) });
  await guest.call('configure', { env: guest.hello.env, egress: { ports: [], addresses: [] } });
  async function run(command) {
    let output = '';
    const params = { command, cwd: '/workspace', env: {}, stdin: false, timeoutMs: 60_000 };
    const { exitCode } = await guest.call('exec', params, { onData: (data) => (output += data) });
    return exitCode === 0 ? output.trim() : `exit ${exitCode}: ${output.trim()}`;
  }
  return { guest, run };
}

async function start({ limits = {}, ...settings } = {}, on = driver) {
  const spec = { id: newId(), create: !settings.id, lease: 1, background: false, ...settings };
  const running = await on.start({ ...spec, limits: limitsSchema.parse(limits) });
  return { id: spec.id, ...running, ...(await connect(running.stream)) };
}

function imageWith(lines) {
  const name = `warmbox-test:${newId()}`;
  const context = writeTree({ Dockerfile: `FROM ${imageSources({}).sandbox.name}\n${lines}\n` });
  docker(['build', '--quiet', '--tag', name, context]);
  images.push(name);
  return name;
}

test('a container has no network, no host folder, no log and a read-only guest', async () => {
  const box = await start();
  const { HostConfig, Mounts } = await containerOf(box.id).inspect();
  expect(HostConfig).toMatchObject({ NetworkMode: 'none', Runtime: runtime, LogConfig: { Type: 'none' } });
  expect(Mounts).toMatchObject([{ Type: 'volume', Destination: '/.warmbox', RW: false }]);
  expect(await box.run('touch /.warmbox/x')).toMatch(/Read-only|Permission denied/);
  expect((await box.run('dmesg')).includes('gVisor')).toBe(runtime === 'runsc');
  expect(await box.run('sudo python -c "print(6 * 7)"')).toBe('42');
  await box.stop();
});

test('the driver suite really runs on the runtime that it names', async () => {
  const box = await openBox();
  await box.apps.save({ id: 'app' });
  const { stdout } = await box.chat('app', 'chat').exec('ls /.dockerenv; dmesg');
  expect([stdout.includes('/.dockerenv'), stdout.includes('gVisor')]).toEqual([true, runtime === 'runsc']);
});

test('an image needs no Node, and keeps its variables whatever its user and entrypoint', async () => {
  const image = imageWith(
    'RUN rm /usr/local/bin/node /usr/lib/*/libstdc++*\nENV PATH=/opt/bin:$PATH MODE=fast\nUSER nobody\nENTRYPOINT ["false"]\nCMD ["x"]',
  );
  const box = await start({ image });
  expect(await box.run('command -v node; echo $MODE $(id -u) $HOME $PATH')).toMatch(
    /^fast 0 \/root \/root\/.local\/bin:\/opt\/bin:/,
  );
  await box.stop();
});

test('new limits apply at the next wake and keep every file, in volumes too', async () => {
  const first = await start({ image: imageWith('VOLUME /data') });
  await first.run('echo 1 > a; echo 2 > /usr/b; echo 3 > /data/c; echo 4 > /tmp/d');
  await first.stop();
  const second = await start({ id: first.id, limits: { memoryMb: 300 } });
  expect(await second.run('cat a /usr/b /data/c /tmp/d')).toBe('1\n2\n3\n4');
  const { HostConfig, Mounts } = await containerOf(first.id).inspect();
  expect(HostConfig.Memory).toBe(300 * 2 ** 20);
  await second.stop();
  await expect(driver.snapshot(first.id, newId())).rejects.toThrow(/volume \/data/);
  await driver.remove(first.id);
  const volume = Mounts.find(({ Destination }) => Destination === '/data').Name;
  await expect(engine.getVolume(volume).inspect()).rejects.toMatchObject({ statusCode: 404 });
});

test('an owner that died while remaking a container loses nothing', async () => {
  const first = await start();
  await first.run('echo kept > a');
  await first.stop();
  await containerOf(first.id).rename({ name: `warmbox-${installation}-${first.id}-next` });
  const second = await start({ id: first.id });
  expect(await second.run('cat a')).toBe('kept');
  await second.stop();
});

test('a snapshot is an image, and its copies are private and outlive it', async () => {
  const [source, snapshot] = [await start(), newId()];
  await source.run('echo shared > /usr/a');
  await source.stop();
  await driver.snapshot(source.id, snapshot);
  const [one, two] = await Promise.all([start({ snapshot }), start({ snapshot })]);
  await one.run('echo mine >> /usr/a');
  expect(await two.run('cat /usr/a')).toBe('shared');
  expect(await driver.list()).toMatchObject({
    snapshots: [snapshot],
    sandboxes: expect.not.arrayContaining([source.id]),
  });
  await driver.removeSnapshot(snapshot);
  await Promise.all([one.stop(), two.stop(), driver.sweep()]);
  expect((await driver.list()).snapshots).toEqual([]);
  const woken = await start({ id: one.id, snapshot });
  expect(await woken.run('cat /usr/a')).toBe('shared\nmine');
  await woken.stop();
  await expect(start({ snapshot })).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test("a container ends with its owner's connection", async () => {
  const box = await start();
  await box.run('setsid sleep 999 >/dev/null 2>&1 &');
  box.stream.destroy();
  await containerOf(box.id).wait();
  expect((await containerOf(box.id).inspect()).State.Running).toBe(false);
});

test('a new owner ends the old run, and the old owner cannot stop the new one', async () => {
  const old = await start();
  const next = await start({ id: old.id, lease: 2 });
  expect(await old.guest.closed).toMatchObject({ code: 'SANDBOX_UNAVAILABLE' });
  await old.stop();
  expect(await next.run('echo alive')).toBe('alive');
  await Promise.all([driver.remove(old.id), driver.remove(old.id)]);
  await next.stop();
  await expect(start({ id: old.id })).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('a stopped guest does not keep its container from sleeping', async () => {
  const box = await start();
  await box.run(`(sleep 0.2; pkill -STOP -f '^/.warmbox/guest') >/dev/null 2>&1 &`);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await box.stop();
  expect((await containerOf(box.id).inspect()).State.Running).toBe(false);
});

test('a spare gets its share of the CPU when it is promoted', async () => {
  const box = await start({ background: true, limits: { cpus: 2 } });
  await box.promote();
  expect((await containerOf(box.id).inspect()).HostConfig.CpuShares).toBe(2048);
  await box.stop();
});

test("an old release's runtime goes once the last sandbox has left it", async () => {
  const runtimeImage = `warmbox-runtime:old-${newId()}`;
  const Dockerfile = `FROM ${imageSources({}).runtime.name}\nLABEL old=${runtimeImage}\n`;
  docker(['build', '--quiet', '--tag', runtimeImage, writeTree({ Dockerfile })]);
  const old = await openDriver({ ...options, docker: { runtime, runtimeImage } });
  const before = await start({}, old);
  await before.run('echo kept > a');
  await Promise.all([before.stop(), old.close()]);
  async function survivesSweep() {
    const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 2 * 86_400_000);
    await driver.sweep().finally(() => later.mockRestore());
    return docker(['images', '--quiet', runtimeImage]) !== '';
  }
  expect(await survivesSweep()).toBe(true);
  const after = await start({ id: before.id });
  expect(await after.run('cat a')).toBe('kept');
  await after.stop();
  expect(await survivesSweep()).toBe(false);
});

describe('limits', () => {
  test('memory', async () => {
    const box = await start({ limits: { memoryMb: 200 } });
    const outcome = await box.run(`python -c 'x = b"x" * (600 << 20)'`).catch((error) => error.message);
    expect(outcome).not.toBe('');
    // Under gVisor the whole sandbox ends, and its error has the reason.
    await expect
      .poll(async () => `${outcome} ${await box.limitHit()}`, { timeout: 10_000 })
      .toContain('memory limit of 200 MiB');
    await box.stop();
  });

  test('disk: a sandbox past it is stopped, and can wake to delete', async () => {
    const limits = { diskMb: 16 };
    const box = await start({ limits });
    expect(await box.run('head -c 20M /dev/zero > one')).toMatch(/^exit/);
    await box.run('head -c 10M /dev/zero > two').catch(() => {});
    expect((await box.guest.closed).message).toContain('disk limit of 16 MiB');
    await box.stop();
    const woken = await start({ id: box.id, limits });
    expect(await woken.run('sleep 2.5; rm one; echo done')).toBe('done');
    await woken.stop();
  });
});

test('in listen mode the guest outlives its connections', async () => {
  const box = await start();
  const { Id } = await containerOf(box.id).inspect();
  docker(['exec', '--detach', Id, ...guestCommand('listen')]);
  async function joinGuest(lease) {
    const child = spawn('docker', ['exec', '--interactive', Id, ...guestCommand('join')]);
    const stream = joinStreams(child.stdout, child.stdin);
    await greet(stream);
    return { exited: once(child, 'exit'), ...(await connect(stream, lease)) };
  }
  const first = await joinGuest(1);
  await first.run('sleep 777 >/dev/null 2>&1 &');
  first.guest.close();
  await first.exited;
  const second = await joinGuest(2);
  expect([first.guest.hello.resumed, second.guest.hello.resumed]).toEqual([false, true]);
  expect(await second.run('pgrep -cxf "sleep 777"')).toBe('1');
  await box.stop();
  await second.exited;
});

describe('what is wrong is named', () => {
  const doctor = (settings) => diagnose({ ...options, docker: settings, fix: true, say() {} });

  test('nothing', async () => {
    expect(await doctor({ runtime })).toContainEqual(expect.objectContaining({ name: 'sandbox', status: 'ok' }));
  });

  test('no engine', async () => {
    const host = `unix://${join(tempFolder(), 'none.sock')}`;
    expect(await doctor({ host })).toMatchObject([{ status: 'fail', detail: expect.stringContaining('Start Docker') }]);
    const lost = await openDriver({ ...options, docker: { host } });
    await expect(start({}, lost)).rejects.toMatchObject({ code: 'SANDBOX_UNAVAILABLE' });
  });

  test('an unknown runtime', async () => {
    expect((await doctor({ runtime: 'nope' }))[1]).toMatchObject({
      status: 'fail',
      detail: expect.stringContaining('nope'),
    });
  });

  // Only the engine that with-docker.sh starts has this runtime.
  if (docker(['info']).includes('runsc-forgetful')) {
    test('a gVisor that would lose files in sleep', async () => {
      expect((await doctor({ runtime: 'runsc-forgetful' })).at(-1)).toMatchObject({
        status: 'fail',
        detail: expect.stringContaining('--overlay2=none'),
      });
    });
  }

  test('a bad image name', async () => {
    await expect(start({ image: 'a/../../b?c' })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  });

  test("the docker command's context is followed", () => {
    const DOCKER_CONFIG = writeTree({
      'config.json': '{ "currentContext": "colima" }',
      [`contexts/meta/${createHash('sha256').update('colima').digest('hex')}/meta.json`]:
        '{ "Endpoints": { "docker": { "Host": "unix:///colima.sock" } } }',
    });
    expect(contextHost({ DOCKER_CONFIG })).toBe('unix:///colima.sock');
    expect(contextHost({ DOCKER_CONFIG, DOCKER_CONTEXT: 'default' })).toBeUndefined();
  });
});
