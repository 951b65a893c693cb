import type { CheckOptions } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import { DEFAULT_SETUP_TIMEOUT_SECONDS, MAX_SETUP_TIMEOUT_SECONDS, setupTimeoutSchema } from '../api/inputs.js';
import { parseInput } from '../api/parse-input.js';
import type { CheckReport, PublishResult } from '../api/results/skill.js';
import { parseState } from '../setup/state.js';
import { adHocChat } from './chats-api.js';
import type { Core } from './core.js';

/** Runs a stored version's entrypoint twice in a throwaway sandbox, on past its timeout, and judges it. */
export async function checkVersion(core: Core, published: PublishResult, options: CheckOptions): Promise<CheckReport> {
  const { name, versionId } = published;
  const { env, secrets, signal, onEvent } = options;
  const binding = `${name}@${versionId}`;
  const [version] = await core.library.resolve([binding]);
  if (!version) throw new WarmboxError('NOT_FOUND', `${name} was removed while it was being checked. Try again.`);
  const given = parseInput(setupTimeoutSchema.optional(), options.setupTimeoutSeconds, 'setup timeout');
  const timeoutSeconds = given ?? version.setupTimeoutSeconds ?? DEFAULT_SETUP_TIMEOUT_SECONDS;
  const warnings = [...published.warnings];
  const report: CheckReport = { name, versionId, ok: true, problems: [], warnings, timeoutSeconds, leftRunning: [] };
  if (!version.hasEntrypoint) return report;

  const chat = await adHocChat(core, {
    skills: [binding],
    env,
    secrets,
    setupTimeoutSeconds: MAX_SETUP_TIMEOUT_SECONDS,
  });
  try {
    const first = await chat.prepare({ signal, onEvent });
    const [firstRun] = first.steps;
    warnings.push(...first.warnings);
    if (firstRun?.status !== 'ran') {
      return {
        ...report,
        firstRun,
        ok: false,
        problems: [`entrypoint.sh failed: ${firstRun?.reason}. Its log shows where.`],
      };
    }
    const seconds = firstRun.durationMs / 1000;
    // Twice what it took, in tens of seconds: networks and machines are often slower than the author's.
    const neededTimeoutSeconds = Math.min(Math.ceil(seconds / 5) * 10, MAX_SETUP_TIMEOUT_SECONDS);
    const cure = `Set metadata.setup-timeout to ${neededTimeoutSeconds} in SKILL.md.`;
    const took = `entrypoint.sh took ${seconds.toFixed(1)} s`;
    if (seconds > timeoutSeconds) report.problems.push(`${took}, and a turn gives it ${timeoutSeconds} s. ${cure}`);
    else if (seconds * 2 > timeoutSeconds)
      warnings.push(`${took} of its ${timeoutSeconds} s, so a slower network may time it out. ${cure}`);

    const { leftRunning = [], onWake } = parseState(JSON.stringify(await chat.state()))?.steps[versionId] ?? {};
    if (leftRunning.length > 0 && onWake === undefined) {
      warnings.push(
        'Sleep will end the processes that it leaves running, and no snapshot can be made. Append the command that starts them to $WARMBOX_ON_WAKE.',
      );
    }
    const [secondRun] = (await chat.prepare({ signal, onEvent, rerun: 'all' })).steps;
    if (secondRun?.status !== 'ran') {
      warnings.push(
        `A second run in the same sandbox failed (${secondRun?.reason}). Make it safe to repeat: a turn tries it again after any failure.`,
      );
    }
    return { ...report, ok: report.problems.length === 0, neededTimeoutSeconds, firstRun, secondRun, leftRunning };
  } finally {
    // If the warmbox is closing, `gc` gets it.
    await chat.remove().catch(() => {});
  }
}
