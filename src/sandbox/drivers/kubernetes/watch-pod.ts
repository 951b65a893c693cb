import { setTimeout as delay } from 'node:timers/promises';
import { type V1Pod, Watch } from '@kubernetes/client-node';
import { type Cluster, REQUEST_MS } from './cluster.js';

/** The pod, or undefined for none, as soon as `isAwaited` accepts that, or as it is when the time is up. */
export async function watchPod(
  { api, config, namespace }: Cluster,
  name: string,
  isAwaited: (pod: V1Pod | undefined) => boolean,
  patienceMs: number,
): Promise<V1Pod | undefined> {
  const deadline = Date.now() + patienceMs;
  const fieldSelector = `metadata.name=${name}`;
  for (;;) {
    const { items, metadata } = await api.listNamespacedPod({ namespace, fieldSelector });
    if (isAwaited(items[0]) || Date.now() >= deadline) return items[0];
    const timeoutSeconds = Math.ceil(Math.min(deadline - Date.now(), REQUEST_MS) / 1000);
    const query = { fieldSelector, resourceVersion: metadata?.resourceVersion, timeoutSeconds };
    let watching: Promise<AbortController> | undefined;
    let timer: NodeJS.Timeout | undefined;
    const seen = await new Promise<{ pod: V1Pod | undefined } | undefined>((resolve, reject) => {
      const onEvent = (type: string, object: V1Pod): void => {
        const pod = type === 'DELETED' ? undefined : object;
        if (type !== 'ERROR' && isAwaited(pod)) resolve({ pod });
      };
      timer = setTimeout(() => resolve(undefined), timeoutSeconds * 1000);
      const path = `/api/v1/namespaces/${namespace}/pods`;
      watching = new Watch(config).watch(path, query, onEvent, () => resolve(undefined));
      watching.catch(reject);
    }).finally(() => clearTimeout(timer));
    void watching?.then((watch) => watch.abort());
    if (seen) return seen.pod;
    await delay(250);
  }
}
