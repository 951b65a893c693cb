import type { LinkOptions, ListFilesOptions, Signal, TimePage } from './inputs.js';
import type { ExecResult, FileEntry, ProcessLogs, StateFile } from './results/chat.js';
import type { Message, SendEvent, SendResult } from './results/message.js';
import type { CheckReport, PublishResult } from './results/skill.js';
import type { SetupEvent, TurnReport } from './results/turn.js';

export type Variables = Record<string, string>;

/** Text, bytes, or a stream of either: a Node or web stream, or any async iterable. */
export type Content = string | Uint8Array | Blob | AsyncIterable<Uint8Array | string>;

export type Cancellable = { signal?: AbortSignal };

export type PrepareOptions = Cancellable & {
  files?: { name: string; data: Content }[];
  env?: Variables;
  secrets?: Variables;
  rerun?: 'failed' | 'all';
  onEvent?: (event: SetupEvent) => void;
};

/** A piece of output. It never ends inside a UTF-8 character, so the pieces of `text` join exactly. */
export type Output = { stream: 'stdout' | 'stderr'; data: Uint8Array; readonly text: string };

export type CommandOptions = { cwd?: string; env?: Variables; timeoutMs?: number };

export type ExecOptions = CommandOptions &
  Cancellable & {
    stdin?: Content;
    /** Gets all output. If it returns a promise, the command is held back until that settles. */
    onOutput?: (output: Output) => unknown;
  };

export type SendOptions = Omit<PrepareOptions, 'onEvent'> & {
  /** Run the message as a shell command, with no model, and store it in the conversation. */
  shell?: boolean;
  onEvent?: (event: SendEvent) => void;
};

export type Terminal = {
  /** What the terminal prints. It ends when the shell exits. */
  output: AsyncIterable<Uint8Array>;
  write(data: string | Uint8Array): Promise<void>;
  resize(cols: number, rows: number): void;
  /** The shell's exit code. Never rejects. */
  exited: Promise<number>;
  close(): Promise<void>;
};

/** Paths are relative to `/workspace`, or to a draft's folder. Absolute ones reach the whole sandbox. */
export interface Files {
  read(path: string, options?: Cancellable): Promise<Uint8Array>;
  readText(path: string, options?: Cancellable): Promise<string>;
  /** Rejects before the first byte if the file cannot be read. */
  stream(path: string, options?: Cancellable): Promise<ReadableStream<Uint8Array>>;
  /** Whole or not at all. Makes missing folders, and keeps an existing file's mode. */
  write(path: string, data: Content, options?: Cancellable): Promise<void>;
  list(path?: string, options?: ListFilesOptions): Promise<FileEntry[]>;
  /** Removes a file, or a folder with all that it holds. */
  remove(path: string): Promise<void>;
  /** A signed link that needs no key. It needs a running server. */
  url(path: string, options?: LinkOptions): Promise<string>;
}

/** What a chat and a draft have in common. */
export interface Workspace {
  files: Files;
  exec(command: string, options?: ExecOptions): Promise<ExecResult>;
  terminal(options?: { cols?: number; rows?: number }): Promise<Terminal>;
}

export interface Process {
  readonly id: string;
  logs(options?: { from?: number }): Promise<ProcessLogs>;
  /** Writes to its stdin; `end` then closes that. */
  write(data: string | Uint8Array, options?: { end?: boolean }): Promise<void>;
  wait(options?: Cancellable): Promise<ExecResult>;
  kill(signal?: Signal): Promise<void>;
}

export interface Chat extends Workspace {
  readonly app: string;
  readonly id: string;
  prepare(options?: PrepareOptions): Promise<TurnReport>;
  /** Later commands no longer get the turn's `env` and `secrets`. */
  endTurn(): Promise<void>;
  /** Starts a command that outlives the caller, and returns its id. */
  spawn(command: string, options?: CommandOptions): Promise<string>;
  process(id: string): Process;
  /** Sends an HTTP request to a server inside the sandbox. Only the URL's path and query are used. */
  fetch(port: number, request?: Request | string, init?: RequestInit): Promise<Response>;
  /** A whole turn: prepares, lets the model work with the tools, and stores the messages. */
  send(message: string, options?: SendOptions): Promise<SendResult>;
  messages(page?: TimePage): Promise<Message[]>;
  history(page?: TimePage): Promise<TurnReport[]>;
  state(): Promise<StateFile | null>;
  sleep(): Promise<void>;
  reclaim(): Promise<void>;
  clear(): Promise<void>;
  remove(): Promise<void>;
}

export type CheckOptions = Cancellable & {
  env?: Variables;
  secrets?: Variables;
  setupTimeoutSeconds?: number;
  onEvent?: (event: SetupEvent) => void;
};

export interface Draft extends Workspace {
  readonly name: string;
  /** Runs the draft's entrypoint in a throwaway sandbox. */
  check(options?: CheckOptions): Promise<CheckReport>;
  publish(options?: { note?: string }): Promise<PublishResult>;
  discard(): Promise<void>;
}
