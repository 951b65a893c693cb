import { beforeAll, describe } from 'vitest';
import { scriptedModel } from '../support/scripted-model.js';
import { appContract } from './apps.js';
import { commandContract } from './commands.js';
import { errorContract } from './errors.js';
import { fileContract } from './files.js';
import { packageContract } from './packages.js';
import { processContract } from './processes.js';
import { skillContract } from './skills.js';
import { turnContract } from './turns.js';

/**
 * What every `Warmbox` must do, wherever it runs and whatever stores it.
 * `open(options)` gives an empty one with those `OpenOptions`. A server must be running on its store, for links.
 */
export function describeContract(name, open) {
  describe(name, () => {
    const context = {};
    beforeAll(async () => {
      context.model = await scriptedModel();
      context.box = await open({ model: context.model.model, packageLimits: { bytes: 8 * 2 ** 20 } });
    });
    describe('skills', () => skillContract(context));
    describe('packages', () => packageContract(context));
    describe('apps, keys and the whole', () => appContract(context));
    describe('turns', () => turnContract(context));
    describe('commands', () => commandContract(context));
    describe('files', () => fileContract(context));
    describe('processes, terminals and servers', () => processContract(context));
    describe('errors', () => errorContract(context));
  });
}
