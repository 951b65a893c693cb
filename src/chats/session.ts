import type { Variables } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import type { StartKind, StepReport } from '../api/results/turn.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { Queue } from '../lifecycle/queue.js';
import type { SpareServices } from '../lifecycle/spare.js';
import type { SparePool } from '../lifecycle/spare-pool.js';
import type { Sandbox } from '../setup/sandbox.js';
import type { Library } from '../skills/library.js';
import type { ChatRef } from '../store/chats.js';
import { settingsIdOf } from './chat-ref.js';
import type { Journal } from './journal.js';
import { Lease } from './lease.js';
import type { ProcessTable } from './processes.js';

export type ChatServices = SpareServices & {
  spares: SparePool;
  journal: Journal;
  library: Library;
  busyWaitMs: number;
};

/** One end user's. */
export type TurnVariables = { env: Variables; secrets: Variables };

/** A chat's running sandbox. */
export type Awake = {
  sandbox: Sandbox;
  /** When its first setup ended; null until then. */
  mark: number | null;
  /** How it came to be awake, until a turn has reported that. */
  arrival?: { start: StartKind; steps: StepReport[]; warnings: string[] };
};

/** One chat in this process, for as long as it is awake or a call is using it. */
export class Session {
  readonly lease: Lease;
  awake: Awake | undefined;
  /** The latest turn's own variables. They are kept nowhere else. */
  turn: TurnVariables = { env: {}, secrets: {} };
  /** The steps that failed in the latest setup, for the turns that were waiting for it. */
  lastSetup: { fingerprint: string; endedAt: number; failed: StepReport[] } | undefined;
  /** Warnings for the next report. */
  notices: string[] = [];
  processes: ProcessTable | undefined;
  /** Its sandbox is being stopped or archived, so a call to it now would fail or be lost. */
  isEnding = false;
  /** Grows when the conversation is deleted. */
  erasures = 0;
  /** Calls, commands and terminals under way. A chat with any is not idle. */
  users = 0;
  idleTimer: NodeJS.Timeout | undefined;
  /** One model's turn at a time, so that each sees the whole of the last. */
  readonly sends = new Queue();
  interruption = new AbortController();
  private currentWork = new AbortController();
  private readonly queue = new Queue();

  constructor(
    readonly services: ChatServices,
    readonly ref: ChatRef,
  ) {
    this.lease = new Lease(services, ref);
  }

  resolveApp(): Promise<ResolvedApp> {
    return this.services.apps.resolve(settingsIdOf(this.ref));
  }

  forgetTurn(): void {
    this.turn = { env: {}, secrets: {} };
  }

  /** Setup and each change to the sandbox's life take turns here. Commands only pass through. */
  inTurn<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.queue.run(work, signal);
  }

  /** Ends the setup or model's turn that is under way, and the calls that are waiting for it. */
  interrupt(): void {
    this.interruption.abort();
    this.interruption = new AbortController();
    this.currentWork.abort();
  }

  /** Runs `work` in turn, unless `interrupt` comes first. Its signal aborts if that comes later, or `signal` aborts. */
  interruptibly<T>(work: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const interrupted = this.interruption.signal;
    return this.inTurn(async () => {
      // Used again until it aborts: a new controller is a tenth of a warm turn.
      if (this.currentWork.signal.aborted) this.currentWork = new AbortController();
      const abort = (): void => this.currentWork.abort();
      signal?.addEventListener('abort', abort);
      try {
        interrupted.throwIfAborted();
        return await work(this.currentWork.signal);
      } catch (error) {
        if (!interrupted.aborted) throw error;
        const message = 'The chat was cleared or removed, or its warmbox closed, during this call.';
        throw new WarmboxError('SANDBOX_UNAVAILABLE', message);
      } finally {
        signal?.removeEventListener('abort', abort);
      }
    }, signal);
  }

  /** Makes sure of the lease, in turn. Afterwards `awake` is a sandbox that works, or nothing. */
  async hold(create: boolean, signal?: AbortSignal): Promise<boolean> {
    const isLost = this.awake?.sandbox.guest.isClosed ?? false;
    if (isLost && this.awake?.sandbox.wasCutOff) this.leaveRunning();
    if ((isLost && this.awake) || !(await this.lease.check())) await this.letGo();
    return this.lease.isHeld || this.lease.take(create, signal);
  }

  /** The next start joins the sandbox if it is still there, so a broken connection costs no process and no step. */
  private leaveRunning(): void {
    this.awake?.sandbox.detach();
    this.awake = undefined;
    this.lastSetup = undefined;
    this.lease.isInherited = true;
  }

  /** Stops the sandbox, unless another process has taken the chat and with it the sandbox. */
  async stopSandbox(): Promise<void> {
    const sandbox = this.awake?.sandbox;
    if (!sandbox) return;
    if (await this.lease.check(true).catch(() => !this.services.sandboxes.engine.driver.can.outliveOwner))
      await sandbox.stop();
    else sandbox.detach();
  }

  /** The same, in turn. */
  async letGo(): Promise<void> {
    this.isEnding = true;
    try {
      await this.stopSandbox();
    } finally {
      this.isEnding = false;
      this.awake = undefined;
      this.lastSetup = undefined;
    }
  }
}
