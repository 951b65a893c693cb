import { deleteApp } from '../store/apps.js';
import { deleteChat, deleteConversation } from '../store/chats.js';
import { deleteSandbox } from '../store/sandboxes.js';
import { hasOwnSettings, settingsIdOf } from './chat-ref.js';
import type { Session } from './session.js';

/** Clear Chat, or with `entirely` the chat's removal. Neither wakes it, and both cut a running setup short. */
export async function erase(session: Session, entirely: boolean): Promise<void> {
  const { store, journal, sandboxes, apps } = session.services;
  const { ref, lease } = session;
  session.interrupt();
  await session.stopSandbox();
  await session.inTurn(async () => {
    const exists = await session.hold(false);
    if (exists) {
      session.erasures++;
      await session.letGo();
      await journal.flush().catch(() => {});
      session.processes = undefined;
      session.forgetTurn();
      const { key, sandbox, archive, temporary } = lease.row;
      await lease.update({ sandbox: null, archive: null, mustRunSteps: 1, failingTurn: null }, async (db) => {
        await (entirely ? deleteChat(db, key) : deleteConversation(db, key));
        if (sandbox !== null) await deleteSandbox(db, sandbox);
        if (entirely && hasOwnSettings(ref)) await deleteApp(db, settingsIdOf(ref));
      });
      if (entirely) await lease.release();
      if (archive !== null) await store.blobs.remove(archive);
      if (!temporary) await store.forgetDeleted();
      if (sandbox !== null) await sandboxes.engine.driver.remove(sandbox);
    }
    if (entirely && hasOwnSettings(ref)) await apps.remove(settingsIdOf(ref));
  });
}
