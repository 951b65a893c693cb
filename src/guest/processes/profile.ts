import { statSync } from 'node:fs';
import type { Channel } from '../../wire/channel.js';
import { type GuestCalls, HOME, WORKSPACE } from '../../wire/protocol.js';
import { attempt } from '../failures.js';
import { withScratch } from '../files/scratch.js';
import { readExports, savingExports } from './exports.js';
import { runJob } from './run.js';
import { freshBash } from './scripts.js';

const TIMEOUT_MS = 10_000;

type Profile = GuestCalls['readProfile'];

export async function readProfile({ env }: Profile['params'], channel: Channel): Promise<Profile['result']> {
  const files = [`${HOME}/.profile`, `${HOME}/.bashrc`].filter((file) => attempt(() => statSync(file))?.isFile());
  if (files.length === 0) return { exports: {} };
  return withScratch(async (scratch) => {
    const saved = `${scratch}/exports`;
    const line = savingExports(files.map((file) => `. ${file}`).join('; '), saved);
    // Interactive, because a usual .bashrc returns early otherwise, before what installers have appended.
    const script = freshBash('--norc', '--noprofile', '--noediting', '+m', '-ic', line);
    const { exit } = await runJob({ script, cwd: WORKSPACE, env, timeoutMs: TIMEOUT_MS }, channel);
    const exports = readExports(saved, env);
    if (!exports) {
      const cause = exit.timedOut ? `took over ${TIMEOUT_MS / 1000} s` : 'ended the shell';
      return { exports: {}, warning: `~/.profile or ~/.bashrc ${cause}, so their variables are not set. Check them.` };
    }
    // A usual .profile reads .bashrc too, which then adds its folders twice.
    if (exports.PATH) exports.PATH = [...new Set(exports.PATH.split(':'))].join(':');
    return { exports };
  });
}
