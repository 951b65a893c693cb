import { appIdSchema, appInputSchema, namePageSchema } from '../api/inputs.js';
import { parseInput } from '../api/parse-input.js';
import type { AppPreview } from '../api/results/app.js';
import type { Apps } from '../api/warmbox.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { appStatus } from '../lifecycle/app-status.js';
import { type Found, planSetup } from '../setup/plan-setup.js';
import { identityOf } from '../setup/run-setup.js';
import { emptyState, withSuccess } from '../setup/state.js';
import { pageOfChats } from '../store/chats.js';
import { revokeKeys } from '../store/keys.js';
import { type Core, publicMethod } from './core.js';

export function checkedAppId(id: string): string {
  return parseInput(appIdSchema, id, 'app id');
}

/** What a sandbox holds once `app` is set up in it. */
function setUpFor(app: ResolvedApp): Found {
  const deployed = Object.fromEntries(app.versions.map(({ versionId, name }) => [versionId, name]));
  const recorded = app.steps.reduce((state, step) => withSuccess(state, step, { durationMs: 0 }), emptyState);
  return { state: { ...recorded, deployed }, projects: new Set(Object.keys(deployed)) };
}

function previewSteps(before: ResolvedApp | undefined, after: ResolvedApp): AppPreview['steps'] {
  const keepsSandbox = before && before.settings.image === after.settings.image;
  const found = keepsSandbox ? setUpFor(before) : { state: undefined, projects: new Set<string>() };
  return planSetup(after, found, undefined, 0).steps.map(({ step, action, reason }) => ({
    ...identityOf(step, reason),
    runs: action === 'run',
  }));
}

export function appsApi(core: Core): Apps {
  const { apps, store, snapshots, spares } = core;
  const warningsOf = (app: ResolvedApp): string[] => [
    ...app.warnings,
    ...core.sandboxes.engine.driver.unsupported(app.settings),
  ];

  async function removeChats(app: string): Promise<void> {
    for (;;) {
      const { rows } = await pageOfChats(store.db, { app, limit: 8 });
      if (rows.length === 0) return;
      await Promise.all(rows.map(({ id }) => core.chat(app, id).remove()));
    }
  }

  return {
    save: publicMethod(core, async (input) => {
      const { id, ...settings } = parseInput(appInputSchema, input, 'app');
      const saved = await apps.save(id, settings);
      return { ...saved, warnings: warningsOf(await apps.resolve(id)) };
    }),
    preview: publicMethod(core, async (input) => {
      const { id, ...settings } = parseInput(appInputSchema, input, 'app');
      const after = await apps.draftOf(id, settings);
      return { steps: previewSteps(await apps.resolveIfAny(id), after), warnings: warningsOf(after) };
    }),
    get: publicMethod(core, (id) => apps.get(checkedAppId(id))),
    list: publicMethod(core, (page = {}) => apps.list(parseInput(namePageSchema, page, 'page'))),
    status: publicMethod(core, async (id) => appStatus(core, await apps.resolve(checkedAppId(id)))),
    warm: publicMethod(core, async (id, { signal } = {}) => {
      const app = await apps.resolve(checkedAppId(id));
      if (app.settings.snapshot) await snapshots.obtain(app, { signal, background: true, retry: true });
      await spares.warm(id, signal);
      return appStatus(core, await apps.resolve(id));
    }),
    remove: publicMethod(core, async (id) => {
      await apps.get(checkedAppId(id));
      // Before, so that a chat that cannot go keeps its app; and after, for any chat that began meanwhile.
      await removeChats(id);
      await revokeKeys(store.db, 'app', id);
      await apps.remove(id);
      await removeChats(id);
    }),
  };
}
