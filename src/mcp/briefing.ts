import { failedSteps, skillsPrompt } from '../agent/skills-prompt.js';
import type { TurnReport } from '../api/results/turn.js';

const NOT_READY =
  'You have a Linux sandbox of your own. It is still being set up: call sandbox_ls, whose result will list its skills.';

/** What a session's model has been told. MCP cannot change a system prompt, so changes travel with tool results. */
export type Briefing = {
  current(): string;
  /** Keeps the warnings of a turn that the model was not told of, since a report gives some only once. */
  missed(report: TurnReport): void;
  /** The prompt for this turn, if the model does not know all of it yet. */
  news(report: TurnReport): string | undefined;
};

export function createBriefing(): Briefing {
  let prompt = NOT_READY;
  let told: string | undefined;
  let warned: string[] = [];
  const unsaid: string[] = [];
  return {
    current: () => prompt,
    missed: (report) => unsaid.push(...report.warnings),
    news(latest) {
      const report = { ...latest, warnings: [...new Set([...unsaid.splice(0), ...latest.warnings])] };
      // Logs are left out: a step that fails on every turn is news once.
      const facts = JSON.stringify([report.skills, failedSteps(report).map(({ key }) => key)]);
      const known = facts === told && report.warnings.every((warning) => warned.includes(warning));
      told = facts;
      warned = report.warnings;
      prompt = skillsPrompt(report);
      return known ? undefined : prompt;
    },
  };
}
