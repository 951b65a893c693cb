import { existsSync } from 'node:fs';
import { copyFile, link, mkdtemp, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { codeOf, messageOf, toWarmboxError, WarmboxError } from '../api/errors.js';
import type { OpenOptions } from '../api/options.js';
import { copyRecords, exportDatabase, isEmpty } from '../store/copy-records.js';
import { openStore, type Store } from '../store/store.js';
import { openVault, replaceSecretKey, storedSecretKey } from '../store/vault.js';
import { resolveSettings } from './settings.js';

/** Gives `work` a private folder inside `parent`, and closes the stores that it opens. */
async function withScratch(parent: string, work: (scratch: string, stores: Store[]) => Promise<void>): Promise<void> {
  const stores: Store[] = [];
  let scratch: string | undefined;
  try {
    scratch = await mkdtemp(join(parent, '.warmbox-'));
    await work(scratch, stores);
  } catch (error) {
    throw toWarmboxError(error);
  } finally {
    for (const store of stores) await store.close();
    if (scratch) await rm(scratch, { recursive: true, force: true });
  }
}

/** Writes skills, apps, keys, history and messages, as they stand at one moment, to a new file: a SQLite database. */
export async function backup(options: OpenOptions, file: string): Promise<void> {
  const settings = resolveSettings(options);
  const folder = dirname(resolve(file));
  if (existsSync(file)) throw new WarmboxError('INVALID_INPUT', `${file} exists already. Name a new file.`);
  if (!existsSync(folder)) throw new WarmboxError('NOT_FOUND', `There is no folder ${folder}. Make it first.`);
  await withScratch(folder, async (scratch, stores) => {
    const source = await openStore({ ...settings, readOnly: true });
    stores.push(source);
    const copy = await openStore({ file: join(scratch, 'copy') });
    stores.push(copy);
    await copyRecords(source, copy);
    // A key that the operator supplies stays theirs to keep. One that warmbox made would be lost with the data folder.
    const value = settings.secretKey ? '' : storedSecretKey(settings.dataDir);
    await copy.db.insertInto('meta').values({ name: 'secretKey', value }).execute();
    await exportDatabase(copy, join(scratch, 'backup'));
    await link(join(scratch, 'backup'), file);
  });
}

/** Fills an empty store from a backup, whole or not at all. */
export async function restore(options: OpenOptions, file: string): Promise<void> {
  const settings = resolveSettings(options);
  const target = await openStore(settings);
  await withScratch(settings.dataDir, async (scratch, stores) => {
    stores.push(target);
    if (!(await isEmpty(target))) {
      throw new WarmboxError(
        'INVALID_INPUT',
        'This store holds data already. Restore into a new data folder or an empty database.',
      );
    }
    // Opening migrates, and the backup itself must stay as it is.
    await copyFile(file, join(scratch, 'copy')).catch((error: unknown) => {
      throw codeOf(error) === 'ENOSPC'
        ? error
        : new WarmboxError('NOT_FOUND', `Cannot read ${file}: ${messageOf(error)}. Check the path.`);
    });
    const notABackup = new WarmboxError(
      'INVALID_INPUT',
      `${file} is not a warmbox backup, or is damaged. Name a file that "warmbox backup" made.`,
    );
    const source = await openStore({ file: join(scratch, 'copy') }).catch((error: WarmboxError) => {
      throw error.cause ? notABackup : error;
    });
    stores.push(source);
    const included = source.meta.get('secretKey');
    if (included === undefined) throw notABackup;
    const secretKey = settings.secretKey ?? included;
    await openVault(source, secretKey);
    if (!settings.secretKey) replaceSecretKey(settings.dataDir, secretKey);
    await copyRecords(source, target);
  });
}
