import type { Variables } from '../api/chat.js';
import { normalizeScript } from '../api/content.js';
import { WarmboxError } from '../api/errors.js';
import { type AppSettings, type NamePage, type ParsedAppSettings, variablesSchema } from '../api/inputs.js';
import { parseInput } from '../api/parse-input.js';
import type { App } from '../api/results/app.js';
import type { Library } from '../skills/library.js';
import { type AppRow, deleteApp, findApp, listApps, writeApp } from '../store/apps.js';
import type { Tables } from '../store/schema.js';
import type { Store } from '../store/store.js';
import type { Vault } from '../store/vault.js';
import { type ResolvedApp, resolveApp } from './resolved-app.js';

const MAX_CACHED_APPS = 2000;

function noSuchApp(id: string): WarmboxError {
  const [, own] = /^_\w+\/(.*)/s.exec(id) ?? [];
  const message = own
    ? `There is no chat or draft "${own}". If a chat belongs to an app, name the app.`
    : `There is no app "${id}". Save it first.`;
  return new WarmboxError('NOT_FOUND', message);
}

function toApp({ id, settings, secretNames, updatedAt }: AppRow): App {
  return { id, ...JSON.parse(settings), secretNames: JSON.parse(secretNames), updatedAt };
}

function bindingsOf(app: string, skills: string[]): Tables['bindings'][] {
  const seen = new Set<string>();
  return skills.map((binding) => {
    const [skill = '', versionId = null] = binding.split('@');
    if (seen.has(skill))
      throw new WarmboxError('INVALID_INPUT', `The skill ${skill} is bound twice. Keep one binding.`);
    seen.add(skill);
    return { app, skill, versionId };
  });
}

/** Saves apps, and resolves them as they are now. */
export class AppRegistry {
  private readonly cache = new Map<string, { revision: number | undefined; app: Promise<ResolvedApp> }>();

  constructor(
    private readonly store: Store,
    private readonly vault: Vault,
    private readonly library: Pick<Library, 'resolve'>,
  ) {}

  /** One tiny query when nothing has changed, in any process, and then the very same object. */
  async resolve(id: string): Promise<ResolvedApp> {
    const revision = await this.store.revision();
    const cached = this.cache.get(id);
    if (cached && cached.revision === revision) return cached.app;
    if (this.cache.size >= MAX_CACHED_APPS) this.cache.clear();
    const app = this.load(id);
    this.cache.set(id, { revision, app });
    app.catch(() => this.cache.delete(id));
    return app;
  }

  /** Undefined if it is gone, or binds what is gone. */
  resolveIfAny(id: string): Promise<ResolvedApp | undefined> {
    return this.resolve(id).catch((error: unknown) => {
      if (error instanceof WarmboxError && error.code === 'NOT_FOUND') return undefined;
      throw error;
    });
  }

  private async load(id: string): Promise<ResolvedApp> {
    const row = await this.rowOf(id);
    return this.build(id, JSON.parse(row.settings), this.secretsOf(row));
  }

  private async rowOf(id: string): Promise<AppRow> {
    const row = await findApp(this.store.db, id);
    if (!row) throw noSuchApp(id);
    return row;
  }

  private secretsOf(row: AppRow | undefined): Variables {
    return row?.secrets ? JSON.parse(this.vault.unseal(row.secrets)) : {};
  }

  private async build(id: string, settings: AppSettings, secrets: Variables): Promise<ResolvedApp> {
    const versions = settings.skills.length > 0 ? await this.library.resolve(settings.skills) : [];
    return resolveApp({ id, settings, secrets, versions }, (text) => this.vault.sign('app', text).slice(0, 22));
  }

  private mergeSecrets(given: ParsedAppSettings['secrets'], row: AppRow | undefined): Variables {
    const saved = this.secretsOf(row);
    if (!given) return saved;
    const merged = Object.entries(given).map(([name, value]) => {
      if (value !== null || Object.hasOwn(saved, name)) return [name, value ?? saved[name]];
      throw new WarmboxError('INVALID_INPUT', `The secret ${name} has no saved value to keep. Give it one.`);
    });
    return parseInput(variablesSchema, Object.fromEntries(merged), 'secrets');
  }

  /** What `save` would make of it. */
  async draftOf(id: string, { secrets, ...settings }: ParsedAppSettings, row?: AppRow): Promise<ResolvedApp> {
    bindingsOf(id, settings.skills);
    const merged = this.mergeSecrets(secrets, row ?? (await findApp(this.store.db, id)));
    return this.build(id, { ...settings, startupScript: normalizeScript(settings.startupScript) }, merged);
  }

  async save(id: string, input: ParsedAppSettings): Promise<App> {
    const before = await findApp(this.store.db, id);
    const { settings, secrets } = await this.draftOf(id, input, before);
    const text = JSON.stringify(settings);
    if (before?.settings === text && JSON.stringify(this.secretsOf(before)) === JSON.stringify(secrets))
      return toApp(before);
    return this.store.change(async (db) => {
      // Merged again under the lock, so that saving a script never undoes a secret saved meanwhile.
      const merged = this.mergeSecrets(input.secrets, await findApp(db, id));
      const names = Object.keys(merged).sort();
      const sealed = names.length > 0 ? this.vault.seal(JSON.stringify(merged)) : '';
      const row = { id, settings: text, secrets: sealed, secretNames: JSON.stringify(names), updatedAt: Date.now() };
      const missing = await writeApp(db, row, bindingsOf(id, settings.skills));
      if (missing) throw new WarmboxError('NOT_FOUND', `The skill ${missing} has just been removed. Publish it again.`);
      return toApp(row);
    });
  }

  async get(id: string): Promise<App> {
    return toApp(await this.rowOf(id));
  }

  async list(page: NamePage): Promise<App[]> {
    return (await listApps(this.store.db, page)).map(toApp);
  }

  async remove(id: string): Promise<void> {
    await this.store.change((db) => deleteApp(db, id));
    this.cache.delete(id);
  }
}
