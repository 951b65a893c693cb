import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WarmboxError } from '../api/errors.js';
import { readOrCreate } from './data-folder.js';
import type { Store } from './store.js';

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts and signs under the store's secret key. */
export class Vault {
  constructor(private readonly secretKey: string) {}

  private mac(purpose: string, text: string): Buffer {
    return createHmac('sha256', this.secretKey).update(`${purpose}\0${text}`).digest();
  }

  sign(purpose: string, text: string): string {
    return this.mac(`sign ${purpose}`, text).toString('base64url');
  }

  seal(text: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.mac('encrypt', ''), iv);
    return Buffer.concat([iv, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64');
  }

  unseal(sealed: string): string {
    const bytes = Buffer.from(sealed, 'base64');
    const decipher = createDecipheriv('aes-256-gcm', this.mac('encrypt', ''), bytes.subarray(0, IV_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  }
}

const KEY_FILE = 'secret.key';

/** The key in the data folder, made at random the first time. */
export function storedSecretKey(dataDir: string): string {
  return readOrCreate(join(dataDir, KEY_FILE), () => randomBytes(32).toString('base64url')).trim();
}

/** Only for a store that holds nothing sealed yet. */
export function replaceSecretKey(dataDir: string, secretKey: string): void {
  writeFileSync(join(dataDir, KEY_FILE), secretKey, { mode: 0o600, flush: true });
}

/** Refuses a key other than the one that the store was first opened with. */
export async function openVault(store: Store, secretKey: string): Promise<Vault> {
  const vault = new Vault(secretKey);
  const value = vault.sign('check', '');
  const first =
    store.meta.get('keyCheck') ??
    (
      await store.db
        .insertInto('meta')
        .values({ name: 'keyCheck', value })
        .onConflict((conflict) => conflict.column('name').doUpdateSet({ name: 'keyCheck' }))
        .returning('value')
        .executeTakeFirstOrThrow()
    ).value;
  if (first !== value) {
    throw new WarmboxError(
      'STORE_UNAVAILABLE',
      'This database was first opened with another secret key. Set WARMBOX_SECRET_KEY to that key: it is in secret.key in the first data folder, unless it was given.',
    );
  }
  return vault;
}
