import type { ListedFile } from '../wire/protocol.js';

/** Files that live somewhere else, such as in a draft's sandbox. Nothing that it returns is trusted. */
export type FileTree = {
  /** One level of `folder`, which is `''` for the root. */
  list(folder: string): Promise<ListedFile[]>;
  read(path: string): AsyncIterable<Uint8Array>;
};
