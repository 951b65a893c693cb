import { existingSandbox } from './get-sandbox.js';
import type { Session } from './session.js';

/** Ends the chat's processes and its turn, and keeps its files. */
export function sleep(session: Session): Promise<void> {
  return session.inTurn(async () => {
    if (!(await session.hold(false))) return;
    // A container runs on after its owner's death, and is stopped by joining it.
    if (session.lease.isInherited && session.services.sandboxes.engine.driver.can.outliveOwner) {
      await existingSandbox(session, await session.resolveApp());
    }
    await session.letGo();
    session.lease.isInherited = false;
    session.forgetTurn();
  });
}
