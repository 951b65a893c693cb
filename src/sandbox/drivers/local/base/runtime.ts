import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { packageFile } from '../../../../package-files.js';
import { librariesOf, runProgram } from '../run-program.js';
import { seccompFilter } from '../seccomp.js';
import { START_TOOLS } from './index.js';

const SCRIPT = "const { readFileSync: read } = require('node:fs'), { Script } = require('node:vm');";

/** Runs the guest from bytecode, which spares each start the parsing. V8 falls back to the source by itself. */
const LOADER = `${SCRIPT}
const options = { filename: 'guest', cachedData: read('/.warmbox/bytecode') };
new Script(read('/.warmbox/source.js', 'utf8'), options).runInThisContext()(require, module, exports);
`;

/** Compiles without running. It needs a process of its own, as bytecode fits only a V8 with the same flags. */
const COMPILER = `${SCRIPT}
const { setFlagsFromString } = require('node:v8'), folder = process.argv[1];
setFlagsFromString('--no-lazy');
const script = new Script(read(folder + '/source.js', 'utf8'), { filename: 'guest' });
setFlagsFromString('--lazy');
require('node:fs').writeFileSync(folder + '/bytecode', script.createCachedData());
`;

/** What starts the guest, so that a sandbox that has lost or broken its own copies still starts. Node needs the rest too. */
async function copyTools(folder: string): Promise<void> {
  mkdirSync(folder);
  for (const path of START_TOOLS) copyFileSync(path, join(folder, basename(path)));
  for (const [name, path] of await librariesOf('/bin/bash')) {
    if (!/^lib(?:c|dl)\./.test(name)) copyFileSync(path, join(folder, name));
  }
}

/** Fills the folder that becomes `/.warmbox`. */
export async function fillRuntime(folder: string): Promise<void> {
  const guest = readFileSync(packageFile('dist/guest.cjs'), 'utf8');
  writeFileSync(join(folder, 'seccomp'), seccompFilter(process.arch));
  // Node and its libraries are mounted here.
  mkdirSync(join(folder, 'lib'));
  writeFileSync(join(folder, 'guest'), '');
  await copyTools(join(folder, 'tools'));
  writeFileSync(join(folder, 'guest.cjs'), LOADER);
  writeFileSync(join(folder, 'source.js'), `(function (require, module, exports) {${guest}\n})`);
  await runProgram(process.execPath, ['-e', COMPILER, folder]);
  chmodSync(folder, 0o755);
}
