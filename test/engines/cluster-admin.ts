import { execFile } from 'node:child_process';

/** kubectl as the cluster's administrator, in the sandboxes' namespace. warmbox itself has only its service account. */
export function kubectl(args, input = '') {
  const { WARMBOX_TEST_KUBECONFIG: kubeconfig, WARMBOX_KUBERNETES_NAMESPACE: namespace } = process.env;
  if (!kubeconfig) throw new Error('These tests need a cluster. Run: npm run test:kubernetes');
  return new Promise((resolve, reject) => {
    const all = ['--kubeconfig', kubeconfig, '--namespace', namespace, ...args];
    const done = (error, stdout) => (error ? reject(error) : resolve(stdout.trim()));
    execFile('kubectl', all, { maxBuffer: 2 ** 26 }, done).stdin.end(input);
  });
}

export async function objects(kind, selector) {
  return JSON.parse(await kubectl(['get', kind, '-l', selector, '-o', 'json'])).items;
}

/** A command that prints the uid of its own pod, from the paths of the pod's mounts. */
export const POD_UID = `grep -oE 'pods/[0-9a-f-]{36}/' /proc/self/mountinfo | sed -n '1s#pods/\\(.*\\)/#\\1#p'`;
