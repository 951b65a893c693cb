import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { styleText } from 'node:util';
import { root } from './setup.mjs';

const styled = (style, text) => (process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text);
export const heading = (text) => console.log(`\n${styled('bold', text)}`);
export const quoted = (word) => (/^[\w./@-]+$/.test(word) ? word : `'${word}'`);

/** Shows, on the example skill, when setup runs and when it does not. */
export function walk({ folder, warmbox }) {
  function show(...args) {
    console.log(styled('cyan', `$ warmbox ${args.map(quoted).join(' ')}`));
    warmbox(args, { cwd: folder, stdio: ['ignore', 'inherit', 'inherit'] });
  }

  function saveApp(column) {
    show('app', 'save', 'analyst', '--skill', 'csv-report', '--startup', `export GROUP_BY=${column}`);
  }

  function turn() {
    show('run', '--app', 'analyst', '--chat', 'demo', '--', 'skills/csv-report/report --by $GROUP_BY');
  }

  const skill = join(folder, 'my-skill');
  cpSync(join(root, 'examples/skills/csv-report'), skill, { recursive: true });

  heading('An app with a startup script, and a skill whose entrypoint runs pip install');
  show('skill', 'publish', './my-skill');
  saveApp('region');

  heading('1. The first turn runs both scripts');
  turn();

  heading('2. The second turn skips both');
  turn();

  heading('3. An edited startup script runs again');
  saveApp('product');
  turn();

  heading('4. A newly published version runs in the same chat');
  appendFileSync(join(skill, 'entrypoint.sh'), 'echo "This is the second version."\n');
  show('skill', 'publish', './my-skill');
  turn();

  heading('5. After Clear Chat everything runs again');
  show('chat', 'clear', '--app', 'analyst', 'demo');
  turn();

  heading('The record of what ran: state.json, inside the sandbox');
  show('chat', 'state', '--app', 'analyst', 'demo');
}
