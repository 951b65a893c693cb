import type { Variables } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import type { Mirrors } from '../api/options.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { createEgress, type Egress } from '../network/egress.js';
import type { Driver, RunningSandbox, SandboxSpec } from '../sandbox/driver.js';
import { connectGuest, type Guest } from '../sandbox/guest.js';
import { emptyState, keepKeys, parseState, type SetupState } from './state.js';
import { environmentOf } from './variables.js';

export type Engine = { driver: Driver; mirrors: Mirrors };
type Connection = { running: RunningSandbox; guest: Guest };

async function connect(driver: Driver, spec: SandboxSpec, egress: Egress): Promise<Connection> {
  const running = await driver.start(spec);
  const processLimit = driver.can.limitProcesses ? spec.limits.processes : undefined;
  try {
    return { running, guest: await connectGuest(running.stream, { lease: spec.lease, processLimit, egress }) };
  } catch (error) {
    await running.stop();
    throw error;
  }
}

/** A running sandbox: its guest, its way out to the network, and what the host last knew of its setup. */
export class Sandbox {
  /** state.json as last read or written, or as it would be had it been writable. */
  state: SetupState = emptyState;
  /** Until the first setup since it started has ended: the steps that need their wake commands no more. */
  awakeSteps: Set<string> | undefined;
  /** Someone has ended it on purpose. */
  isStopped = false;
  /** Asked before a restart, which must not end a sandbox that another process has taken over. */
  checkOwner: () => Promise<void> = async () => {};
  private read: { text: string | null; state: SetupState | undefined } = { text: null, state: undefined };
  private applied: { app: ResolvedApp; state: SetupState; guest: Guest } | undefined;
  private restarting: Promise<boolean> | undefined;

  private constructor(
    private readonly driver: Driver,
    private spec: SandboxSpec,
    readonly egress: Egress,
    private connection: Connection,
  ) {
    this.awakeSteps = connection.guest.hello.resumed ? undefined : new Set();
  }

  static async start({ driver, mirrors }: Engine, spec: SandboxSpec, app: ResolvedApp): Promise<Sandbox> {
    const egress = createEgress(app.settings.network, mirrors, { machineAddresses: driver.machineAddresses });
    try {
      return new Sandbox(driver, { ...spec, create: false }, egress, await connect(driver, spec, egress));
    } catch (error) {
      egress.close();
      throw error;
    }
  }

  get id(): string {
    return this.spec.id;
  }

  get image(): string | undefined {
    return this.spec.image;
  }

  get guest(): Guest {
    return this.connection.guest;
  }

  /** The environment before any app or step has a say. */
  get baseEnv(): Variables {
    return { ...this.guest.hello.env, ...this.connection.running.env, ...this.egress.env() };
  }

  /** Parses state.json only when its text has changed, so that an unchanged state is the same object. */
  parse(text: string | null): SetupState | undefined {
    if (text !== this.read.text) this.read = { text, state: parseState(text) };
    return this.read.state;
  }

  /** Makes later calls see the app's policy and variables. Costs nothing when they do already. */
  apply(app: ResolvedApp): void {
    const { state, guest, applied } = this;
    if (applied?.app.fingerprint === app.fingerprint && applied.state === state && applied.guest === guest) return;
    this.applied = { app, state, guest };
    this.egress.setPolicy(app.settings.network);
    // Calls begin in order, so there is no need to wait, and a lost connection fails the next one too.
    const env = environmentOf(this.baseEnv, app, state);
    guest.call('configure', { env, egress: this.egress.routes() }).catch(() => {});
  }

  async promote(): Promise<void> {
    if (!this.spec.background) return;
    this.spec = { ...this.spec, background: false };
    await this.connection.running.promote();
  }

  limitHit(): Promise<string | undefined> {
    return this.connection.running.limitHit().catch(() => undefined);
  }

  /** Its connection is lost, but starting it again may find it running, with all its software. */
  get wasCutOff(): boolean {
    return this.connection.running.wasCutOff?.() ?? false;
  }

  /** Starts it again with its files, after something inside has killed the guest. False if its software is gone. */
  restart(): Promise<boolean> {
    const checkWanted = (): void => {
      if (this.isStopped)
        throw new WarmboxError('SANDBOX_UNAVAILABLE', 'The sandbox was stopped during setup. Try the turn again.');
    };
    this.restarting = (async () => {
      checkWanted();
      await this.checkOwner();
      const { running } = this.connection;
      if (!this.wasCutOff) await running.stop();
      checkWanted();
      this.connection = await connect(this.driver, this.spec, this.egress);
      const isKept = this.connection.running.instance === running.instance;
      if (!isKept) this.state = keepKeys(this.state, (key) => key in this.state.failures);
      return isKept;
    })();
    return this.restarting;
  }

  /** Lets go of it without ending it, for when it is another owner's now. */
  detach(): void {
    this.isStopped = true;
    this.egress.close();
    this.guest.close();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.restarting?.catch(() => {});
    try {
      await this.connection.running.stop();
    } finally {
      this.detach();
    }
  }
}
