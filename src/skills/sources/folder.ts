import { closeSync, constants, lstatSync, opendirSync, openSync, readlinkSync, readSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { codeOf, messageOf } from '../../api/errors.js';
import { type Child, type FolderItem, type Item, invalidPackage, SMALL_FILE_BYTES, type Source } from '../items.js';
import { fileBytes, streamBytes } from '../spool.js';

// What was listed as a file may be a link or a FIFO by the time it is opened.
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export function unreadable(path: string, error: unknown): Error {
  if (codeOf(error) === 'ENOENT' && path.includes('\uFFFD')) {
    return invalidPackage(`The name of ${path} is not UTF-8. Rename it.`);
  }
  return invalidPackage(`Cannot read ${path} (${messageOf(error)}). Make it readable, or leave it out.`);
}

function openFile(path: string): number {
  try {
    return openSync(path, OPEN_FLAGS);
  } catch (error) {
    throw unreadable(path, error);
  }
}

// Both ask for one byte more than was listed, which shows a file that has grown since.
function readSmall(path: string, size: number): Buffer {
  const fd = openFile(path);
  try {
    const buffer = Buffer.allocUnsafe(size + 1);
    return buffer.subarray(0, readSync(fd, buffer, 0, size + 1, 0));
  } finally {
    closeSync(fd);
  }
}

async function* readLarge(path: string, size: number): AsyncGenerator<Uint8Array> {
  const bytes = fileBytes(openFile(path), size + 1);
  try {
    yield* streamBytes(bytes);
  } finally {
    bytes.close();
  }
}

function itemAt(path: string): Item {
  const { mode, size } = lstatSync(path);
  switch (mode & constants.S_IFMT) {
    case constants.S_IFREG: {
      const read = size > SMALL_FILE_BYTES ? () => readLarge(path, size) : () => readSmall(path, size);
      return { type: 'file', size, executable: (mode & 0o100) !== 0, read };
    }
    case constants.S_IFDIR:
      return folderAt(path);
    case constants.S_IFLNK:
      return { type: 'link', target: readlinkSync(path) };
    default:
      return { type: 'other' };
  }
}

// Lazily, so that a folder of a million files is refused at the limit.
function* listFolder(folder: string): Generator<Child> {
  let path = folder;
  try {
    const listing = opendirSync(folder, { bufferSize: 256 });
    try {
      for (let found = listing.readSync(); found; found = listing.readSync()) {
        path = `${folder}/${found.name}`;
        yield [found.name, itemAt(path)];
      }
    } finally {
      listing.closeSync();
    }
  } catch (error) {
    throw unreadable(path, error);
  }
}

function folderAt(path: string): FolderItem {
  return { type: 'folder', list: () => listFolder(path) };
}

export function folderSource(path: string): Source {
  const folder = resolve(path);
  return { label: path, name: basename(folder), root: folderAt(folder), close() {} };
}
