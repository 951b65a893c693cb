import type { V1ObjectMeta } from '@kubernetes/client-node';
import { WarmboxError } from '../../../api/errors.js';
import { unless } from './cluster.js';
import { LEASE_ANNOTATION } from './manifests.js';

type Fenced = { metadata?: V1ObjectMeta };

/** The lease of the newest owner that has used this pod or claim. */
export function leaseOf({ metadata }: Fenced): number {
  return Number(metadata?.annotations?.[LEASE_ANNOTATION] ?? 0);
}

export function refuseIfNewer(object: Fenced, lease: number): void {
  if (leaseOf(object) > lease) throw new WarmboxError('CHAT_BUSY', 'The sandbox has a newer owner. Try again.');
}

/** Writes the lease on an object, unless it has changed hands since it was read. False if it must be read again. */
export async function stampLease(
  object: Fenced,
  lease: number,
  patch: (body: object[]) => Promise<unknown>,
): Promise<boolean> {
  refuseIfNewer(object, lease);
  if (leaseOf(object) === lease) return true;
  const path = `/metadata/annotations/${LEASE_ANNOTATION}`;
  const body = [
    { op: 'test', path: '/metadata/uid', value: object.metadata?.uid },
    { op: 'test', path, value: String(leaseOf(object)) },
    { op: 'replace', path, value: String(lease) },
  ];
  return (await unless([404, 409, 422], patch(body))) !== undefined;
}
