import type { V1ListMeta, V1ObjectMeta } from '@kubernetes/client-node';
import { WarmboxError } from '../../../api/errors.js';
import { limitsSchema } from '../../../api/inputs.js';
import type { Driver, DriverOptions, RunningSandbox, SandboxSpec } from '../../driver.js';
import { explainer } from '../container/explainer.js';
import { clusterError, connectCluster, unavailable, unless } from './cluster.js';
import { stampLease } from './fencing.js';
import { joinPod } from './join-pod.js';
import { claimManifest, INSTALLATION_LABEL, objectName, podManifest, SANDBOX_LABEL } from './manifests.js';
import { endPod, runningPod } from './pods.js';

const JOIN_TRIES = 3;
const PAGE = 500;

type Page = { items: { metadata?: V1ObjectMeta }[]; metadata?: V1ListMeta };

const explained = explainer(clusterError);

async function* everyPage(read: (after?: string) => Promise<Page>): AsyncIterable<V1ObjectMeta> {
  let after: string | undefined;
  do {
    const page = await read(after);
    for (const { metadata } of page.items) if (metadata && !metadata.deletionTimestamp) yield metadata;
    after = page.metadata?._continue;
  } while (after);
}

function unsupported({ limits, snapshot }: Parameters<Driver['unsupported']>[0]): string[] {
  const sentences: string[] = [];
  if (snapshot)
    sentences.push('The kubernetes driver makes no snapshots, so each chat runs its own steps. Use spares.');
  if (limits.processes !== limitsSchema.parse({}).processes) {
    sentences.push("Kubernetes cannot set limits.processes for one app. Set the kubelet's podPidsLimit for all pods.");
  }
  return sentences;
}

/** A sandbox is a volume claim, and while it is awake a pod of the same name with no network. */
export function createDriver({ kubernetes: options = {}, installation }: DriverOptions): Driver {
  const cluster = connectCluster(options);
  const { api, namespace } = cluster;
  const placement = { ...options, installation };
  const owned = { namespace, labelSelector: `${INSTALLATION_LABEL}=${installation}`, limit: PAGE };
  const nodeAddresses = new Set<string>();

  /** The claim carries the lease too, so that an older owner cannot wake a sandbox that a newer one put to sleep. */
  async function holdClaim(name: string, lease: number): Promise<void> {
    const patch = (body: object[]) => api.patchNamespacedPersistentVolumeClaim({ namespace, name, body });
    for (let tries = 0; tries < JOIN_TRIES; tries++) {
      const claim = await unless([404], api.readNamespacedPersistentVolumeClaim({ namespace, name }));
      if (!claim || claim.metadata?.deletionTimestamp) {
        await remove(name);
        throw new WarmboxError('NOT_FOUND', `The volume claim ${name} has been deleted, with its files.`);
      }
      if (await stampLease(claim, lease, patch)) return;
    }
    throw unavailable(`The volume claim ${name} does not take its lease. Look for a policy that refuses the change.`);
  }

  async function start(spec: SandboxSpec): Promise<RunningSandbox> {
    const name = objectName(installation, spec.id);
    const manifest = podManifest(spec, placement);
    const body = claimManifest(spec, placement);
    const isNew =
      spec.create && !!(await unless([409], api.createNamespacedPersistentVolumeClaim({ namespace, body })));
    if (!isNew) await holdClaim(name, spec.lease);
    for (let tries = 1; ; tries++) {
      const pod = await runningPod(cluster, name, manifest, isNew && tries === 1);
      for (const { ip } of pod.status?.hostIPs ?? []) nodeAddresses.add(ip);
      try {
        return await joinPod(cluster, name, pod, spec);
      } catch (error) {
        // A pod that has just died is reported as running for a moment longer.
        if (tries < JOIN_TRIES) continue;
        await endPod(cluster, name, pod.metadata?.uid, spec.lease).catch(() => {});
        throw error;
      }
    }
  }

  /** Kubernetes keeps the claim until the pod has ended. */
  async function remove(name: string): Promise<void> {
    await unless([404], api.deleteNamespacedPersistentVolumeClaim({ namespace, name }));
    await unless([404], api.deleteNamespacedPod({ namespace, name }));
  }

  async function list(): ReturnType<Driver['list']> {
    const ids = new Set<string>();
    const claims = everyPage((_continue) => api.listNamespacedPersistentVolumeClaim({ ...owned, _continue }));
    const pods = everyPage((_continue) => api.listNamespacedPod({ ...owned, _continue }));
    for (const objects of [claims, pods]) {
      for await (const { labels } of objects) if (labels?.[SANDBOX_LABEL]) ids.add(labels[SANDBOX_LABEL]);
    }
    return { sandboxes: [...ids], snapshots: [] };
  }

  /** Kubernetes keeps pods that were evicted or have exited. */
  async function sweep(): Promise<void> {
    const fieldSelector = 'status.phase!=Running,status.phase!=Pending,status.phase!=Unknown';
    const ended = everyPage((_continue) => api.listNamespacedPod({ ...owned, fieldSelector, _continue }));
    for await (const { name = '', uid } of ended) {
      await unless([404, 409], api.deleteNamespacedPod({ namespace, name, body: { preconditions: { uid } } }));
    }
  }

  return {
    name: 'kubernetes',
    can: { snapshot: false, outliveOwner: true, keepSoftware: false, limitProcesses: false },
    unsupported,
    machineAddresses: async () => [...nodeAddresses],
    start: explained(start),
    remove: explained((id) => remove(objectName(installation, id))),
    snapshot: () => Promise.reject(new WarmboxError('INVALID_INPUT', 'The kubernetes driver makes no snapshots.')),
    removeSnapshot: async () => {},
    list: explained(list),
    sweep: explained(sweep),
    close: async () => {},
  };
}
