import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import Docker from 'dockerode';
import * as z from 'zod';
import { codeOf, messageOf, WarmboxError } from '../../../api/errors.js';

const configSchema = z.object({ currentContext: z.string().optional() });
const contextSchema = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

/** The engine of the docker command's current context: how Docker Desktop, Colima and OrbStack announce theirs. */
export function contextHost(env: NodeJS.ProcessEnv): string | undefined {
  const folder = env.DOCKER_CONFIG || join(homedir(), '.docker');
  const name = env.DOCKER_CONTEXT || configSchema.safeParse(readJson(join(folder, 'config.json'))).data?.currentContext;
  if (!name) return undefined;
  const file = join(folder, 'contexts/meta', createHash('sha256').update(name).digest('hex'), 'meta.json');
  return existsSync(file) ? contextSchema.safeParse(readJson(file)).data?.Endpoints.docker.Host : undefined;
}

function connectionTo(host: string): Docker.DockerOptions {
  const socketPath = /^(?:(?:unix|npipe):\/\/|(?=\/))(.+)$/.exec(host)?.[1];
  if (socketPath) return { socketPath, host: undefined, protocol: 'http' };
  if (!/^(?:tcp|https?|ssh):\/\//.test(host) || !URL.canParse(host)) {
    const cure = 'Give one such as unix:///var/run/docker.sock, tcp://host:2376 or ssh://user@host.';
    throw new WarmboxError('INVALID_INPUT', `The Docker host "${host}" is not an engine's address. ${cure}`);
  }
  const { protocol, hostname, port, username } = new URL(host);
  if (protocol === 'ssh:') {
    return { protocol: 'ssh', host: hostname, port, username, sshOptions: { agent: process.env.SSH_AUTH_SOCK } };
  }
  const isSecure = protocol === 'https:' || port === '2376' || process.env.DOCKER_TLS_VERIFY === '1';
  return { protocol: isSecure ? 'https' : 'http', host: hostname, port };
}

export function connectEngine(explicit: string | undefined): Docker {
  const host = explicit || (process.env.DOCKER_HOST ? undefined : contextHost(process.env));
  return new Docker(host ? connectionTo(host) : {});
}

export function statusOf(error: unknown): unknown {
  return error instanceof Error && 'statusCode' in error ? error.statusCode : undefined;
}

/** The call's result, or undefined if the engine answered with one of these statuses. */
export async function unless<T>(statuses: number[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (statuses.some((status) => status === statusOf(error))) return undefined;
    throw error;
  }
}

/** The engine's own words, less dockerode's prefix. */
export function reasonOf(error: unknown): string {
  return messageOf(error)
    .replace(/^\(HTTP code \d+\) .*? - /, '')
    .trim();
}

export function engineError(error: unknown): WarmboxError {
  if (error instanceof WarmboxError) return error;
  const reason = reasonOf(error);
  if (/no space left on device/i.test(reason)) {
    return new WarmboxError('DISK_FULL', "Docker's disk is full. Free some space, then try again.", { cause: error });
  }
  const cure =
    codeOf(error) === 'EACCES'
      ? 'Add your user to the "docker" group, or use rootless Docker.'
      : 'Start Docker, or set DOCKER_HOST to a running engine.';
  const message = codeOf(error)
    ? `The Docker engine cannot be reached (${reason}). ${cure}`
    : `Docker refused: ${reason.replace(/\.$/, '')}. Run "warmbox doctor".`;
  return new WarmboxError('SANDBOX_UNAVAILABLE', message, { cause: error });
}
