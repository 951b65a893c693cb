import type { Skills } from '../api/warmbox.js';
import { checkVersion } from './check-version.js';
import { type Core, publicMethod } from './core.js';
import { draftOf, editSkill } from './drafts.js';

export function skillsApi(core: Core): Skills {
  const { library, owner } = core;
  const publish: typeof library.publish = async (source, options) => {
    // If this process is killed, its row is what tells the next one to collect the half-written version.
    await owner.confirm();
    return library.publish(source, options);
  };
  return {
    publish: publicMethod(core, publish),
    create: publicMethod(core, library.create),
    list: publicMethod(core, library.list),
    get: publicMethod(core, library.get),
    versions: publicMethod(core, library.versions),
    use: publicMethod(core, library.use),
    diff: publicMethod(core, library.diff),
    export: publicMethod(core, library.export),
    edit: publicMethod(core, (name) => editSkill(core, name)),
    check: publicMethod(core, async (source, options = {}) => {
      const { name, zipEncoding, signal } = options;
      return checkVersion(core, await publish(source, { name, zipEncoding, signal, listed: false }), options);
    }),
    remove: publicMethod(core, async (skill) => {
      const { name, apps } = await library.get(skill);
      // The draft goes first, while whoever holds it can still find the skill. A skill in use is refused below.
      if (apps.length === 0) await draftOf(core, name).discard();
      await library.remove(name);
    }),
  };
}
