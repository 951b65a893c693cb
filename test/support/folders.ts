import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';

const folders = [];
/** Servers that live in these folders, and that the others' hooks may still need. */
export const lastToStop = [];

// Hooks run last to first, so this one follows those that close what uses the folders.
afterAll(async () => {
  for (const stop of lastToStop) await stop();
  if (folders.length === 0) return;
  if (process.getuid() !== 0) execFileSync('sh', ['-c', 'chmod -R u+rwX "$@" 2>/dev/null; true', '-', ...folders]);
  execFileSync('rm', ['-rf', ...folders]);
});

/** An empty folder that is removed after the test file. */
export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'warmbox-test-'));
  folders.push(folder);
  return folder;
}

export function writeTree(files, root = tempFolder()) {
  for (const [path, data] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), data);
  }
  return root;
}

export function skillFolder(name, files = {}) {
  const manifest = `---\nname: ${name}\ndescription: The ${name} skill.\n---\n\n# ${name}\n`;
  return writeTree({ 'SKILL.md': manifest, ...files }, join(tempFolder(), name));
}
