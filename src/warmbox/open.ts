import type { Chat } from '../api/chat.js';
import { toWarmboxError } from '../api/errors.js';
import { AD_HOC_APP, chatIdSchema } from '../api/inputs.js';
import type { OpenOptions } from '../api/options.js';
import { parseInput } from '../api/parse-input.js';
import { AppRegistry } from '../apps/app-registry.js';
import { Journal } from '../chats/journal.js';
import { localChat } from '../chats/local-chat.js';
import { Sessions } from '../chats/sessions.js';
import { Background } from '../lifecycle/background.js';
import { Owner } from '../lifecycle/owner.js';
import { Sandboxes } from '../lifecycle/sandboxes.js';
import { Snapshots } from '../lifecycle/snapshots.js';
import { SparePool } from '../lifecycle/spare-pool.js';
import { hostMirrors } from '../network/mirrors.js';
import { packageVersion } from '../package-files.js';
import { createLibrary } from '../skills/library.js';
import { processStatus } from '../store/process-identity.js';
import { Reserve } from '../store/reserve.js';
import { openStore, type Store } from '../store/store.js';
import { openVault, storedSecretKey } from '../store/vault.js';
import { appsApi, checkedAppId } from './apps-api.js';
import { chatsApi } from './chats-api.js';
import { type Core, publicMethod } from './core.js';
import { drivers } from './drivers.js';
import type { EmbeddedWarmbox } from './embedded.js';
import { keyChecker, keysApi, peerKeyOf } from './keys-api.js';
import { makeLink, openLink } from './links.js';
import { overviewOf } from './overview.js';
import { routedChat } from './routed-chat.js';
import { Router } from './router.js';
import { scheduleGc } from './schedule-gc.js';
import { resolveSettings, type Settings } from './settings.js';
import { skillsApi } from './skills-api.js';

/** A public method that frees space, and so must work on a full disk. */
function makingRoom<T>(core: Core, work: () => Promise<T>): () => Promise<T> {
  return publicMethod(core, () => core.reserve.spendOn(core.store, work));
}

function chatOf(core: Core, app: string, id: string): Chat {
  let local: Chat | undefined;
  const here = (): Chat => {
    local ??= core.localChat({
      app: app === AD_HOC_APP ? app : checkedAppId(app),
      id: parseInput(chatIdSchema, id, 'chat id'),
    });
    return local;
  };
  const chat = routedChat(
    { app, id },
    core.router.routeTo(here, (peer) => peer.chat(app, id)),
  );
  return { ...chat, clear: makingRoom(core, chat.clear), remove: makingRoom(core, chat.remove) };
}

async function assemble(settings: Settings, store: Store, reserve: Reserve): Promise<Core> {
  await reserve.refill(store);
  const vault = await openVault(store, settings.secretKey ?? storedSecretKey(settings.dataDir));
  const { openDriver } = await drivers[settings.driver]();
  const driver = await openDriver({ ...settings, installation: store.meta.get('installation') ?? '' });
  const background = new Background(settings.onBackgroundError);
  const owner = new Owner(store.db, store.shared && driver.can.outliveOwner);
  const library = createLibrary(store, settings.packageLimits);
  const sandboxes = new Sandboxes({ driver, mirrors: hostMirrors(settings.mirrors) }, store, owner, background);
  const base = { store, owner, background, library, sandboxes, apps: new AppRegistry(store, vault, library) };
  const ahead = { ...base, snapshots: new Snapshots(base) };
  const services = {
    ...ahead,
    spares: new SparePool(ahead, settings.spares),
    journal: new Journal(store, background),
    busyWaitMs: settings.busyWaitSeconds * 1000,
  };
  const sessions = new Sessions(services, { idleMs: settings.idleSleepSeconds * 1000, maxAwake: settings.maxAwake });
  const core: Core = {
    ...services,
    settings,
    vault,
    reserve,
    sessions,
    router: new Router(owner, () => peerKeyOf(vault), background.closing, services.busyWaitMs),
    localChat: (ref) => localChat(sessions, ref, { model: settings.model, link: (...args) => makeLink(core, ...args) }),
    chat: (app, id) => chatOf(core, app, id),
  };
  return core;
}

async function shutDown({
  background,
  sessions,
  spares,
  journal,
  router,
  owner,
  sandboxes,
  store,
}: Core): Promise<void> {
  background.beginClosing();
  const parts = [
    () => Promise.all([sessions.close(), spares.close(), router.close()]),
    () => background.settle(),
    () => journal.flush(),
    () => owner.close(),
    () => sandboxes.engine.driver.close(),
    () => store.close(),
  ];
  for (const part of parts) await part().catch((error: unknown) => background.report(toWarmboxError(error)));
}

export async function openWarmbox(options?: OpenOptions): Promise<EmbeddedWarmbox> {
  const settings = resolveSettings(options);
  const reserve = new Reserve(settings.dataDir);
  reserve.lendHalf();
  const store = await openStore(settings);
  const core = await assemble(settings, store, reserve).catch(async (error: unknown) => {
    await store.close();
    throw toWarmboxError(error);
  });
  const collector = scheduleGc(core);
  let closed: Promise<void> | undefined;
  return {
    skills: skillsApi(core),
    apps: appsApi(core),
    chats: chatsApi(core),
    keys: keysApi(core),
    chat: core.chat,
    info: async () => ({
      version: packageVersion(),
      driver: settings.driver,
      ...(settings.model && { model: settings.model.name }),
    }),
    overview: publicMethod(core, () => overviewOf(core)),
    gc: makingRoom(core, collector.collect),
    close() {
      closed ??= collector.finishFirst().then(() => shutDown(core));
      return closed;
    },
    hosting: {
      authenticate: publicMethod(core, keyChecker(core)),
      sign: (purpose, text) => core.vault.sign(`server ${purpose}`, text),
      openLink: publicMethod(core, (token) => openLink(core, token)),
      advertise: (addresses) => core.owner.advertise(addresses),
      async findServer() {
        const owners = [...(await core.owner.survey()).alive.values()];
        const url = owners.find((owner) => owner.url && processStatus(owner.process) === 'running')?.url;
        return url ? { url, apiKey: peerKeyOf(core.vault) } : undefined;
      },
      onTurn: (listener) => void core.journal.listeners.push(listener),
      running: () => ({ awake: core.sessions.awakeCount, spare: core.spares.readyCount }),
      checkHealth: publicMethod(core, async () => void (await store.revision())),
    },
  };
}
