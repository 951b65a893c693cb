import { expect, test } from 'vitest';
import { skillFolder } from '../support/folders.js';
import { throughEachFront, useFront } from './fronts/index.js';

const printer = {
  'page.html': '<h1>Hello</h1>',
  'entrypoint.sh': 'chromium --headless --no-sandbox --disable-gpu --print-to-pdf=page.pdf page.html',
};
const pool = {
  'pool.py': `import multiprocessing
if __name__ == "__main__":
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(pool.map(abs, [-1, -2]))
`,
  'entrypoint.sh': 'python pool.py > result',
};
const addon = {
  'addon.c': `#include <node_api.h>
NAPI_MODULE_INIT() { napi_value answer; napi_create_int32(env, 42, &answer); return answer; }`,
  'binding.gyp': '{ "targets": [{ "target_name": "addon", "sources": ["addon.c"] }] }',
  'package.json': '{ "name": "addon", "version": "1.0.0" }',
  'entrypoint.sh': 'npm install --offline --no-audit',
};

throughEachFront((kind) => {
  const front = useFront(kind);

  test.each([
    ['prints a page to PDF with Chromium', printer, 'head -c 5 page.pdf', '%PDF-'],
    ["uses Python's multiprocessing", pool, 'cat result', '[1, 2]\n[1, 2]\n'],
    ['builds a native module', addon, `node -p 'require("./build/Release/addon.node")'`, '42\n'],
  ])('a skill that %s works under the default limits', { timeout: 240_000 }, async (_name, files, command, stdout) => {
    await front.publish(skillFolder('heavy', files));
    const chat = await front.chatWith({ skills: ['heavy'], setupTimeoutSeconds: 200 });
    const turn = await chat.run(`cd skills/heavy; ${command}`);
    expect(turn, turn.everything).toMatchObject({ steps: [{ status: 'ran' }], stdout });
  });
});
