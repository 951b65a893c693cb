import { randomBytes } from 'node:crypto';
import { AuthorizationV1Api, VersionApi } from '@kubernetes/client-node';
import { limitsSchema } from '../../../api/inputs.js';
import type { DoctorOptions, Finding } from '../../driver.js';
import { type Cluster, clusterError, connectCluster } from './cluster.js';
import { createDriver } from './driver.js';

/** All that the driver asks of the API. */
export const PERMISSIONS = {
  pods: ['create', 'get', 'list', 'watch', 'patch', 'delete'],
  'pods/exec': ['get', 'create'],
  persistentvolumeclaims: ['create', 'get', 'list', 'patch', 'delete'],
};

async function checkPermissions({ config, namespace }: Cluster): Promise<Finding> {
  const api = config.makeApiClient(AuthorizationV1Api);
  const lacking: string[] = [];
  for (const [path, verbs] of Object.entries(PERMISSIONS)) {
    const [resource, subresource] = path.split('/');
    for (const verb of verbs) {
      const body = { spec: { resourceAttributes: { namespace, resource, subresource, verb } } };
      if (!(await api.createSelfSubjectAccessReview({ body })).status?.allowed) lacking.push(`${verb} ${path}`);
    }
  }
  if (lacking.length === 0) return { name: 'permissions', status: 'ok', detail: `in the namespace ${namespace}` };
  const detail = `In the namespace ${namespace}, this account may not ${lacking.join(', ')}`;
  const cure = 'Bind it to the role in deploy/kubernetes/access/rbac.yaml, or set WARMBOX_KUBERNETES_NAMESPACE.';
  return { name: 'permissions', status: 'fail', detail, cure };
}

function checkRuntime(runtimeClass: string | undefined): Finding {
  if (runtimeClass) return { name: 'runtime', status: 'ok', detail: runtimeClass };
  return { name: 'runtime', status: 'ok', detail: "the cluster's default, which usually shares the node's kernel" };
}

async function checkSandbox(options: DoctorOptions): Promise<Finding> {
  const driver = createDriver({ ...options, installation: 'doctor' });
  const id = randomBytes(8).toString('hex');
  try {
    await (
      await driver.start({ id, create: true, limits: limitsSchema.parse({}), lease: 1, background: false })
    ).stop();
    return {
      name: 'sandbox',
      status: 'ok',
      detail: 'a pod starts with a volume and no network, and its guest answers',
    };
  } finally {
    await driver.remove(id);
  }
}

export async function diagnose(options: DoctorOptions): Promise<Finding[]> {
  const findings: Finding[] = [];
  try {
    const cluster = connectCluster(options.kubernetes ?? {});
    const { gitVersion } = await cluster.config.makeApiClient(VersionApi).getCode();
    findings.push({ name: 'cluster', status: 'ok', detail: `Kubernetes ${gitVersion}` });
    findings.push(await checkPermissions(cluster), checkRuntime(options.kubernetes?.runtimeClass));
    if (findings.every(({ status }) => status === 'ok')) findings.push(await checkSandbox(options));
  } catch (error) {
    const detail = clusterError(error).message.replace(' Run "warmbox doctor".', '');
    findings.push({ name: findings.length > 0 ? 'sandbox' : 'cluster', status: 'fail', detail });
  }
  return findings;
}
