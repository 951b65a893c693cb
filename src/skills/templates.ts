import type { SkillTemplate } from '../api/warmbox.js';

type Recipe = { command: string; files: Record<string, string>; setupTimeoutSeconds?: number };

const ENTRYPOINT_HEAD = `#!/usr/bin/env bash
# Runs once in each sandbox, in this folder, and again when a new version is published.
set -euo pipefail
`;

const recipes: Record<SkillTemplate, Recipe> = {
  plain: {
    command: 'bash scripts/run.sh WORD...',
    files: {
      'scripts/run.sh': `#!/usr/bin/env bash
set -euo pipefail
for word in "$@"; do
  printf '%s\\t%s\\n' "$word" "\${#word}"
done
`,
    },
  },
  pip: {
    command: '.venv/bin/python scripts/run.py WORD...',
    setupTimeoutSeconds: 120,
    files: {
      'entrypoint.sh': `${ENTRYPOINT_HEAD}python -m venv .venv\n.venv/bin/pip install -r requirements.txt\n`,
      'requirements.txt': 'tabulate==0.9.0\n',
      'scripts/run.py': `import sys

from tabulate import tabulate

print(tabulate([(word, len(word)) for word in sys.argv[1:]], headers=["word", "letters"]))
`,
    },
  },
  npm: {
    command: 'node scripts/run.js WORD...',
    setupTimeoutSeconds: 120,
    files: {
      'entrypoint.sh': `${ENTRYPOINT_HEAD}npm install --no-audit --no-fund\n`,
      'package.json': `${JSON.stringify({ private: true, type: 'module', dependencies: { 'markdown-table': '3.0.4' } }, null, 2)}\n`,
      'scripts/run.js': `import { markdownTable } from 'markdown-table';

const rows = process.argv.slice(2).map((word) => [word, String(word.length)]);
console.log(markdownTable([['word', 'letters'], ...rows]));
`,
    },
  },
};

/** The files of a new skill that works as it is, by path. */
export function templateFiles(name: string, template: SkillTemplate = 'plain'): Record<string, string> {
  const { command, files, setupTimeoutSeconds } = recipes[template];
  const metadata = setupTimeoutSeconds ? `metadata:\n  setup-timeout: "${setupTimeoutSeconds}"\n` : '';
  const manifest = `---
name: ${/^[a-z][\w-]*$/i.test(name) ? name : JSON.stringify(name)}
description: Counts the letters in words. Replace this with what the skill does and when to use it.
${metadata}---

# ${name}

Run this in the skill's folder:

\`\`\`sh
${command}
\`\`\`
`;
  return { 'SKILL.md': manifest, ...files };
}
