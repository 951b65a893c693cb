import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { Header } from 'tar/header';
import { afterAll, expect } from 'vitest';
import { createLibrary } from '../../src/skills/library.js';
import { openStore } from '../../src/store/store.js';
import { readPack } from '../../src/wire/pack.js';
import { tempFolder } from '../support/folders.js';

const stores = [];
afterAll(() => Promise.all(stores.map((store) => store.close())));

export const defaultLimits = { bytes: 512 * 1024 * 1024, files: 50_000 };

export const manifest = (name) => `---\nname: ${name}\ndescription: The ${name} skill.\n---\n\n# ${name}\n`;

export async function openLibrary(limits = {}, location = { dataDir: tempFolder() }) {
  const store = await openStore(location);
  stores.push(store);
  const library = createLibrary(store, { ...defaultLimits, ...limits });
  const count = async (table) => (await store.db.selectFrom(table).selectAll().execute()).length;

  /** What a sandbox would get, by path. */
  async function filesOf({ name, versionId }) {
    const [version] = await library.resolve([`${name}@${versionId}`]);
    const files = Object.create(null);
    let chunks = [];
    let current;
    await readPack(store.blobs.read(version.blob), {
      entry(entry) {
        current = entry;
        chunks = [];
      },
      data: (chunk) => chunks.push(chunk),
      endEntry() {
        const data = Buffer.concat(chunks);
        files[current.path] = { ...current, data, text: data.toString() };
      },
    });
    return files;
  }

  async function expectRefused(source, code, message, options = {}) {
    const before = [await count('blobs'), await count('versions')];
    await expect(library.publish(source, options)).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
    expect([await count('blobs'), await count('versions')]).toEqual(before);
  }

  const versionOf = async ({ name, versionId }) => (await library.resolve([`${name}@${versionId}`]))[0];
  return { library, store, count, filesOf, versionOf, expectRefused, dataDir: location.dataDir };
}

function littleEndian(...fields) {
  return Buffer.concat(
    fields.map(([bytes, value]) => {
      const buffer = Buffer.alloc(bytes);
      buffer.writeUIntLE(value, 0, bytes);
      return buffer;
    }),
  );
}

/** A zip with exactly these entries, however wrong: `[name, data, { mode, flags, size, crc }]`. */
export function rawZip(entries, fileName = 'upload.zip') {
  const bodies = [];
  const directory = [];
  let offset = 0;
  for (const [path, content = '', { mode = 0, flags = 0, size, crc } = {}] of entries) {
    const [name, data] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(data);
    const sizes = littleEndian([4, crc ?? crc32(data)], [4, packed.length], [4, size ?? data.length]);
    const shared = [littleEndian([2, 20], [2, flags], [2, 8], [4, 0]), sizes, littleEndian([2, name.length], [2, 0])];
    const body = Buffer.concat([Buffer.from('PK\x03\x04'), ...shared, name, packed]);
    directory.push(
      Buffer.from('PK\x01\x02\x14\x03'),
      ...shared,
      littleEndian([6, 0], [4, mode * 0x10000], [4, offset]),
    );
    directory.push(name);
    bodies.push(body);
    offset += body.length;
  }
  const listing = Buffer.concat(directory);
  const end = littleEndian([4, 0], [2, entries.length], [2, entries.length], [4, listing.length], [4, offset], [2, 0]);
  return { fileName, data: Buffer.concat([...bodies, listing, Buffer.from('PK\x05\x06'), end]) };
}

/** The same for a tar: `[path, data, header fields]`. */
export function rawTar(entries, fileName = 'upload.tar') {
  const blocks = entries.flatMap(([path, content = '', fields = {}]) => {
    const data = Buffer.from(content);
    const header = Buffer.alloc(512);
    new Header({ path, type: 'File', mode: 0o644, size: data.length, ...fields }).encode(header);
    return [header, data, Buffer.alloc(-data.length & 511)];
  });
  return { fileName, data: Buffer.concat([...blocks, Buffer.alloc(1024)]) };
}

export const zipLink = (path, target) => [path, target, { mode: 0o120777 }];
export const tarLink = (path, linkpath, type = 'SymbolicLink') => [path, '', { type, linkpath }];

export function sh(command, cwd) {
  return execFileSync('bash', ['-ec', command], { cwd, encoding: 'utf8' });
}

export function unzip(data) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'export.zip'), data);
  sh('unzip -q export.zip -d files', folder);
  return join(folder, 'files');
}
