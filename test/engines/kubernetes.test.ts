import { createHash, randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { doctor } from '../../src/warmbox/doctor.js';
import { listening } from '../network/servers.js';
import { openBox } from '../support/box.js';
import { change, chatWith, output, sleepers, statuses } from '../support/chats.js';
import { kubectl, objects, POD_UID } from './cluster-admin.js';

const box = await openBox();
const startupScript = 'mkdir -p /opt/tool; echo run >> runs';

async function podOf(chat) {
  const uid = await output(chat, POD_UID);
  return (await objects('pods', 'warmbox.sandbox')).find(({ metadata }) => metadata.uid === uid);
}

/** A call that is under way when the pod goes reports that, so the next call is sure to know. */
async function lose(chat, end) {
  const running = await chat.spawn('sleep 600');
  await end();
  return chat.process(running).wait();
}

test.concurrent('a pod has no token, no link but loopback and no way to raise one, and reaches out only by policy', async () => {
  const port = await listening(createServer((_request, response) => response.end('hello')));
  const chat = await chatWith(box, { network: { allow: [`127.0.0.1:${port}`] } });
  const get = `exec 3<>/dev/tcp/127.0.0.1/${port} && printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3 && tail -1 <&3`;
  expect(await output(chat, get)).toBe('hello');
  expect(await output(chat, 'ls /var/run/secrets /run/secrets 2>/dev/null; true')).toBe('');
  expect(await output(chat, 'ls -A ~')).toContain('.bashrc');
  expect(await output(chat, 'tail -n +2 /proc/net/route; cat /sys/class/net/eth0/operstate')).toBe('down');
  const bounding = BigInt(`0x${await output(chat, `sed -n 's/^CapBnd:\\t//p' /proc/self/status`)}`);
  const [netAdmin, netRaw, sysAdmin] = [12n, 13n, 21n].map((bit) => (bounding >> bit) & 1n);
  expect([netAdmin, netRaw, sysAdmin]).toEqual([0n, 0n, 0n]);
  await change(box, chat, { network: 'none' });
  expect((await chat.exec(get)).stdout).not.toContain('hello');
});

test.concurrent('a server in the cluster that any other pod reaches is out of reach', async () => {
  const name = `neighbour-${randomBytes(4).toString('hex')}`;
  const container = (role, script) => ({
    name: role,
    image: process.env.WARMBOX_RUNTIME_IMAGE,
    command: ['/busybox', 'sh', '-c', script],
    securityContext: {},
  });
  const run = async (role, script) => {
    const spec = {
      containers: [container(role, script)],
      restartPolicy: 'Never',
      automountServiceAccountToken: false,
      terminationGracePeriodSeconds: 1,
      securityContext: { seccompProfile: { type: 'RuntimeDefault' } },
    };
    const metadata = { name: `${name}-${role}`, labels: { test: name } };
    await kubectl(['create', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata, spec }));
  };
  const chat = await chatWith(box);
  try {
    await Promise.all([run('server', '/busybox httpd -f -p 8000 -h /.warmbox'), chat.prepare()]);
    await kubectl(['wait', '--for=condition=Ready', '--timeout=100s', `pod/${name}-server`]);
    const [{ status }] = await objects('pods', `test=${name}`);
    await run(
      'client',
      `until /busybox wget -qO /dev/null http://${status.podIP}:8000/guest.cjs; do /busybox sleep 1; done`,
    );
    await kubectl(['wait', '--for=jsonpath={.status.phase}=Succeeded', '--timeout=100s', `pod/${name}-client`]);
    expect((await chat.exec(`exec 3<>/dev/tcp/${status.podIP}/8000`)).stderr).toContain('Network is unreachable');
  } finally {
    await kubectl(['delete', 'pods', '-l', `test=${name}`, '--wait=false']);
  }
});

