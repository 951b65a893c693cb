import type { V1Container, V1ObjectMeta, V1PersistentVolumeClaim, V1Pod } from '@kubernetes/client-node';
import type { Limits } from '../../../api/inputs.js';
import type { KubernetesOptions } from '../../../api/options.js';
import { HOME, STATE_FILE, WORKSPACE } from '../../../wire/protocol.js';
import type { SandboxSpec } from '../../driver.js';
import { CAPABILITIES, guestCommand, RUNTIME_FOLDER } from '../container/runtime.js';
import { unavailable } from './cluster.js';

export const INSTALLATION_LABEL = 'warmbox.installation';
export const SANDBOX_LABEL = 'warmbox.sandbox';
export const LEASE_ANNOTATION = 'warmbox.lease';
export const SANDBOX_CONTAINER = 'sandbox';

/** Most sandboxes are idle, so the scheduler reserves this part of their limits. CPU requests act as shares. */
const RESERVED = { cpu: 1 / 50, memory: 1 / 16 };
/** The copy of the runtime counts as the pod's own disk. */
const RUNTIME_MB = 256;

/** All traffic goes through the guest, so the pod needs only loopback. Nothing after this may raise a link again. */
const ISOLATE = `
set -e
others() { echo "$links" | /busybox awk -F '[:@] *' '$2 != "lo" && /[<,]UP[,>]/ { print $2 }'; }
links=$(/busybox ip -o link)
for link in $(others); do /busybox ip link set "$link" down || true; done
links=$(/busybox ip -o link)
if [ -n "$(others)" ]; then
  echo "Its network could not be cut off:" $(others) "is still up, so the network policy would not hold. Use a runtime that lets an init container with NET_ADMIN take links down, or gVisor with --network=none."
  exit 1
fi
/busybox cp -R ${RUNTIME_FOLDER}/. /runtime`;

/** The volume would hide what the image has in these folders. */
const SEED = `
if [ -d ${HOME} ]; then cp -a ${HOME}/. /files/home; fi && if [ -d ${WORKSPACE} ]; then cp -a ${WORKSPACE}/. /files/workspace; fi`;

/**
 * The first process. What steps installed went with the last pod, so their record goes too. A guest that is killed is
 * started again in the same container, where the record still holds.
 */
function supervisor({ diskMb }: Limits): string {
  return `
rm -rf ${STATE_FILE} || exit
ulimit -c 0; ulimit -f ${diskMb * 2048}
trap 'exit 0' TERM
while :; do
  ${guestCommand('listen').join(' ')} & wait $!
  ended=$?
  [ $ended -gt 128 ] || exit $ended
  kill -9 -1 2>/dev/null
done`;
}

export type Placement = KubernetesOptions & { installation: string };

export function objectName(installation: string, id: string): string {
  return `warmbox-${installation}-${id}`;
}

function metadata({ id, lease }: SandboxSpec, { installation }: Placement): V1ObjectMeta {
  return {
    name: objectName(installation, id),
    labels: { [INSTALLATION_LABEL]: installation, [SANDBOX_LABEL]: id },
    annotations: { [LEASE_ANNOTATION]: String(lease) },
  };
}

export function claimManifest(spec: SandboxSpec, placement: Placement): V1PersistentVolumeClaim {
  return {
    metadata: metadata(spec, placement),
    spec: {
      accessModes: ['ReadWriteOnce'],
      storageClassName: placement.storageClass,
      resources: { requests: { storage: `${spec.limits.diskMb}Mi` } },
    },
  };
}

function confined({ cpus, memoryMb, diskMb }: Limits, capabilities: string[]): Omit<V1Container, 'name'> {
  return {
    workingDir: '/',
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'], add: capabilities } },
    resources: {
      requests: {
        cpu: `${Math.ceil(cpus * 1000 * RESERVED.cpu)}m`,
        memory: `${Math.ceil(memoryMb * RESERVED.memory)}Mi`,
        'ephemeral-storage': `${RUNTIME_MB}Mi`,
      },
      limits: { memory: `${memoryMb}Mi`, 'ephemeral-storage': `${diskMb + RUNTIME_MB}Mi` },
    },
  };
}

export function podManifest(spec: SandboxSpec, placement: Placement): V1Pod {
  const { limits } = spec;
  const image = spec.image ?? placement.image;
  if (!image || !placement.runtimeImage) {
    throw unavailable(
      'Kubernetes needs images that it can pull. Push them as docs/deploy.md shows, and set WARMBOX_IMAGE and WARMBOX_RUNTIME_IMAGE.',
    );
  }
  const isolate: V1Container = {
    ...confined(limits, ['NET_ADMIN']),
    name: 'isolate',
    image: placement.runtimeImage,
    command: ['/busybox', 'sh', '-c', ISOLATE],
    volumeMounts: [{ name: 'runtime', mountPath: '/runtime' }],
  };
  const seed: V1Container = {
    ...confined(limits, CAPABILITIES),
    name: 'seed',
    image,
    command: ['/bin/sh', '-c', SEED],
    volumeMounts: [{ name: 'files', mountPath: '/files' }],
  };
  const sandbox: V1Container = {
    ...confined(limits, CAPABILITIES),
    name: SANDBOX_CONTAINER,
    image,
    command: ['/bin/sh', '-c', supervisor(limits)],
    volumeMounts: [
      { name: 'runtime', mountPath: RUNTIME_FOLDER, readOnly: true },
      { name: 'files', mountPath: WORKSPACE, subPath: 'workspace' },
      { name: 'files', mountPath: HOME, subPath: 'home' },
      { name: 'memory', mountPath: '/dev/shm' },
    ],
  };
  return {
    metadata: metadata(spec, placement),
    spec: {
      runtimeClassName: placement.runtimeClass,
      restartPolicy: 'Never',
      // With none, the pod's name would be free for a successor while its processes still write to the volume.
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      hostname: 'sandbox',
      dnsPolicy: 'None',
      dnsConfig: { nameservers: ['127.0.0.1'] },
      nodeSelector: { 'kubernetes.io/os': 'linux' },
      securityContext: { runAsUser: 0, runAsGroup: 0, seccompProfile: { type: 'RuntimeDefault' } },
      initContainers: spec.create ? [isolate, seed] : [isolate],
      containers: [sandbox],
      volumes: [
        { name: 'runtime', emptyDir: {} },
        { name: 'memory', emptyDir: { medium: 'Memory' } },
        { name: 'files', persistentVolumeClaim: { claimName: objectName(placement.installation, spec.id) } },
      ],
    },
  };
}
