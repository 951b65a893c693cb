import type { Draft } from '../api/chat.js';
import { toWarmboxError } from '../api/errors.js';
import type { ReadOptions, SkillSource, Skills } from '../api/warmbox.js';
import { bytesOf } from './bodies.js';
import type { Remote } from './remote.js';
import { remoteWorkspace } from './remote-workspace.js';
import type { Upload } from './transport.js';

function remoteDraft(remote: Remote, name: string): Draft {
  const at = { skill: name };
  return {
    name,
    ...remoteWorkspace(remote, at),
    check: ({ env, secrets, setupTimeoutSeconds, onEvent, signal } = {}) =>
      remote.call('draft.check', at, { env, secrets, setupTimeoutSeconds }, { onEvent, signal }),
    publish: ({ note } = {}) => remote.call('draft.publish', at, { note }),
    discard: () => remote.run('draft.discard', at, {}),
  };
}

/** What was left out of a folder is known only on this side. */
function withWarnings<Result extends { warnings: string[] }>(result: Result, upload: Upload): Result {
  return { ...result, warnings: [...new Set([...upload.warnings, ...result.warnings])] };
}

export function remoteSkills(remote: Remote): Skills {
  async function uploadOf(source: SkillSource, options: ReadOptions): Promise<Upload> {
    if (typeof source !== 'string') return { ...source, warnings: [] };
    return remote.transport.readSource(source, options).catch((error) => Promise.reject(toWarmboxError(error)));
  }

  return {
    async publish(source, options = {}) {
      const upload = await uploadOf(source, options);
      const { name = upload.name, zipEncoding, note, listed, signal } = options;
      const input = { fileName: upload.fileName, name, zipEncoding, note, listed };
      return withWarnings(await remote.call('skills.publish', {}, input, { upload: upload.data, signal }), upload);
    },
    async check(source, options = {}) {
      const upload = await uploadOf(source, options);
      const { name = upload.name, zipEncoding, env, secrets, setupTimeoutSeconds, onEvent, signal } = options;
      const input = {
        fileName: upload.fileName,
        name,
        zipEncoding,
        env,
        secrets,
        setupTimeoutSeconds,
        data: { part: 0 },
      };
      return withWarnings(
        await remote.call('skills.check', {}, input, { parts: [upload.data], onEvent, signal }),
        upload,
      );
    },
    create: (skill, { template } = {}) => remote.call('skills.create', { skill }, { template }),
    list: (page = {}) => remote.call('skills.list', {}, page),
    get: (skill) => remote.call('skills.get', { skill }, {}),
    versions: (skill) => remote.call('skills.versions', { skill }, {}),
    use: (skill, versionId) => remote.run('skills.use', { skill }, { versionId }),
    diff: (skill, a, b) => remote.call('skills.diff', { skill }, { a, b }),
    export: async (skill, versionId, { layout } = {}) =>
      bytesOf((await remote.download('skills.export', { skill }, { versionId, layout })).body),
    edit: async (skill) => remoteDraft(remote, (await remote.call('skills.edit', { skill }, {})).name),
    remove: (skill) => remote.run('skills.remove', { skill }, {}),
  };
}
