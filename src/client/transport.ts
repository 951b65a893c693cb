import type { ReadOptions, SkillSource } from '../api/warmbox.js';

export type Body = string | Uint8Array | Blob | AsyncIterable<Uint8Array>;

export type HttpRequest = {
  method: string;
  /** With its query, from the server's base URL. */
  path: string;
  headers: Record<string, string>;
  body?: Body;
  signal?: AbortSignal;
  repeatable?: boolean;
};

export type HttpReply = {
  status: number;
  header(name: string): string | undefined;
  text(): Promise<string>;
  /** The next piece of the body, or nothing at its end. */
  read(): Promise<Uint8Array | undefined>;
  cancel(): void;
};

export type SocketListener = { message(data: string | Uint8Array): void; close(): void };

export type Socket = {
  send(data: string | Uint8Array): Promise<void>;
  /** Holds the sender back, where the platform can. */
  setPaused(paused: boolean): void;
  close(): void;
};

export type Upload = Exclude<SkillSource, string> & { warnings: string[]; name?: string };

/** What differs between Node and a browser. */
export interface Transport {
  /** The server's base URL, with no final slash. */
  url: string;
  request(request: HttpRequest): Promise<HttpReply>;
  openSocket(path: string, listener: SocketListener): Promise<Socket>;
  /** Packs a folder, an archive's path or a git URL on the caller's machine. */
  readSource(source: string, options: ReadOptions): Promise<Upload>;
  /** Ends every request and socket. */
  close(): void;
}
