import { ApiException, CoreV1Api, createConfiguration, KubeConfig, ServerConfiguration } from '@kubernetes/client-node';
import * as z from 'zod';
import { codeOf, messageOf, WarmboxError } from '../../../api/errors.js';
import type { KubernetesOptions } from '../../../api/options.js';

export const REQUEST_MS = 30_000;

export type Cluster = { config: KubeConfig; api: CoreV1Api; namespace: string };

export function unavailable(message: string, cause?: unknown): WarmboxError {
  return new WarmboxError('SANDBOX_UNAVAILABLE', message, { cause });
}

function loadConfig(file: string | undefined): { config: KubeConfig; server: string } {
  const config = new KubeConfig();
  const cure = 'Set WARMBOX_KUBECONFIG to a kubeconfig with a current context.';
  try {
    if (file) config.loadFromFile(file);
    else config.loadFromDefault();
  } catch (error) {
    // A parser's message goes on to quote the file, tokens and all.
    throw unavailable(`The kubeconfig cannot be read: ${messageOf(error).split('\n')[0]}. ${cure}`);
  }
  const server = config.getCurrentCluster()?.server;
  // The client's stand-in for no configuration at all.
  if (!server || server === 'http://localhost:8080') throw unavailable(`No Kubernetes cluster is configured. ${cure}`);
  return { config, server };
}

export function connectCluster({ kubeconfig, namespace }: KubernetesOptions): Cluster {
  const { config, server } = loadConfig(kubeconfig);
  const api = new CoreV1Api(
    createConfiguration({
      baseServer: new ServerConfiguration(server, {}),
      authMethods: { default: config },
      promiseMiddleware: [
        {
          async pre(request) {
            request.setSignal(AbortSignal.timeout(REQUEST_MS));
            return request;
          },
          post: async (response) => response,
        },
      ],
    }),
  );
  const fromContext = config.getContextObject(config.getCurrentContext())?.namespace;
  return { config, api, namespace: namespace ?? fromContext ?? 'default' };
}

/** The call's result, or undefined if the cluster answered with one of these statuses. */
export function unless<T>(statuses: number[], call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) =>
    error instanceof ApiException && statuses.includes(error.code) ? undefined : Promise.reject(error),
  );
}

function reasonOf({ code, body }: ApiException<unknown>): string {
  try {
    return z.object({ message: z.string() }).parse(typeof body === 'string' ? JSON.parse(body) : body).message;
  } catch {
    return `status ${code}`;
  }
}

export function clusterError(error: unknown): WarmboxError {
  if (error instanceof WarmboxError) return error;
  if (error instanceof ApiException) {
    return unavailable(`Kubernetes refused: ${reasonOf(error).replace(/\.$/, '')}. Run "warmbox doctor".`, error);
  }
  const reason = codeOf(error) ?? messageOf(error);
  return unavailable(`The Kubernetes API cannot be reached (${reason}). Check the cluster and the kubeconfig.`, error);
}
