import type { V1Pod } from '@kubernetes/client-node';
import { type Cluster, unavailable, unless } from './cluster.js';
import { leaseOf, refuseIfNewer, stampLease } from './fencing.js';
import { isRunning, whyEnded, whyWaiting } from './pod-status.js';
import { watchPod } from './watch-pod.js';

/** Long enough for a new node, a volume and an image's pull. */
const START_MS = 180_000;
const END_MS = 60_000;
const TRIES = 8;

export function readPod({ api, namespace }: Cluster, name: string): Promise<V1Pod | undefined> {
  return unless([404], api.readNamespacedPod({ namespace, name }));
}

/** Deletes this very pod, unless a newer lease has joined it, and waits until its processes have ended. */
export async function endPod(cluster: Cluster, name: string, uid: string | undefined, lease: number): Promise<void> {
  const { api, namespace } = cluster;
  for (let pod = await readPod(cluster, name); !pod?.metadata?.deletionTimestamp; pod = await readPod(cluster, name)) {
    if (!pod || pod.metadata?.uid !== uid || leaseOf(pod) > lease) return;
    const body = { preconditions: { uid, resourceVersion: pod.metadata?.resourceVersion } };
    if (await unless([404, 409], api.deleteNamespacedPod({ namespace, name, body }))) break;
  }
  const isGone = (pod: V1Pod | undefined): boolean => pod?.metadata?.uid !== uid;
  if (isGone(await watchPod(cluster, name, isGone, END_MS))) return;
  throw unavailable(
    `The pod ${name} does not end, so its node may be down. Once that node is off, delete the node or force-delete the pod.`,
  );
}

/** The sandbox's running pod, under this lease: the one that is there, or else a new one. */
export async function runningPod(cluster: Cluster, name: string, manifest: V1Pod, isNew: boolean): Promise<V1Pod> {
  const { api, namespace } = cluster;
  const lease = leaseOf(manifest);
  for (let tries = 0; tries < TRIES; tries++) {
    const found = isNew && tries === 0 ? undefined : await readPod(cluster, name);
    if (found && whyEnded(found)) {
      refuseIfNewer(found, lease);
      await endPod(cluster, name, found.metadata?.uid, lease);
      continue;
    }
    if (found && !(await stampLease(found, lease, (body) => api.patchNamespacedPod({ namespace, name, body }))))
      continue;
    if (found && isRunning(found)) return found;
    const pending = found ?? (await unless([409], api.createNamespacedPod({ namespace, body: manifest })));
    if (!pending) continue;
    const uid = pending.metadata?.uid;
    const isSettled = (pod?: V1Pod): boolean => !pod || pod.metadata?.uid !== uid || isRunning(pod) || !!whyEnded(pod);
    const pod = await watchPod(cluster, name, isSettled, START_MS);
    if (!pod || pod.metadata?.uid !== uid || pod.metadata?.deletionTimestamp) continue;
    if (isRunning(pod)) return pod;
    await endPod(cluster, name, uid, lease).catch(() => {});
    throw unavailable(`The sandbox's pod did not start: ${whyEnded(pod) ?? whyWaiting(pod)}. Run "warmbox doctor".`);
  }
  throw unavailable(`Something else keeps deleting or changing the pod ${name}. Look at the namespace's events.`);
}
