import type { V1Pod } from '@kubernetes/client-node';
import type { RunningSandbox, SandboxSpec } from '../../driver.js';
import { greet } from '../container/greet.js';
import { CONTAINER_ENV, guestCommand } from '../container/runtime.js';
import { type Cluster, clusterError, unavailable } from './cluster.js';
import { execStream } from './exec-stream.js';
import { isOutOfMemory, whyEnded } from './pod-status.js';
import { endPod } from './pods.js';
import { watchPod } from './watch-pod.js';

/** How long a node may take to report that a container has ended. */
const REPORT_MS = 2000;

/** Connects to the guest of a running pod. */
export async function joinPod(
  cluster: Cluster,
  name: string,
  { metadata: { uid } = {} }: V1Pod,
  { limits, lease }: SandboxSpec,
): Promise<RunningSandbox> {
  const { stream, closed } = await execStream(cluster, name, guestCommand('join'));
  let limit: string | undefined;
  let wasCutOff = false;
  let stopped: Promise<void> | undefined;

  async function whyLost(): Promise<string> {
    const isOver = (pod?: V1Pod): boolean => !pod || pod.metadata?.uid !== uid || whyEnded(pod) !== undefined;
    const pod = await watchPod(cluster, name, isOver, REPORT_MS);
    if (!pod || pod.metadata?.uid !== uid) return "The sandbox's pod was deleted";
    if (isOutOfMemory(pod)) limit = `the memory limit of ${limits.memoryMb} MiB`;
    if (limit) return `The sandbox ended at ${limit}`;
    return isOver(pod) ? `The sandbox's pod ended: ${whyEnded(pod)}` : "The connection to the sandbox's guest ended";
  }

  void closed.then(async () => {
    if (stream.destroyed) return;
    wasCutOff = true;
    const why = await whyLost().catch(() => 'The connection to Kubernetes ended');
    stream.destroy(unavailable(`${why}. Its files are kept, and the next call starts it again.`));
  });
  await greet(stream);

  return {
    stream,
    env: CONTAINER_ENV,
    instance: uid,
    wasCutOff: () => wasCutOff,
    // A running pod's share of the CPU is fixed, so it was never lowered.
    promote: async () => {},
    limitHit: async () => limit,
    stop() {
      stream.destroy();
      stopped ??= endPod(cluster, name, uid, lease).catch((error) => Promise.reject(clusterError(error)));
      return stopped;
    },
  };
}
