import type { PrepareOptions } from '../api/chat.js';
import { chunksOf } from '../api/content.js';
import { toWarmboxError } from '../api/errors.js';
import type { SetupEvent, TurnReport } from '../api/results/turn.js';
import { roundMs } from '../api/round-ms.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { didSucceed, runSetup } from '../setup/run-setup.js';
import type { Sandbox } from '../setup/sandbox.js';
import { formatState } from '../setup/state.js';
import { newId } from '../store/ids.js';
import { updateSandbox } from '../store/sandboxes.js';
import { USER_FILES } from '../wire/protocol.js';
import { DRAFT_APP } from './chat-ref.js';
import { existingSandbox, freshSandbox } from './get-sandbox.js';
import { reclaim, restore } from './reclaim.js';
import { seedDraft } from './seed-draft.js';
import type { Awake, Session } from './session.js';

export type Ready = { sandbox: Sandbox; app: ResolvedApp };
type Arrival = { at: number; began: number };

/** A caller's listener hears of each step's end once, and cannot break a setup that others wait for. */
function listenerFor(session: Session, onEvent: PrepareOptions['onEvent']): PrepareOptions['onEvent'] {
  if (!onEvent) return undefined;
  const ended = new Set<string>();
  return (event: SetupEvent) => {
    if (event.type === 'step-start') ended.delete(event.step.key);
    if (event.type === 'step-end' && ended.size === ended.add(event.step.key).size) return;
    try {
      onEvent(event);
    } catch (error) {
      session.services.background.report(toWarmboxError(error));
    }
  };
}

/** From here on, whatever changes in the sandbox is the chat's own, and reclaim keeps it. */
async function endFirstSetup(session: Session, awake: Awake, signal?: AbortSignal): Promise<void> {
  const { sandbox } = awake;
  const { time } = await sandbox.guest.call('mark', null);
  await restore(session, awake, 'rest', signal);
  if (session.ref.app === DRAFT_APP) await seedDraft(session, sandbox);
  const { archive } = session.lease.row;
  // With no record of what is deployed, the next turn would trust a version's folder that the archive holds part of.
  if (archive !== null && !sandbox.state.deployed) {
    await sandbox.guest.call('writeState', { text: formatState({ ...sandbox.state, deployed: {} }) });
  }
  await session.lease.update({ archive: null }, (db) => updateSandbox(db, sandbox.id, null, { mark: time }));
  awake.mark = time;
  if (archive !== null) await session.services.store.blobs.remove(archive);
}

/** Gets the chat's sandbox and brings it up to date. In turn, with the lease held. */
async function setUp(
  session: Session,
  app: ResolvedApp,
  options: PrepareOptions,
  { at, began }: Arrival,
): Promise<Ready & { report: TurnReport }> {
  const { signal, rerun } = options;
  const onEvent = listenerFor(session, options.onEvent);
  let awake = session.awake ?? (await existingSandbox(session, app));
  if (awake && awake.sandbox.image !== app.settings.image) {
    await reclaim(session, app);
    awake = undefined;
  }
  awake ??= await freshSandbox(session, app, { signal, onEvent });
  const { sandbox, arrival } = awake;
  const start = arrival?.start ?? 'warm';
  onEvent?.({ type: 'sandbox', start });

  if (awake.mark === null) await restore(session, awake, 'skill-data', signal);
  const { lastSetup } = session;
  const waitedFor =
    lastSetup?.fingerprint === app.fingerprint && lastSetup.endedAt > began ? lastSetup.failed : undefined;
  const earlier = arrival?.steps.length ? arrival.steps : waitedFor;
  const { blobs } = session.services.store;
  const { steps, warnings, savedMs } = await runSetup({ sandbox, app, blobs, signal, onEvent, rerun, earlier });
  if (awake.mark === null) await endFirstSetup(session, awake, signal);
  awake.arrival = undefined;

  const ended = performance.now();
  if (!waitedFor)
    session.lastSetup = {
      fingerprint: app.fingerprint,
      endedAt: ended,
      failed: steps.filter((step) => !didSucceed(step)),
    };
  const report = {
    id: newId(),
    at,
    start,
    durationMs: roundMs(ended - began),
    // A chat that waited for its spare or snapshot to be made did not save that time.
    savedMs: roundMs(arrival?.steps.length ? Math.max(0, savedMs - (ended - began)) : savedMs),
    warnings: arrival ? [...new Set([...session.notices.splice(0), ...arrival.warnings, ...warnings])] : warnings,
    files: [],
    skills: app.skills.map((skill) => ({ ...skill })),
    steps,
  };
  return { sandbox, app, report };
}

/** One turn's preparation, attachments and all. */
export async function prepare(session: Session, options: PrepareOptions): Promise<TurnReport> {
  const { signal, env = {}, secrets = {}, files = [] } = options;
  const arrival = { at: Date.now(), began: performance.now() };
  const { sandbox, report, row } = await session.interruptibly(async (signal) => {
    const app = await session.resolveApp();
    await session.hold(true, signal);
    // Before anything can fail: the last end user's secrets must not reach this one's commands.
    session.turn = { env, secrets };
    const prepared = await setUp(session, app, { ...options, signal }, arrival);
    return { ...prepared, row: session.lease.row };
  }, signal);
  const { erasures } = session;
  try {
    // Out of turn, so that a slow upload holds up no other call.
    for (const { name, data } of files) {
      const params = { path: `${USER_FILES}/${name}`, keepExisting: true };
      report.files.push((await sandbox.guest.call('writeFile', params, { input: chunksOf(data), signal })).path);
      report.durationMs = roundMs(performance.now() - arrival.began);
    }
  } finally {
    if (session.erasures === erasures) await session.services.journal.addTurn(row, report);
  }
  return report;
}

/** A sandbox for a command, after any setup that is running; or for `files`, which needs no step run. */
export async function ready(session: Session, need: 'commands' | 'files', signal?: AbortSignal): Promise<Ready> {
  const arrival = { at: Date.now(), began: performance.now() };
  if (need === 'files' && session.awake && session.awake.mark !== null) {
    // Files stay in reach while a later step runs.
    const app = await session.resolveApp();
    const sandbox = (await session.lease.check()) && session.awake?.sandbox;
    if (sandbox && !sandbox.isStopped && !sandbox.guest.isClosed && !session.isEnding) return { sandbox, app };
  }
  return session.interruptibly(async (signal) => {
    const app = await session.resolveApp();
    await session.hold(true, signal);
    const awake = session.awake ?? (await existingSandbox(session, app));
    const isSetUp =
      awake && (need === 'files' ? awake.mark !== null : !awake.arrival && awake.sandbox.image === app.settings.image);
    if (isSetUp) {
      awake.sandbox.apply(app);
      return { sandbox: awake.sandbox, app };
    }
    const prepared = await setUp(session, app, { signal }, arrival);
    await session.services.journal.addTurn(session.lease.row, prepared.report);
    return prepared;
  }, signal);
}
