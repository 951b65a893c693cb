import { keyInputSchema, plainText } from '../api/inputs.js';
import { parseInput } from '../api/parse-input.js';
import type { ApiKey } from '../api/results/system.js';
import type { Keys } from '../api/warmbox.js';
import { findLiveKey, hashKey, insertKey, listKeys, revokeKeys } from '../store/keys.js';
import type { Vault } from '../store/vault.js';
import { type Core, publicMethod } from './core.js';

/** What one process on a store presents to another. Whoever has the store's secret key can make it. */
export function peerKeyOf(vault: Vault): string {
  return `wbpeer_${vault.sign('peer', '')}`;
}

export function keysApi(core: Core): Keys {
  const { store, apps } = core;
  return {
    create: publicMethod(core, async (input = {}) => {
      const { name = '', app } = parseInput(keyInputSchema, input, 'key');
      if (app !== undefined) await apps.get(app);
      return insertKey(store.db, name, app ?? null);
    }),
    list: publicMethod(core, () => listKeys(store.db)),
    revoke: publicMethod(core, (id) => store.change((db) => revokeKeys(db, 'id', parseInput(plainText, id, 'key id')))),
  };
}

/** Looks keys up by their hashes, and remembers live ones until anything changes in the store. */
export function keyChecker({ store, vault }: Core): (key: string) => Promise<ApiKey | undefined> {
  const peerHash = hashKey(peerKeyOf(vault));
  const known = new Map<string, { revision: number | undefined; key: ApiKey }>();
  return async (presented) => {
    const hash = hashKey(presented);
    if (hash === peerHash) return { id: 'peer', name: 'peer', createdAt: 0 };
    const revision = await store.revision();
    const cached = known.get(hash);
    if (cached && cached.revision === revision) return cached.key;
    const key = await findLiveKey(store.db, hash);
    if (key) known.set(hash, { revision, key });
    else known.delete(hash);
    return key;
  };
}
