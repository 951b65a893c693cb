import type { Draft } from '../api/chat.js';
import { appSettingsSchema } from '../api/inputs.js';
import type { PublishResult } from '../api/results/skill.js';
import type { PublishOptions } from '../api/warmbox.js';
import { DRAFT_APP, settingsIdOf } from '../chats/chat-ref.js';
import { pathIn } from '../chats/command.js';
import { listFiles } from '../chats/list-files.js';
import { draftVariables } from '../chats/seed-draft.js';
import { ready } from '../chats/turn.js';
import { streamOfCall } from '../setup/stream-of-call.js';
import type { FileTree } from '../skills/file-tree.js';
import { checkVersion } from './check-version.js';
import type { Core } from './core.js';
import { routedWorkspace } from './routed-chat.js';

function localDraft(core: Core, name: string): Draft {
  const ref = { app: DRAFT_APP, id: name };
  const { files, exec, terminal, remove } = core.localChat(ref);
  const publish = (options: PublishOptions): Promise<PublishResult> =>
    core.sessions.use(ref, async (session) => {
      const { guest } = (await ready(session, 'files', options.signal)).sandbox;
      const tree: FileTree = {
        list: (folder) => listFiles(guest, { path: pathIn(session, folder || '.'), recursive: false }),
        read: (path) => streamOfCall(guest, 'readFile', { path: pathIn(session, path) }).stream,
      };
      return core.library.publishTree(tree, { ...options, name });
    });
  return {
    name,
    files,
    exec,
    terminal,
    discard: remove,
    publish: ({ note } = {}) => publish({ note }),
    check: async (options = {}) =>
      checkVersion(core, await publish({ listed: false, signal: options.signal }), options),
  };
}

/** A handle on a skill's draft, whether or not it has one. */
export function draftOf(core: Core, name: string): Draft {
  const local = localDraft(core, name);
  const route = core.router.routeTo(
    () => local,
    (peer) => peer.skills.edit(name),
  );
  return {
    name,
    ...routedWorkspace(route),
    check: (options) => route((to) => to.check(options)),
    publish: (options) => route((to) => to.publish(options)),
    discard: () => route((to) => to.discard()),
  };
}

/** Its sandbox is made at its first use. It binds nothing and has no script, so nothing runs there by itself. */
export async function editSkill(core: Core, skill: string): Promise<Draft> {
  const { name } = await core.library.get(skill);
  await core.apps.save(
    settingsIdOf({ app: DRAFT_APP, id: name }),
    appSettingsSchema.parse({ env: draftVariables(name) }),
  );
  return draftOf(core, name);
}
