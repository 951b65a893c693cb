import type { Cancellable, Chat, CheckOptions, Content, Draft } from './chat.js';
import type { AppInput, AppSettingsInput, ChatQuery, KeyInput, NamePage } from './inputs.js';
import type { App, AppPreview, AppStatus, SavedApp } from './results/app.js';
import type { ChatPage } from './results/chat.js';
import type { CheckReport, FileChange, PublishResult, Skill, Version } from './results/skill.js';
import type { ApiKey, GcReport, Info, Overview } from './results/system.js';

/** A folder, an archive's path or a git URL, all read by the caller's own process; or an archive's name and bytes. */
export type SkillSource = string | { fileName: string; data: Exclude<Content, string> };

export type ReadOptions = Cancellable & { name?: string; zipEncoding?: string };

export type PublishOptions = ReadOptions & {
  note?: string;
  /** False stores the version for `name@versionId` bindings alone: no list shows it, and it does not become current. */
  listed?: boolean;
};

export const skillTemplates = ['plain', 'pip', 'npm'] as const;
export type SkillTemplate = (typeof skillTemplates)[number];

export interface Skills {
  publish(source: SkillSource, options?: PublishOptions): Promise<PublishResult>;
  /** Publishes a new skill from a template. Refuses a name that is taken. */
  create(name: string, options?: { template?: SkillTemplate }): Promise<PublishResult>;
  check(source: SkillSource, options?: ReadOptions & CheckOptions): Promise<CheckReport>;
  list(page?: NamePage): Promise<Skill[]>;
  get(name: string): Promise<Skill>;
  /** The newest first. */
  versions(name: string): Promise<Version[]>;
  use(name: string, versionId: string): Promise<void>;
  diff(name: string, a: string, b: string): Promise<FileChange[]>;
  /** A zip that publishes as the same version or, with `layout: 'fastgpt'`, always a bundle. */
  export(name: string, versionId?: string, options?: { layout?: 'fastgpt' }): Promise<Uint8Array>;
  /** Opens the skill's draft, which starts as a copy of the current version. */
  edit(name: string): Promise<Draft>;
  remove(name: string): Promise<void>;
}

export interface Apps {
  save(app: AppInput): Promise<SavedApp>;
  /** Checks the app as `save` does, and saves nothing. */
  preview(app: AppInput): Promise<AppPreview>;
  get(id: string): Promise<App>;
  list(page?: NamePage): Promise<App[]>;
  status(id: string): Promise<AppStatus>;
  /** Resolves when the app's snapshot and spares are ready, or cannot be made. */
  warm(id: string, options?: Cancellable): Promise<AppStatus>;
  /** Removes its chats too. */
  remove(id: string): Promise<void>;
}

export interface Chats {
  list(query?: ChatQuery): Promise<ChatPage>;
  /**
   * A chat of the app `AD_HOC_APP`, with settings of its own. With no `id` it is temporary: it is collected once it
   * sleeps, unless the caller has removed it first.
   */
  adHoc(settings: AppSettingsInput, id?: string): Promise<Chat>;
}

export interface Keys {
  /** The only time that the key itself is shown. */
  create(input?: KeyInput): Promise<{ id: string; key: string }>;
  list(): Promise<ApiKey[]>;
  revoke(id: string): Promise<void>;
}

/** The same whether it runs in this process or behind a server. */
export interface Warmbox {
  skills: Skills;
  apps: Apps;
  chats: Chats;
  keys: Keys;
  chat(app: string, id: string): Chat;
  info(): Promise<Info>;
  overview(): Promise<Overview>;
  gc(): Promise<GcReport>;
  close(): Promise<void>;
}

export type ConnectOptions = { url: string; apiKey?: string };
