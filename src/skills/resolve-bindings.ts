import { WarmboxError } from '../api/errors.js';
import type { Database } from '../store/schema.js';
import { findCurrentVersions, findVersions, type StoredVersion } from '../store/skills.js';

export function noSuchSkill(name: string): WarmboxError {
  return new WarmboxError('NOT_FOUND', `There is no skill named "${name}". Publish it first.`);
}

export function noSuchVersion(name: string, versionId: string): WarmboxError {
  return new WarmboxError('NOT_FOUND', `The skill "${name}" has no version ${versionId}. List its versions.`);
}

/** The version that each `name` or `name@versionId` means now, in the same order. */
export async function resolveBindings(db: Database, bindings: string[]): Promise<StoredVersion[]> {
  const names = bindings.filter((binding) => !binding.includes('@'));
  const versionIds = bindings.flatMap((binding) => binding.split('@')[1] ?? []);
  const found = new Map<string, StoredVersion>();
  for (const version of await findCurrentVersions(db, names)) found.set(version.name, version);
  for (const version of await findVersions(db, versionIds)) found.set(`${version.name}@${version.versionId}`, version);
  return bindings.map((binding) => {
    const version = found.get(binding);
    if (version) return version;
    const [name = '', versionId] = binding.split('@');
    throw versionId === undefined ? noSuchSkill(name) : noSuchVersion(name, versionId);
  });
}
