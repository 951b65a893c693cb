import type { Channel } from '../wire/channel.js';
import type { GuestCalls } from '../wire/protocol.js';
import { explain } from './failures.js';
import { archive, restore } from './files/archive.js';
import { deploy } from './files/deploy.js';
import { listFiles } from './files/list.js';
import { mark, noteSetup } from './files/mark.js';
import { readFile } from './files/read.js';
import { removeFile } from './files/remove.js';
import { inspect, link, writeState } from './files/setup-state.js';
import { writeFile } from './files/write.js';
import { connect, setRoutes } from './network.js';
import { setEnv } from './processes/environment.js';
import { exec } from './processes/exec.js';
import { readProfile } from './processes/profile.js';
import { step } from './processes/step.js';
import { terminal } from './processes/terminal.js';

type Method = Exclude<keyof GuestCalls, 'hello'>;
type Answer<M extends Method> = GuestCalls[M]['result'] | Promise<GuestCalls[M]['result']>;

export type Request<M extends Method = Method> = { method: M; params: GuestCalls[M]['params'] };

const handlers: { [M in Method]: (params: GuestCalls[M]['params'], channel: Channel) => Answer<M> } = {
  ping: () => null,
  configure({ env, egress }) {
    setEnv(env);
    setRoutes(egress);
    return null;
  },
  inspect,
  writeState,
  deploy: (params, channel) => deploy(params, channel).finally(noteSetup),
  link,
  step: (params, channel) => step(params, channel).finally(noteSetup),
  readProfile,
  exec,
  terminal,
  readFile,
  writeFile,
  listFiles,
  removeFile,
  connect,
  mark,
  archive,
  restore,
};

export async function answerCall<M extends Method>({ method, params }: Request<M>, channel: Channel): Promise<unknown> {
  try {
    return await handlers[method](params, channel);
  } catch (error) {
    throw explain(error, params && 'path' in params ? params.path : undefined);
  }
}
