import type { Duplex } from 'node:stream';
import type { Variables } from '../api/chat.js';
import type { Limits } from '../api/inputs.js';
import type { OpenOptions } from '../api/options.js';

export type SandboxSpec = {
  /** Lower-case letters and digits. */
  id: string;
  /** False: it must exist already, and `start` fails with `NOT_FOUND` if its files are gone. */
  create: boolean;
  /** The snapshot that it is, or was, made from. */
  snapshot?: string;
  image?: string;
  limits: Limits;
  /** Grows with each new owner. A driver that several machines share refuses to stop a sandbox for an older one. */
  lease: number;
  /** Yield the CPU to other sandboxes until `promote`. */
  background: boolean;
};

export interface RunningSandbox {
  /** The guest's frames. It closes when the sandbox ends, with an error that says why if that was not asked for. */
  stream: Duplex;
  /** Variables that workloads need on this driver, over the guest's own. */
  env: Variables;
  /** Only without `keepSoftware`: it differs from an earlier start's if what was installed then is gone. */
  instance?: string;
  /** Only with `outliveOwner`: whether `stream` was cut at the far end, so that the sandbox may well be running on. */
  wasCutOff?(): boolean;
  promote(): Promise<void>;
  /** Asked after a command or step fails: the limit that the sandbox has hit since it was last asked, in a few words. */
  limitHit(): Promise<string | undefined>;
  /** Ends every process and keeps the files. Resolves once it can be started again. May be called twice. */
  stop(): Promise<void>;
}

export type Finding = {
  name: string;
  /** `fail` stops a run; `warn` does not. */
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  cure?: string;
};

/** Provides sandboxes. It knows nothing of chats, apps or steps. */
export interface Driver {
  readonly name: string;
  readonly can: {
    snapshot: boolean;
    /** Whether a sandbox runs on when its owner dies or stalls, so that `start` joins the guest that is there. */
    outliveOwner: boolean;
    /** Whether sleep keeps all files. If not, it keeps `/workspace` and `$HOME`, and the driver drops state.json. */
    keepSoftware: boolean;
    limitProcesses: boolean;
  };
  /** A sentence for each of an app's settings that this driver cannot honour. */
  unsupported(settings: { image?: string; limits: Limits; snapshot: boolean }): string[];
  /** Addresses of the machines that run its sandboxes, where this process may not see them as its own. Never rejects. */
  machineAddresses?(): Promise<string[]>;
  /** A start is likely in a moment, so whatever can be done for it ahead may begin. */
  expectStart?(): void;
  /** Fails with `SANDBOX_UNAVAILABLE`, and the cure, rather than run anything without isolation. */
  start(spec: SandboxSpec): Promise<RunningSandbox>;
  /** Deletes a sandbox, running or not, half-made or missing. */
  remove(id: string): Promise<void>;
  /** Turns a stopped sandbox into a snapshot, atomically. The sandbox is gone afterwards. */
  snapshot(id: string, snapshot: string): Promise<void>;
  removeSnapshot(snapshot: string): Promise<void>;
  /** All that it holds for this installation, half-made ones too. */
  list(): Promise<{ sandboxes: string[]; snapshots: string[] }>;
  /** Clears away what dead owners left beside their sandboxes' files. Safe while other owners are at work. */
  sweep(): Promise<void>;
  close(): Promise<void>;
}

export type DriverOptions = Pick<OpenOptions, 'docker' | 'kubernetes'> & {
  dataDir: string;
  /** Tells this store's sandboxes from others on the same engine. */
  installation: string;
};

export type DoctorOptions = Omit<DriverOptions, 'installation'> & { fix: boolean; say: (line: string) => void };

/** What each folder under `drivers/` exports from its `index.ts`. */
export type DriverModule = {
  openDriver(options: DriverOptions): Promise<Driver>;
  /** Checks the machine or engine and, with `fix`, installs what is missing, saying what. */
  diagnose(options: DoctorOptions): Promise<Finding[]>;
};
