import type { Kysely } from 'kysely';
import type { StartKind } from '../api/results/turn.js';

/** 0 or 1: SQLite has no booleans. */
type Flag = number;
type Json = string;
/** Milliseconds since 1970. */
type Time = number;

export type Tables = {
  meta: { name: 'schema' | 'installation' | 'keyCheck' | 'secretKey'; value: string };
  counters: { name: 'revision' | 'turns' | 'savedMs' | 'collectedAt'; value: number };
  /** `writer` is the process that stored it, which may be about to refer to it. */
  blobs: { id: string; writer: string; createdAt: Time };
  blobChunks: { blob: string; position: number; data: Uint8Array };
  /** `versionId` is the current version. */
  skills: { name: string; versionId: string; updatedAt: Time };
  versions: {
    versionId: string;
    name: string;
    listed: Flag;
    note: string;
    createdAt: Time;
    blob: string;
    fileCount: number;
    bytes: number;
    hasEntrypoint: Flag;
    setupTimeoutSeconds: number | null;
    skills: Json;
    warnings: Json;
  };
  /** `secrets` is encrypted. An id that starts with "_" holds one chat's own settings. */
  apps: { id: string; settings: Json; secrets: string; secretNames: Json; updatedAt: Time };
  /** `versionId` is set when the binding is pinned. */
  bindings: { app: string; skill: string; versionId: string | null };
  keys: { id: string; hash: string; name: string; app: string | null; createdAt: Time; revokedAt: Time | null };
  /** A process that holds chats or sandboxes. */
  owners: { id: string; process: string; url: string | null; publicUrl: string | null; expiresAt: Time };
  snapshots: {
    id: string;
    app: string;
    key: string;
    status: 'building' | 'ready' | 'refused';
    owner: string | null;
    steps: Json;
    reason: string;
    createdAt: Time;
  };
  sandboxes: {
    id: string;
    /** Who is preparing it, until a chat has it. */
    owner: string | null;
    snapshot: string | null;
    image: string | null;
    /** When its first setup ended, on its own clock. */
    mark: number | null;
    /** For a spare that its owner left asleep: its app's fingerprint, and the steps that ran in it. */
    spareFor: string | null;
    steps: Json | null;
    createdAt: Time;
  };
  chats: {
    key: string;
    app: string;
    id: string;
    owner: string | null;
    lease: number;
    sandbox: string | null;
    /** The blob with its own files, between a reclaim and its next turn. */
    archive: string | null;
    /** It was cleared or reclaimed, so its next sandbox must really run the scripts. */
    mustRunSteps: Flag;
    temporary: Flag;
    /** Its latest turn, if a step did not succeed in it. */
    failingTurn: string | null;
    createdAt: Time;
    lastUsedAt: Time;
  };
  turns: { id: string; chat: string; at: Time; start: StartKind; app: string; durationMs: number; report: Json };
  messages: { id: string; chat: string; message: Json };
};

export type Database = Kysely<Tables>;
