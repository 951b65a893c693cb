import { setTimeout as delay } from 'node:timers/promises';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { Warmbox } from 'warmbox';
import { publishSkills, toFirstOutput } from './fixtures.js';
import { oneBwrap, oneSpawn, type Report, runProgram, scratchFolder, sideBySide } from './measure.js';

async function warmTurns(box: Warmbox, report: Report): Promise<void> {
  const skills = await publishSkills(box, 50);
  await box.apps.save({ id: 'one', startupScript: 'export MODE=fast', skills: skills.slice(0, 1) });
  await box.apps.save({ id: 'fifty', startupScript: 'export MODE=fast', skills });
  const [one, fifty] = [box.chat('one', 'chat'), box.chat('fifty', 'chat')];
  const exec = (): Promise<unknown> => one.exec('true');
  const hot = await sideBySide(
    { one: () => one.prepare(), fifty: () => fifty.prepare(), exec, spawn: oneSpawn },
    { rounds: 1000, batch: 50 },
  );
  const baseline = { name: 'spawn', figure: hot.spawn };
  report({ name: 'warm turn, 1 skill', figure: hot.one, baseline, target: { atMost: 0.25 } });
  report({ name: 'warm turn, 50 skills', figure: hot.fifty, baseline, target: { atMost: 0.5 } });
  report({ name: "`exec('true')`, back to back", figure: hot.exec, baseline, target: { atMost: 1.25 } });

  const before = (): Promise<void> => delay(50);
  const paused = await sideBySide({ exec: { before, run: exec }, spawn: { before, run: oneSpawn } }, { rounds: 80 });
  report({
    name: "`exec('true')` after a pause of 50 ms",
    figure: paused.exec,
    baseline: { name: 'spawn, after the pause', figure: paused.spawn },
    target: { atMost: 0.6 },
  });

  await SandboxManager.initialize({
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: [scratchFolder()], denyWrite: [] },
  });
  const wrapped = async (): Promise<void> => runProgram('sh', ['-c', await SandboxManager.wrapWithSandbox('true')]);
  const peer = await sideBySide({ exec, wrapped }, { rounds: 50, batch: 10 }).finally(() => SandboxManager.reset());
  report({
    name: "`exec('true')` beside a peer",
    figure: peer.exec,
    baseline: { name: '`@anthropic-ai/sandbox-runtime`', figure: peer.wrapped },
    target: { fasterBy: 5 },
  });
}

async function starts(box: Warmbox, report: Report): Promise<void> {
  await box.apps.save({ id: 'plain' });
  const sleeper = box.chat('one', 'chat');
  const { fresh, wake, bwrap } = await sideBySide(
    {
      fresh: {
        run: (round) => toFirstOutput(box.chat('plain', `${round}`), 'cold'),
        after: (round) => box.chat('plain', `${round}`).remove(),
      },
      wake: { before: () => sleeper.sleep(), run: () => toFirstOutput(sleeper, 'wake'), after: () => sleeper.sleep() },
      bwrap: oneBwrap,
    },
    { rounds: 60, batch: 10 },
  );
  const baseline = { name: 'bwrap', figure: bwrap };
  report({ name: 'new chat with no scripts, to first output', figure: fresh, baseline, target: { atMost: 10 } });
  report({ name: 'wake, to first output', figure: wake, baseline, target: { atMost: 10 } });
}

async function commandLine(report: Report, inherited: NodeJS.ProcessEnv, note?: string): Promise<void> {
  const env = { ...inherited, WARMBOX_DATA_DIR: scratchFolder() };
  const { run, node } = await sideBySide(
    {
      run: () => runProgram(process.execPath, ['dist/cli.cjs', 'run', '--chat', 'kept', '--', 'true'], env),
      node: () => runProgram(process.execPath, ['-e', '0'], env),
    },
    { rounds: 40, batch: 5 },
  );
  report({
    name: '`warmbox run -- true` on an existing chat',
    note,
    figure: run,
    baseline: { name: '`node -e 0`', figure: node },
    target: { atMost: 5 },
  });
}

export async function run(report: Report): Promise<void> {
  const box = await Warmbox.open({ dataDir: scratchFolder() });
  try {
    await warmTurns(box, report);
    await starts(box, report);
  } finally {
    await box.close();
  }
  // Node reads NODE_EXTRA_CA_CERTS as it starts, which slows both alike and so flatters the ratio.
  const { NODE_EXTRA_CA_CERTS: extraCertificates, ...plain } = process.env;
  await commandLine(report, plain);
  if (extraCertificates) await commandLine(report, process.env, 'with `NODE_EXTRA_CA_CERTS` set');
}
