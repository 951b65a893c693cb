import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { newId } from './ids.js';
import { processStatus, thisProcess } from './process-identity.js';
import type { Database } from './schema.js';

const CHUNK_BYTES = 512 * 1024;
const ABANDONED_AFTER_MS = 24 * 3600_000;

/** Packages and archives, in the database so that replicas share no disk and a backup is one consistent read. */
export class Blobs {
  constructor(private readonly db: Database) {}

  async put(source: AsyncIterable<Uint8Array>): Promise<string> {
    const id = newId();
    await this.db.insertInto('blobs').values({ id, writer: thisProcess, createdAt: Date.now() }).execute();
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let filled = 0;
    let position = 0;
    const flush = async (): Promise<void> => {
      const row = { blob: id, position: position++, data: buffer.subarray(0, filled) };
      await this.db.insertInto('blobChunks').values(row).execute();
      filled = 0;
      await yieldToOthers();
    };
    try {
      for await (const chunk of source) {
        for (let at = 0; at < chunk.length; ) {
          const piece = chunk.subarray(at, at + CHUNK_BYTES - filled);
          buffer.set(piece, filled);
          filled += piece.length;
          at += piece.length;
          if (filled === CHUNK_BYTES) await flush();
        }
      }
      if (filled > 0) await flush();
      return id;
    } catch (error) {
      // On a full disk this fails too, and `collect` gets it later.
      await this.remove(id).catch(() => {});
      throw error;
    }
  }

  async *read(id: string): AsyncGenerator<Uint8Array> {
    const chunks = this.db.selectFrom('blobChunks').select('data').where('blob', '=', id);
    for (let position = 0; ; position++) {
      const row = await chunks.where('position', '=', position).executeTakeFirst();
      if (!row) return;
      yield ArrayBuffer.isView(row.data) ? row.data : Buffer.from(row.data);
      if (row.data.byteLength < CHUNK_BYTES) return;
    }
  }

  async remove(id: string): Promise<void> {
    await this.db.deleteFrom('blobs').where('id', '=', id).execute();
  }

  /** Removes the blobs that nothing refers to and nothing is about to. */
  async collect(): Promise<void> {
    const unused = this.db
      .selectFrom('blobs')
      .selectAll()
      .where('id', 'not in', (eb) => eb.selectFrom('versions').select('blob'))
      .where('id', 'not in', (eb) => eb.selectFrom('chats').select('archive').where('archive', 'is not', null));
    for (const { id, writer, createdAt } of await unused.execute()) {
      if (processStatus(writer) !== 'ended' && Date.now() - createdAt < ABANDONED_AFTER_MS) continue;
      // Its writer may have referred to it, then ended, since the list was read.
      if (await unused.where('id', '=', id).executeTakeFirst()) await this.remove(id);
    }
  }
}
