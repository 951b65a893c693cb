import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cleanEnv, start } from '../cli/run-cli.js';
import { tempFolder } from '../support/folders.js';

test("npm start's walk shows each turn, and leaves nothing behind", { timeout: 300_000 }, async () => {
  const script = `
    import { scratchWarmbox } from './scripts/setup.mjs';
    import { walk } from './scripts/walk.mjs';
    walk(scratchWarmbox());`;
  const folders = { WARMBOX_DATA_DIR: tempFolder(), TMPDIR: tempFolder() };
  const args = ['--input-type=module', '-e', script];
  const { code, stdout, stderr } = await start(process.execPath, args, { env: cleanEnv(folders) }).ended;

  expect(code, stderr).toBe(0);
  expect(stderr.match(/(?<=: )(ran|skipped)|ready(?= in \d)/g).join(' ')).toBe(
    'ran ran ready skipped skipped ready ran skipped ready skipped ran ready ran ran ready',
  );
  expect(stdout).toMatch(/North[\s\S]*Kettle[\s\S]*"sandboxEntrypointHash": "sha256:/);
  expect(Object.values(folders).flatMap((folder) => readdirSync(folder))).toEqual([]);
});