test.concurrent('an evicted or deleted pod is replaced by the next call, with its files and without its record', async () => {
  const chat = await chatWith(box, { startupScript });
  await chat.files.write('mine', 'kept');
  const first = await podOf(chat);
  const { name, namespace } = first.metadata;
  const eviction = JSON.stringify({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } });
  const evict = () =>
    kubectl(['create', '--raw', `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, '-f', '-'], eviction);
  expect((await lose(chat, evict)).exitCode).toBe(137);
  expect(await chat.state()).toBeNull();
  expect(await output(chat, 'cat mine runs; ls -d /opt/tool')).toBe('keptrun\nrun\n/opt/tool');
  expect(await output(chat, POD_UID)).not.toBe(first.metadata.uid);

  await lose(chat, () => kubectl(['delete', `pod/${name}`, `pvc/${name}`]));
  const report = await chat.prepare();
  expect([report.start, ...report.warnings]).toEqual(['cold', expect.stringContaining('deleted outside warmbox')]);
});

test.concurrent('a broken connection costs no process and no step, and a pod lost during setup keeps no record', async () => {
  const chat = await chatWith(box, { startupScript: `${startupScript}; sleep 904 &` });
  const uid = await output(chat, POD_UID);
  const cut = `for p in /proc/[0-9]*; do grep -qaP 'guest.cjs\\0join' $p/cmdline && kill -9 \${p#/proc/}; done; sleep 60`;
  expect((await chat.exec(cut)).reason).toContain('connection');
  expect(statuses(await chat.prepare())).toEqual(['skipped']);
  expect([await output(chat, POD_UID), await sleepers(chat, 904)]).toEqual([uid, 1]);

  const ender = await chatWith(box, {
    startupScript,
    entrypoints: { ender: '[ -e /workspace/once ] || { touch /workspace/once; kill 1; sleep 60; }', last: 'true' },
  });
  const report = await ender.prepare();
  expect(statuses(report)).toEqual(['ran', 'failed', 'ran']);
  expect(report.warnings).toEqual([expect.stringContaining('replaced during setup')]);
  expect(statuses(await ender.prepare())).toEqual(['ran', 'ran', 'skipped']);
});

test.concurrent('limits hold, large files pass whole, and what cannot be honoured is said', async () => {
  const limits = { memoryMb: 256, diskMb: 64 };
  const saved = await box.apps.save({ id: 'limited', limits: { ...limits, processes: 64 }, snapshot: true });
  expect(saved.warnings).toEqual([expect.stringContaining('no snapshots'), expect.stringContaining('podPidsLimit')]);
  const chat = await chatWith(box, { limits });
  const data = randomBytes(24 * 2 ** 20);
  await chat.files.write('large', data);
  expect(await output(chat, 'sha256sum < large')).toContain(createHash('sha256').update(data).digest('hex'));
  expect(data.equals(await chat.files.read('large'))).toBe(true);
  expect((await chat.exec('head -c 100M /dev/zero > larger')).exitCode).not.toBe(0);
  expect(await output(chat, 'stat -c %s larger; rm larger')).toBe(`${64 * 2 ** 20}`);
  expect((await chat.exec('head -c 1G /dev/zero | tail')).exitCode).toBe(137);
  expect(await output(chat, 'ls large')).toBe('large');
});

test.concurrent('doctor passes, and names a missing permission, runtime class or kubeconfig', async () => {
  const failures = async (kubernetes) =>
    (await doctor({ kubernetes, fix: false, say() {} }))
      .filter(({ status }) => status !== 'ok')
      .map(({ detail }) => detail);
  expect(await failures({})).toEqual([]);
  expect(await failures({ namespace: 'warmbox' })).toEqual([expect.stringContaining('may not create pods')]);
  expect(await failures({ runtimeClass: 'absent' })).toEqual([
    expect.stringContaining('RuntimeClass "absent" not found'),
  ]);
  expect(await failures({ kubeconfig: '/absent' })).toEqual([expect.stringContaining('kubeconfig cannot be read')]);
  expect(await failures({ image: 'Not An Image' })).toEqual([expect.stringContaining('InvalidImageName')]);
});
