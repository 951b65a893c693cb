import { codeOf } from '../api/errors.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { coldSandbox, newSandbox, type Waiting } from '../lifecycle/new-sandbox.js';
import type { Sandbox } from '../setup/sandbox.js';
import { deleteSandbox, findSandbox, updateSandbox } from '../store/sandboxes.js';
import { takenOver } from './lease.js';
import type { Awake, Session } from './session.js';

function settle(session: Session, awake: Awake): Awake {
  awake.sandbox.checkOwner = async () => {
    if (!(await session.lease.check(true))) throw takenOver();
  };
  session.awake = awake;
  session.lease.isInherited = false;
  return awake;
}

/** The chat's sandbox, woken if it is asleep. Undefined if it has none. In turn, with the lease held. */
export async function existingSandbox(session: Session, app: ResolvedApp): Promise<Awake | undefined> {
  if (session.awake) return session.awake;
  const { store, sandboxes } = session.services;
  const chat = session.lease.row;
  const row = chat.sandbox === null ? undefined : await findSandbox(store.db, chat.sandbox);
  if (!row) return undefined;
  let sandbox: Sandbox;
  try {
    sandbox = await sandboxes.start(row, app, { lease: chat.lease, background: false });
  } catch (error) {
    if (codeOf(error) !== 'NOT_FOUND') throw error;
    await session.lease.update({ sandbox: null }, (db) => deleteSandbox(db, row.id));
    session.notices.push("This chat's sandbox was deleted outside warmbox, and its files with it. It has a new one.");
    return undefined;
  }
  return settle(session, { sandbox, mark: row.mark, arrival: { start: 'wake', steps: [], warnings: [] } });
}

/** Gives the chat a new sandbox: a spare, one from the app's snapshot, or a cold one. In turn, with the lease held. */
export async function freshSandbox(session: Session, app: ResolvedApp, waiting: Waiting): Promise<Awake> {
  const { services, lease } = session;
  const options = { lease: lease.row.lease, background: false };
  const { sandbox, ...arrival } = lease.row.mustRunSteps
    ? await coldSandbox(services.sandboxes, app, options)
    : ((await services.spares.take(app, waiting)) ?? (await newSandbox(services, app, { ...options, ...waiting })));
  try {
    services.background.closing.throwIfAborted();
    await lease.update({ sandbox: sandbox.id }, async (db) => {
      // `gc` takes the sandboxes of an owner that has stalled.
      if (!(await updateSandbox(db, sandbox.id, services.owner.id, { owner: null, spareFor: null, steps: null })))
        throw takenOver();
    });
  } catch (error) {
    services.background.run(services.sandboxes.discard(sandbox));
    throw error;
  }
  return settle(session, { sandbox, mark: null, arrival });
}
