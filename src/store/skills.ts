import { sql } from 'kysely';
import type { NamePage } from '../api/inputs.js';
import type { Skill, SkillEntry, Version } from '../api/results/skill.js';
import type { Database, Tables } from './schema.js';

/** `blob` is its pack. */
export type StoredVersion = Omit<Version, 'current'> & { blob: string };
export type NewVersion = Omit<StoredVersion, 'createdAt'>;
export type VersionState = { listed: boolean; current: boolean; createdAt: number };

const isSavedApp = sql<boolean>`substr(bindings.app, 1, 1) <> '_'`;

function toVersion({ listed: _, ...row }: Tables['versions']): StoredVersion {
  return {
    ...row,
    bytes: Number(row.bytes),
    hasEntrypoint: row.hasEntrypoint === 1,
    setupTimeoutSeconds: row.setupTimeoutSeconds ?? undefined,
    skills: JSON.parse(row.skills),
    warnings: JSON.parse(row.warnings),
  };
}

export async function findCurrentVersions(db: Database, names: string[]): Promise<StoredVersion[]> {
  if (names.length === 0) return [];
  const rows = await db
    .selectFrom('skills')
    .innerJoin('versions', 'versions.versionId', 'skills.versionId')
    .selectAll('versions')
    .where('skills.name', 'in', names)
    .execute();
  return rows.map(toVersion);
}

/** Unlisted ones too. */
export async function findVersions(db: Database, versionIds: string[]): Promise<StoredVersion[]> {
  if (versionIds.length === 0) return [];
  return (await db.selectFrom('versions').selectAll().where('versionId', 'in', versionIds).execute()).map(toVersion);
}

export async function findVersionState(db: Database, versionId: string): Promise<VersionState | undefined> {
  const row = await db
    .selectFrom('versions')
    .leftJoin('skills', 'skills.name', 'versions.name')
    .select(['listed', 'createdAt', 'skills.versionId as currentId'])
    .where('versions.versionId', '=', versionId)
    .executeTakeFirst();
  return row && { listed: row.listed === 1, current: row.currentId === versionId, createdAt: row.createdAt };
}

export async function listVersions(db: Database, name: string): Promise<Version[]> {
  const rows = await db
    .selectFrom('versions')
    .innerJoin('skills', 'skills.name', 'versions.name')
    .selectAll('versions')
    .select('skills.versionId as currentId')
    .where('versions.name', '=', name)
    .where('listed', '=', 1)
    .orderBy('createdAt', 'desc')
    .execute();
  return rows.map(({ currentId, ...row }) => {
    const { blob: _, ...version } = toVersion(row);
    return { ...version, current: version.versionId === currentId };
  });
}

function describeSkills(skills: SkillEntry[]): string {
  const [first] = skills;
  if (first && (skills.length === 1 || first.path === 'SKILL.md')) return first.description;
  const names = skills.slice(0, 12).map(({ name }) => name);
  return `${skills.length} skills: ${names.join(', ')}${skills.length > names.length ? ', …' : ''}`;
}

export async function listSkills(db: Database, filter: NamePage & { name?: string }): Promise<Skill[]> {
  let page = db.selectFrom('skills').selectAll().orderBy('name');
  if (filter.name !== undefined) page = page.where('name', '=', filter.name);
  if (filter.after !== undefined) page = page.where('name', '>', filter.after);
  if (filter.limit !== undefined) page = page.limit(filter.limit);
  const rows = await db
    .selectFrom(page.as('page'))
    .innerJoin('versions', 'versions.versionId', 'page.versionId')
    .select(['page.name', 'page.versionId', 'page.updatedAt', 'versions.hasEntrypoint', 'versions.skills'])
    .select((eb) =>
      eb
        .selectFrom('versions as other')
        .select(eb.fn.countAll().as('count'))
        .whereRef('other.name', '=', 'page.name')
        .where('other.listed', '=', 1)
        .as('versionCount'),
    )
    .orderBy('page.name')
    .execute();
  const bindings = await db
    .selectFrom('bindings')
    .innerJoin(page.as('page'), 'page.name', 'bindings.skill')
    .select(['app', 'skill'])
    .where(isSavedApp)
    .orderBy('app')
    .execute();
  const apps = new Map(rows.map(({ name }): [string, string[]] => [name, []]));
  for (const { app, skill } of bindings) apps.get(skill)?.push(app);
  return rows.map(({ skills, ...row }) => ({
    ...row,
    description: describeSkills(JSON.parse(skills)),
    hasEntrypoint: row.hasEntrypoint === 1,
    versionCount: Number(row.versionCount),
    apps: apps.get(row.name) ?? [],
  }));
}

// Later than the skill's other versions, even within a millisecond or on a replica whose clock is behind.
async function nextTime(db: Database, name: string): Promise<number> {
  const versions = db.selectFrom('versions').select('createdAt').where('name', '=', name);
  const latest = await versions.orderBy('createdAt', 'desc').limit(1).executeTakeFirst();
  return Math.max(Date.now(), (latest?.createdAt ?? 0) + 1);
}

export async function insertVersion(db: Database, version: NewVersion, listed: boolean): Promise<void> {
  const row = {
    ...version,
    listed: Number(listed),
    createdAt: await nextTime(db, version.name),
    hasEntrypoint: Number(version.hasEntrypoint),
    setupTimeoutSeconds: version.setupTimeoutSeconds ?? null,
    skills: JSON.stringify(version.skills),
    warnings: JSON.stringify(version.warnings),
  };
  await db.insertInto('versions').values(row).execute();
}

/** An unlisted version that is published again counts as new from now. */
export async function renewVersion(
  db: Database,
  { name, versionId, note }: Pick<NewVersion, 'name' | 'versionId' | 'note'>,
  listed: boolean,
): Promise<void> {
  const renewed = { note, listed: Number(listed), createdAt: await nextTime(db, name) };
  await db.updateTable('versions').set(renewed).where('versionId', '=', versionId).execute();
}

export async function setCurrentVersion(db: Database, name: string, versionId: string): Promise<void> {
  const current = { versionId, updatedAt: Date.now() };
  await db
    .insertInto('skills')
    .values({ name, ...current })
    .onConflict((conflict) => conflict.column('name').doUpdateSet(current))
    .execute();
}

/** Deletes, with their packs, the unlisted versions that no app pins: a skill's, or all that are old enough. */
export async function deleteUnusedVersions(
  db: Database,
  scope: { name: string } | { before: number },
): Promise<number> {
  const unused = db
    .selectFrom('versions')
    .select('blob')
    .where('listed', '=', 0)
    .where((eb) => ('name' in scope ? eb('name', '=', scope.name) : eb('createdAt', '<', scope.before)))
    .where('versionId', 'not in', db.selectFrom('bindings').select('versionId').where('versionId', 'is not', null));
  await db.deleteFrom('blobs').where('id', 'in', unused).execute();
  const { numDeletedRows } = await db.deleteFrom('versions').where('blob', 'in', unused).executeTakeFirstOrThrow();
  return Number(numDeletedRows);
}

/** A version that a hidden app pins stays, unlisted, so that its chat goes on working. */
export async function deleteSkill(db: Database, name: string): Promise<void> {
  await db.deleteFrom('skills').where('name', '=', name).execute();
  await db.updateTable('versions').set({ listed: 0 }).where('name', '=', name).execute();
  await deleteUnusedVersions(db, { name });
}
