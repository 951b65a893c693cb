import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';

/** Reasons for waiting that time will not cure. */
const HOPELESS = /^(?:ImagePullBackOff|ErrImageNeverPull|InvalidImageName|CreateContainerConfigError)$/;

function containersOf({ status }: V1Pod): V1ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

function sentence(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(': ').trim().replace(/\.$/, '');
}

export function isOutOfMemory(pod: V1Pod): boolean {
  return containersOf(pod).some(({ state }) => state?.terminated?.reason === 'OOMKilled');
}

/** Why the pod will never run, or never again. Undefined while it runs or still may. */
export function whyEnded(pod: V1Pod): string | undefined {
  const { status, metadata } = pod;
  const disruption = status?.conditions?.find(({ type, status }) => type === 'DisruptionTarget' && status === 'True');
  if (disruption && metadata?.deletionTimestamp) return sentence('it was evicted', disruption.message);
  if (metadata?.deletionTimestamp) return 'it was deleted';
  if (status?.phase === 'Failed' && status.reason) return sentence(status.reason, status.message);
  for (const { name, state: { terminated, waiting } = {} } of containersOf(pod)) {
    if (terminated?.exitCode) return sentence(`"${name}" exited with code ${terminated.exitCode}`, terminated.message);
    if (HOPELESS.test(waiting?.reason ?? '')) return sentence(waiting?.reason, waiting?.message);
  }
  const isOver = status?.phase === 'Failed' || status?.containerStatuses?.some(({ state }) => state?.terminated);
  return isOver ? 'its first process exited' : undefined;
}

export function isRunning(pod: V1Pod): boolean {
  return whyEnded(pod) === undefined && pod.status?.containerStatuses?.some(({ state }) => state?.running) === true;
}

/** What a pod that has neither started nor ended is waiting for. */
export function whyWaiting(pod: V1Pod): string {
  const unscheduled = pod.status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const waiting = containersOf(pod).find(({ state }) => state?.waiting)?.state?.waiting;
  return sentence(unscheduled?.message ?? waiting?.message ?? waiting?.reason ?? 'no node has taken it');
}
