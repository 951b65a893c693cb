import { Duplex, type Readable, type Writable } from 'node:stream';
import { WarmboxError } from '../../../api/errors.js';
import type { RunningSandbox } from '../../driver.js';
import { workloadEnvironment } from './environment.js';
import { startFailure } from './explain.js';
import { type Launcher, sendScript } from './launchers.js';
import type { Confinement } from './limits/index.js';
import { type MountPlan, mountScript } from './mount-script.js';
import { endRecordedProcesses, recordedProcesses, recordLauncher } from './process-record.js';
import { kill } from './processes.js';

type BootPlan = MountPlan & { confinement: Confinement };

/** Resolves while the guest is still booting, so that the caller's first frames wait for it and not the reverse. */
export async function runSandbox(launcher: Launcher, plan: BootPlan, onEnd: () => void): Promise<RunningSandbox> {
  const { folder, confinement } = plan;
  const { child, mounted, exited, closed, said } = launcher;
  const control = child.stdio?.[3];
  const { pid, stdin, stdout, stderr } = child;
  if (!pid || !stdin || !stdout || !stderr || !(control instanceof Duplex)) {
    await closed;
    throw startFailure(said());
  }
  recordLauncher(folder, pid);
  sendScript(launcher, mountScript(plan));
  control.end(() => control.destroy());
  const stream = joinPipes(stdin, stdout);
  let lastHeard = 0;
  let asked = false;
  let reason: WarmboxError | undefined;

  stdout.on('data', () => {
    lastHeard = Date.now();
  });

  async function whyItEnded(): Promise<WarmboxError> {
    const limit = await confinement.limitHit();
    if (!lastHeard && !limit) return startFailure(said());
    const cause = limit ? `it reached ${limit}` : 'its guest process was killed';
    return new WarmboxError(
      'SANDBOX_UNAVAILABLE',
      `The sandbox ended because ${cause}. Its files are kept: try again.`,
    );
  }

  const ended = exited.then(async () => {
    // Unread output would keep the pipe from closing.
    stdout.on('pause', () => stdout.resume()).resume();
    try {
      await endRecordedProcesses(folder, pid);
      await closed;
      if (!asked) reason ??= await whyItEnded();
      await confinement.release();
    } finally {
      onEnd();
      stream.destroy(reason);
    }
  });
  // Whoever calls `stop` hears of a failure, and the next start waits for the processes again.
  ended.catch(() => {});

  const end = () => {
    if (child.exitCode === null && child.signalCode === null) kill(recordedProcesses(folder, pid).init ?? -pid);
  };
  function stop(): Promise<void> {
    asked = true;
    end();
    return ended;
  }
  stream.on('close', stop);

  if (!(await mounted)) {
    await ended;
    throw reason;
  }
  confinement.watch({
    folder,
    lastHeard: () => lastHeard,
    init: () => recordedProcesses(folder, pid).init,
    end(error) {
      reason ??= error;
      end();
    },
  });
  return {
    stream,
    env: workloadEnvironment(),
    promote: async () => confinement.promote(),
    limitHit: confinement.limitHit,
    stop,
  };
}

/** The result does not end with the pipes, but when it is known why they did. */
function joinPipes(stdin: Writable, stdout: Readable): Duplex {
  const stream = new Duplex({
    read: () => stdout.resume(),
    writev(chunks, done) {
      stdin.cork();
      for (const [index, { chunk }] of chunks.entries()) {
        stdin.write(chunk, index === chunks.length - 1 ? () => done() : undefined);
      }
      stdin.uncork();
    },
    write: (chunk, _encoding, done) => stdin.write(chunk, () => done()),
    final: (done) => stdin.end(() => done()),
  });
  stdout.on('data', (chunk) => {
    if (!stream.destroyed && !stream.push(chunk)) stdout.pause();
  });
  for (const each of [stdin, stdout, stream]) each.on('error', () => {});
  return stream;
}
