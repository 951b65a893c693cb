import type { Variables } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import type { Signal } from '../api/inputs.js';
import type { FileEntry } from '../api/results/chat.js';

export const HOME = '/root';
export const WORKSPACE = '/workspace';
export const PROJECTS = `${WORKSPACE}/projects`;
export const SKILL_LINKS = `${WORKSPACE}/skills`;
export const SKILL_DATA = `${WORKSPACE}/.skill-data`;
export const USER_FILES = `${WORKSPACE}/user_files`;
export const STATE_FILE = `${HOME}/.fastgpt/agent-skill-entrypoints/state.json`;
/** Where the guest's Node finds libraries of its own. No workload is given that search path. */
export const GUEST_LIBRARIES = '/.warmbox/lib';
export const MAX_STATE_BYTES = 1024 * 1024;

export const MAX_LISTED_FILES = 200_000;

export function tooManyToList(path: string): WarmboxError {
  const cure = 'List a smaller folder, or not recursively.';
  return new WarmboxError('LIMIT_EXCEEDED', `${path} holds more than ${MAX_LISTED_FILES} entries. ${cure}`);
}

/** The lanes of a channel's data. */
export const STDOUT = 0;
export const STDERR = 1;

/** What an earlier command left running, and was ended so that this one could fork. */
export type Flood = { program: string; processes: number };

export type Exit = {
  /** 128 plus the signal's number when killed. */
  exitCode: number;
  signal?: string;
  timedOut: boolean;
  flood?: Flood;
};

/** What the guest needs to route connections out. */
export type EgressRoutes = {
  /** Ports to accept on for any name, beside 80 and 443. */
  ports: number[];
  /** Hosts that the policy names by address, which no DNS lookup announces. */
  addresses: { address: string; port?: number }[];
  /** Where apt's requests for the distribution's archive are sent instead. */
  aptMirror?: string;
};

/**
 * What the host asks of the guest. Each call is one channel: it may carry data in both directions and notes to the
 * guest, and ends with one result. Cancelling a call, or losing the connection, ends whatever the call started.
 * All paths are absolute. Calls begin in the order in which they were sent.
 */
export type GuestCalls = {
  /**
   * The first call. A connection with an older `lease` than the newest seen is dropped, and a newer one ends the old
   * connection's calls before it is answered. `env` is the image's environment for workloads, with HOME and PATH.
   * `resumed` is true if this guest had a connection before, so that its processes are still there.
   */
  hello: { params: { lease: number; processLimit?: number }; result: { env: Variables; resumed: boolean } };
  ping: { params: null; result: null };
  /** Sets the whole environment of later commands and terminals, and the routes out. */
  configure: { params: { env: Variables; egress: EgressRoutes }; result: null };
  /**
   * All that a warm turn needs, with no process started: state.json's text (null unless it is a readable regular file
   * within `MAX_STATE_BYTES`), the folders in `PROJECTS`, and the links in `SKILL_LINKS`.
   */
  inspect: { params: null; result: { state: string | null; projects: string[]; links: string[] } };
  /** Replaces state.json atomically, whatever is in its place or its folders' place. */
  writeState: { params: { text: string }; result: null };
  /** Data in: a pack. Makes it the folder `path`, whole or not at all; what was there is moved aside. */
  deploy: { params: { path: string }; result: null };
  /** Makes `SKILL_LINKS` hold these links (name to target) and no other link into `PROJECTS`. Returns names that a chat's own file holds. */
  link: { params: { links: Record<string, string> }; result: { blocked: string[] } };
  /**
   * Runs a step under bash from a file, one at a time. Data out: stdout and stderr in order. The guest makes the folders
   * in `mkdirs`, and adds `WARMBOX_ENV` and `WARMBOX_ON_WAKE` to `env`.
   */
  step: {
    params: {
      script: { text: string } | { path: string };
      cwd: string;
      env: Variables;
      mkdirs: string[];
      timeoutMs: number;
      captureExports: boolean;
    };
    result: Exit & {
      /** With `captureExports`: the variables that the script added or changed, less bash's own and the guest's two. */
      exports: Variables;
      /** The text that it appended to each of those two files. */
      envFile: string;
      onWake: string;
      /** The command lines of processes that it left running. */
      leftRunning: string[];
    };
  };
  /** What `~/.profile` and `~/.bashrc` add to or change in `env`. Starts no process if neither exists; never hangs. */
  readProfile: { params: { env: Variables }; result: { exports: Variables; warning?: string } };
  /**
   * Runs `command` as `bash -c` does, with `env` over the configured one. Data in: stdin, if `stdin` is set; else it
   * reads as empty. Data out: `STDOUT` and `STDERR`. It ends when its shell exits. A timeout ends all that it started.
   */
  exec: {
    params: { command: string; cwd: string; env: Variables; stdin: boolean; timeoutMs: number };
    note: { signal: Signal };
    result: Exit;
  };
  /** An interactive bash on a real pseudo-terminal. Data both ways. */
  terminal: {
    params: { cwd: string; env: Variables; cols: number; rows: number };
    note: { cols: number; rows: number };
    result: Exit;
  };
  /** Data out: a regular file. Refuses one past `maxBytes` before sending any. */
  readFile: { params: { path: string; maxBytes?: number }; result: null };
  /** Data in: the file. With `keepExisting`, a taken name becomes `name-2.ext` and so on. Returns where it is. */
  writeFile: { params: { path: string; keepExisting: boolean }; result: { path: string } };
  /** Data out: one line of JSON for each `ListedFile`, sorted by name, a folder before its contents. Follows no link below `path`. */
  listFiles: { params: { path: string; recursive: boolean; modifiedSince?: number }; result: null };
  removeFile: { params: { path: string }; result: null };
  /** Data both ways: a TCP connection to the sandbox's own loopback. */
  connect: { params: { port: number }; result: null };
  /** A time on the file system's clock that no later change to a file precedes. */
  mark: { params: null; result: { time: number } };
  /**
   * Data out: a pack, with paths from `/`, of all of `SKILL_DATA` and what changed under `WORKSPACE` and `HOME` at or
   * after `since`, less caches, state.json and the links that `link` made. Ends every other process first.
   */
  archive: { params: { since: number }; result: null };
  /** Data in: such a pack. Puts back the entries inside `SKILL_DATA`, or all the others, over what is there. */
  restore: { params: { part: 'skill-data' | 'rest' }; result: null };
};

/** `path` is relative to the listed folder. `executable` is set for files, and `target` for links. */
export type ListedFile = Omit<FileEntry, 'name'> & { executable?: boolean; target?: string };

/** What the guest asks of the host, which trusts none of it. */
export type HostCalls = {
  /** Data both ways: a TCP connection out, if the policy allows it. A note tells the guest that it is open. */
  egress: { params: { host: string; port: number }; result: null };
  /** Whether the policy could allow this name at all, and it exists. */
  lookup: { params: { host: string }; result: { found: boolean } };
};
