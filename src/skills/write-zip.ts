import { constants } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import yazl from 'yazl';
import { type Entry, streamFile } from './items.js';
import { exportComment } from './names.js';

// One date for every file, so that a version always exports as the same bytes.
const fixedTime = { mtime: new Date(2020, 0, 1), forceDosTimestamp: true };
// Deflate's set-up costs more than it saves on less.
const MIN_COMPRESSED_BYTES = 512;

export function writeZip(name: string, entries: Entry[]): Promise<Uint8Array> {
  const zip = new yazl.ZipFile();
  for (const { path, item } of entries) {
    if (item.type === 'folder') zip.addEmptyDirectory(path, { ...fixedTime, mode: constants.S_IFDIR | 0o755 });
    else if (item.type === 'link') {
      zip.addBuffer(Buffer.from(item.target), path, { ...fixedTime, mode: constants.S_IFLNK | 0o777, compress: false });
    } else {
      const mode = constants.S_IFREG | (item.executable ? 0o755 : 0o644);
      const data = item.size < MIN_COMPRESSED_BYTES ? item.read() : undefined;
      if (data instanceof Uint8Array) zip.addBuffer(data, path, { ...fixedTime, mode, compress: false });
      else {
        zip.addReadStreamLazy(path, { ...fixedTime, mode }, (provide) => {
          const stream = Readable.from(streamFile(path, item)).on('error', (error) => zip.emit('error', error));
          provide(null, stream);
        });
      }
    }
  }
  zip.end({ comment: exportComment(name), forceZip64Format: false });
  return new Promise((resolve, reject) => {
    zip.on('error', reject);
    buffer(zip.outputStream).then(resolve, reject);
  });
}
