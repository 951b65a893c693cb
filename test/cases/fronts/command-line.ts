import { join } from 'node:path';
import { cliPath } from '../../cli/run-cli.js';
import { writeTree } from '../../support/folders.js';
import { readError, readPublished, readRun } from './read-screen.js';

const COULD_NOT_RUN = 125;

const flag = (name, ...values) => values.filter((value) => value !== undefined).flatMap((value) => [name, `${value}`]);
const assignments = (values = {}) => Object.entries(values).map(([name, value]) => `${name}=${value}`);

function appFlags({ startupScript, skills = [], env, secrets = {}, network, limits, setupTimeoutSeconds, snapshot }) {
  return [
    ...flag('--startup-file', startupScript && join(writeTree({ 'startup.sh': startupScript }), 'startup.sh')),
    ...flag('--skill', ...skills),
    ...flag('--env', ...assignments(env)),
    ...flag('--secret', ...Object.keys(secrets)),
    ...(network?.allow ? flag('--allow', ...network.allow) : flag('--network', network)),
    ...flag('--limit', ...assignments(limits)),
    ...flag('--setup-timeout', setupTimeoutSeconds),
    ...(snapshot ? ['--snapshot'] : []),
  ];
}

/** The same calls as command lines. Without `json`, results and errors are read from what is printed for people. */
export function commandLineCalls(startNode, { json }) {
  async function cli(args, { asJson = json, env } = {}) {
    const ended = await startNode([cliPath, ...(asJson ? ['--json'] : []), ...args], { env, keptChunks: 200 }).ended;
    if (ended.code === null) throw new Error('The command line was killed.');
    if (args[0] === 'run' ? ended.code !== COULD_NOT_RUN : ended.code === 0) return ended;
    throw Object.assign(new Error(), asJson ? JSON.parse(ended.stdout).error : readError(ended));
  }
  const query = async (...args) => JSON.parse((await cli(args, { asJson: true })).stdout);

  const calls = {
    async run(app, id, command, { timeoutSeconds } = {}) {
      const flags = ['--verbose', '--app', app, '--chat', id, ...flag('--timeout', timeoutSeconds)];
      const ended = await cli(['run', ...flags, '--', command]);
      const seen = { exitCode: ended.code, everything: ended.stdout + ended.stderr };
      if (!json) return { ...readRun(ended), ...seen };
      const { report, ...result } = JSON.parse(ended.stdout);
      return { ...report, ...result, warnings: [...report.warnings, ...result.warnings], ...seen };
    },
    async publish(path, { zipEncoding } = {}) {
      const ended = await cli(['skill', 'publish', path, ...flag('--zip-encoding', zipEncoding)]);
      return json ? JSON.parse(ended.stdout) : readPublished(ended);
    },
    skills: () => query('skill', 'list'),
    versions: (name) => query('skill', 'versions', name),
    saveApp: (app) => cli(['app', 'save', app.id, ...appFlags(app)], { env: app.secrets }),
    apps: () => query('app', 'list'),
    chats: async (app) => (await query('chat', 'list', '--app', app)).items,
    state: (app, id) => query('chat', 'state', '--app', app, id),
    history: (app, id) => query('chat', 'logs', '--app', app, id),
    clear: (app, id) => cli(['chat', 'clear', '--app', app, id]),
    remove: (app, id) => cli(['chat', 'remove', '--app', app, id]),
    sleep: (app, id) => cli(['chat', 'sleep', '--app', app, id]),
    copyIn: (app, id, file, path) => cli(['chat', 'cp', '--app', app, file, `${id}:${path}`]),
    read: async (app, id, path) => (await cli(['chat', 'cp', '--app', app, `${id}:${path}`, '-'])).stdout,
  };
  return (name, ...args) => calls[name](...args);
}
