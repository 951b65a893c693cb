import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Variables } from '../api/chat.js';
import { type AppSettings, DEFAULT_SETUP_TIMEOUT_SECONDS } from '../api/inputs.js';
import type { TurnReport } from '../api/results/turn.js';
import type { StoredVersion } from '../skills/library.js';
import { PROJECTS } from '../wire/protocol.js';

/** One setup script. */
export type Step = { key: string; timeoutSeconds: number } & (
  | { kind: 'startup'; script: string }
  | { kind: 'skill'; skill: string }
);

/** An app with each binding resolved to a version, and all that follows from that. Never changed once made. */
export type ResolvedApp = {
  id: string;
  settings: AppSettings;
  secrets: Variables;
  versions: StoredVersion[];
  steps: Step[];
  /** Each name in `/workspace/skills`, and its target. */
  links: Record<string, string>;
  linksHash: string;
  skills: TurnReport['skills'];
  warnings: string[];
  /** Differs after any change to the app or a bound version, but for its number of spares. */
  fingerprint: string;
  /** Differs after any change that can alter what the steps leave on disk. */
  snapshotKey: string;
};

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

function stepsOf({ startupScript: script, setupTimeoutSeconds }: AppSettings, versions: StoredVersion[]): Step[] {
  const timeout = (own?: number): number => setupTimeoutSeconds ?? own ?? DEFAULT_SETUP_TIMEOUT_SECONDS;
  const steps: Step[] = script.trim()
    ? [{ kind: 'startup', key: `sha256:${sha256(script)}`, script, timeoutSeconds: timeout() }]
    : [];
  for (const { name, versionId, hasEntrypoint, setupTimeoutSeconds: own } of versions) {
    if (hasEntrypoint) steps.push({ kind: 'skill', key: versionId, skill: name, timeoutSeconds: timeout(own) });
  }
  return steps;
}

function linkSkills(versions: StoredVersion[]): Pick<ResolvedApp, 'links' | 'skills' | 'warnings'> {
  const linked = new Map<string, { target: string; binding: string }>();
  const skills: TurnReport['skills'] = [];
  const warnings: string[] = [];
  for (const { name: binding, versionId, skills: entries } of versions) {
    for (const { name, description, path } of entries) {
      const location = `${PROJECTS}/${versionId}/${path}`;
      const earlier = linked.get(name);
      if (earlier)
        warnings.push(
          `Two skills are named ${name}. skills/${name} is the one from ${earlier.binding}; the other is at ${location}.`,
        );
      else linked.set(name, { target: posix.dirname(location), binding });
      skills.push({ name, description, versionId, location });
    }
  }
  return { links: Object.fromEntries([...linked].map(([name, { target }]) => [name, target])), skills, warnings };
}

/** `sign` must be keyed: the fingerprint covers the secrets, and is written inside sandboxes. */
export function resolveApp(
  app: Pick<ResolvedApp, 'id' | 'settings' | 'secrets' | 'versions'>,
  sign: (text: string) => string,
): ResolvedApp {
  const { id, settings, secrets, versions } = app;
  const { startupScript, image, env, network, spares: _, skills: __, ...rest } = settings;
  const sorted = (variables: Variables): unknown => Object.entries(variables).sort();
  const versionIds = versions.map(({ versionId }) => versionId);
  const snapshotKey = sign(
    JSON.stringify([id, startupScript, versionIds, image, sorted(env), sorted(secrets), network]),
  );
  const linked = linkSkills(versions);
  return {
    ...app,
    ...linked,
    linksHash: sha256(JSON.stringify(linked.links)).slice(0, 16),
    steps: stepsOf(settings, versions),
    snapshotKey,
    fingerprint: sign(JSON.stringify([snapshotKey, rest])),
  };
}
