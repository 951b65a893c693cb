import type { StoredVersion } from '../skills/library.js';
import { PROJECTS, SKILL_LINKS } from '../wire/protocol.js';
import { attempt, type SetupRun, saveState } from './setup-run.js';

/** Deploys `versions`, and mends the links if they need it. Returns the ids that could not be deployed. */
export async function deployVersions(run: SetupRun, versions: StoredVersion[], links: string[]): Promise<Set<string>> {
  const { sandbox, app, signal } = run;
  const failed = new Set<string>();
  for (const { name, versionId, blob } of versions) {
    run.onEvent?.({ type: 'deploy', skill: name, versionId });
    const deploy = (): Promise<null> =>
      sandbox.guest.call('deploy', { path: `${PROJECTS}/${versionId}` }, { input: run.blobs.read(blob), signal });
    if (!(await attempt(run, `deploy ${name}`, deploy))) failed.add(versionId);
  }

  const { state } = sandbox;
  const names = Object.keys(app.links);
  const present = new Set(links);
  const wasLinked =
    state.linksHash === undefined ? names.length + links.length === 0 : state.linksHash === app.linksHash;
  if (wasLinked && versions.length === 0 && names.every((name) => present.has(name))) return failed;

  const linked = await attempt(run, `link the skills in ${SKILL_LINKS}`, async () => {
    for (const name of (await sandbox.guest.call('link', { links: app.links })).blocked) {
      run.warnings.add(
        `${SKILL_LINKS}/${name} is one of the chat's own files, so the skill has no link there. Use its location.`,
      );
    }
  });
  const deployed = app.versions
    .filter(({ versionId }) => !failed.has(versionId))
    .map(({ versionId, name }) => [versionId, name]);
  await saveState(run, { ...state, deployed: Object.fromEntries(deployed), linksHash: linked ? app.linksHash : '' });
  return failed;
}
