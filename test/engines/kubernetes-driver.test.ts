import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { limitsSchema } from '../../src/api/inputs.js';
import { PERMISSIONS } from '../../src/sandbox/drivers/kubernetes/diagnose.js';
import { openDriver } from '../../src/sandbox/drivers/kubernetes/index.js';
import { podManifest } from '../../src/sandbox/drivers/kubernetes/manifests.js';
import { resolveSettings } from '../../src/warmbox/settings.js';
import { kubectl, objects } from './cluster-admin.js';

const settings = resolveSettings();
const specOf = (id, lease, create = false) => ({
  id,
  lease,
  create,
  limits: limitsSchema.parse({}),
  background: false,
});

async function newDriver() {
  const installation = randomBytes(4).toString('hex');
  const driver = await openDriver({ ...settings, installation });
  return { driver, installation, pods: () => objects('pods', `warmbox.installation=${installation}`) };
}

test.concurrent('a newer lease joins the pod, and an older one can neither stop it, join it nor wake it', async () => {
  const { driver, pods } = await newDriver();
  const older = await driver.start(specOf('one', 1, true));
  const newer = await driver.start(specOf('one', 2));
  expect(newer.instance).toBe(older.instance);
  await older.stop();
  expect((await pods()).map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp])).toEqual([
    [newer.instance, undefined],
  ]);
  await expect(driver.start(specOf('one', 1))).rejects.toMatchObject({ code: 'CHAT_BUSY' });
  await newer.stop();
  await expect(driver.start(specOf('one', 1))).rejects.toMatchObject({ code: 'CHAT_BUSY' });
  expect(await pods()).toEqual([]);

  expect((await driver.list()).sandboxes).toEqual(['one']);
  expect((await (await newDriver()).driver.list()).sandboxes).toEqual([]);
  await driver.remove('one');
  await driver.remove('one');
  expect((await driver.list()).sandboxes).toEqual([]);
  await expect(driver.start(specOf('one', 3))).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test.concurrent('a pod whose links cannot be taken down never runs its sandbox, and a sweep removes it', async () => {
  const { driver, installation, pods } = await newDriver();
  const pod = podManifest(specOf('two', 1), { ...settings.kubernetes, installation });
  pod.spec.initContainers[0].securityContext.capabilities.add = [];
  pod.spec.volumes[2] = { name: 'files', emptyDir: {} };
  await kubectl(['create', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'Pod', ...pod }));
  await kubectl(['wait', '--for=jsonpath={.status.phase}=Failed', '--timeout=100s', `pod/${pod.metadata.name}`]);
  const [{ status }] = await pods();
  expect(status.initContainerStatuses[0].state.terminated.message).toContain('network could not be cut off');
  expect(status.containerStatuses[0].state).toHaveProperty('waiting');
  await driver.sweep();
  expect((await driver.list()).sandboxes).toEqual([]);
});

test('the role grants what the driver needs and no more, and the namespace admits only confined pods', async () => {
  const { rules } = JSON.parse(await kubectl(['get', 'role/warmbox', '-o', 'json']));
  expect(Object.fromEntries(rules.map(({ resources, verbs }) => [resources.join(), verbs]))).toEqual(PERMISSIONS);
  const admit = (alter) => {
    const pod = podManifest(specOf('three', 1, true), { ...settings.kubernetes, installation: 'dry' });
    alter(pod.spec);
    return kubectl(
      ['create', '--dry-run=server', '-f', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'Pod', ...pod }),
    );
  };
  expect(await admit(() => {})).toContain('created');
  await expect(admit((spec) => Object.assign(spec, { hostPID: true }))).rejects.toThrow("node's namespaces");
  await expect(admit((spec) => spec.volumes.push({ name: 'host', hostPath: { path: '/absent' } }))).rejects.toThrow(
    'mounts only',
  );
  await expect(admit((spec) => delete spec.securityContext)).rejects.toThrow('seccomp');
  await expect(
    admit((spec) => Object.assign(spec.containers[0], { securityContext: { capabilities: { add: ['NET_ADMIN'] } } })),
  ).rejects.toThrow('capabilities');
});

test('the API server accepts the whole kustomization, with no warning', async () => {
  const rendered = await kubectl(['kustomize', fileURLToPath(new URL('../../deploy/kubernetes', import.meta.url))]);
  const applied = await kubectl(
    ['apply', '--namespace=', '--dry-run=server', '--warnings-as-errors', '-f', '-'],
    rendered,
  );
  expect(applied).toContain('deployment.apps/warmbox');
});
