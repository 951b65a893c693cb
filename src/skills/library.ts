import { toWarmboxError, WarmboxError } from '../api/errors.js';
import { namePageSchema, plainText } from '../api/inputs.js';
import type { PackageLimits } from '../api/options.js';
import { parseInput } from '../api/parse-input.js';
import type { PublishResult, Skill } from '../api/results/skill.js';
import type { PublishOptions, Skills } from '../api/warmbox.js';
import type { Database } from '../store/schema.js';
import * as rows from '../store/skills.js';
import type { Store } from '../store/store.js';
import type { FileTree } from './file-tree.js';
import type { Entry } from './items.js';
import type { Publication } from './publish.js';
import type { OpenSource } from './read-package.js';
import { noSuchSkill, noSuchVersion, resolveBindings } from './resolve-bindings.js';

export type StoredVersion = rows.StoredVersion;

export interface Library extends Omit<Skills, 'check' | 'edit'> {
  /** Each `name` or `name@versionId` as it is now, in order. */
  resolve(bindings: string[]): Promise<StoredVersion[]>;
  publishTree(tree: FileTree, options: PublishOptions & { name: string }): Promise<PublishResult>;
  /** Deletes the unlisted versions that no app has bound within an hour, and says how many. */
  collect(): Promise<number>;
}

const UNLISTED_GRACE_MS = 3600_000;

const parseName = (name: string): string => parseInput(plainText, name, 'skill name');

async function getSkill(db: Database, name: string): Promise<Skill> {
  const [skill] = await rows.listSkills(db, { name: parseName(name) });
  if (!skill) throw noSuchSkill(name);
  return skill;
}

async function getVersion(db: Database, name: string, versionId?: string): Promise<StoredVersion> {
  const [version] = await (versionId === undefined
    ? rows.findCurrentVersions(db, [parseName(name)])
    : rows.findVersions(db, [parseInput(plainText, versionId, 'version id')]));
  if (version?.name === name) return version;
  throw versionId === undefined ? noSuchSkill(name) : noSuchVersion(name, versionId);
}

/** Whatever reads packages is imported on first use, as a turn needs only `resolve`. */
export function createLibrary(store: Store, limits: PackageLimits): Library {
  async function publishFrom(open: OpenSource, options: Publication = {}): Promise<PublishResult> {
    const { publish } = await import('./publish.js');
    return publish(store, limits, open, options).catch((error: unknown) => Promise.reject(toWarmboxError(error)));
  }

  async function withFiles<T>(version: StoredVersion, use: (entries: Entry[]) => Promise<T>): Promise<T> {
    const { withEntries } = await import('./unpack-version.js');
    return withEntries(store.blobs.read(version.blob), use).catch(async (error: unknown) => {
      // It may have been removed meanwhile, which is the better thing to say.
      await getVersion(store.db, version.name, version.versionId);
      throw toWarmboxError(error);
    });
  }

  return {
    resolve: (bindings) => resolveBindings(store.db, bindings),
    get: (name) => getSkill(store.db, name),
    list: async (page = {}) => rows.listSkills(store.db, parseInput(namePageSchema, page, 'page')),
    collect: () => store.exclusively((db) => rows.deleteUnusedVersions(db, { before: Date.now() - UNLISTED_GRACE_MS })),

    async publish(source, options) {
      const { openSource } = await import('./sources/open-source.js');
      return publishFrom((context) => openSource(source, context), options);
    },

    async publishTree(tree, options) {
      const { treeSource } = await import('./sources/tree.js');
      return publishFrom(() => treeSource(tree, options.name), options);
    },

    async create(name, options) {
      const { templateSource } = await import('./sources/template.js');
      return publishFrom(() => templateSource(name, options?.template, limits), { name, mustBeNew: true });
    },

    async versions(name) {
      const versions = await rows.listVersions(store.db, parseName(name));
      if (versions.length === 0) throw noSuchSkill(name);
      return versions;
    },

    use: (name, versionId) =>
      store.change(async (db) => {
        await getSkill(db, name);
        await getVersion(db, name, versionId ?? '');
        if (!(await rows.findVersionState(db, versionId))?.listed) throw noSuchVersion(name, versionId);
        await rows.setCurrentVersion(db, name, versionId);
      }),

    async diff(name, a, b) {
      const [from, to] = [await getVersion(store.db, name, a), await getVersion(store.db, name, b)];
      const { diffEntries } = await import('./diff.js');
      return withFiles(from, (before) => withFiles(to, (after) => diffEntries(before, after)));
    },

    async export(name, versionId, { layout } = {}) {
      if (layout !== undefined && layout !== 'fastgpt') {
        throw new WarmboxError('INVALID_INPUT', `There is no layout "${layout}". Use "fastgpt", or none.`);
      }
      const version = await getVersion(store.db, name, versionId);
      const { writeZip } = await import('./write-zip.js');
      const { toFastGptLayout } = await import('./fastgpt-layout.js');
      return withFiles(version, (entries) =>
        writeZip(name, layout ? toFastGptLayout(name, version.skills, entries, limits) : entries),
      );
    },

    remove: (name) =>
      store.change(async (db) => {
        const { apps } = await getSkill(db, name);
        if (apps.length > 0) {
          throw new WarmboxError(
            'IN_USE',
            `The skill "${name}" is bound by ${apps.join(', ')}. Unbind it there first.`,
          );
        }
        await rows.deleteSkill(db, name);
      }),
  };
}
