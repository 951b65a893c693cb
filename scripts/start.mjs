// `npm start`: sets the checkout up, then shows when setup runs and when it does not.
import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { styleText } from 'node:util';
import { root, scratchWarmbox, setUp } from './setup.mjs';

const { folder, warmbox } = scratchWarmbox();
setUp(warmbox);

const styled = (style, text) => (process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text);
const heading = (text) => console.log(`\n${styled('bold', text)}`);
const quoted = (word) => (/^[\w./@-]+$/.test(word) ? word : `'${word}'`);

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

heading('Try next');
console.log(`That walk used a temporary data folder. To go on with your own:

  alias warmbox="${quoted(join(root, 'dist/cli.js'))}"
  warmbox run --chat mine --skill examples/skills/csv-report -- skills/csv-report/report
  warmbox chat shell mine                  # a terminal in that sandbox
  warmbox skill init hello --template pip  # a skill of your own
  warmbox app save -f examples/app.yaml    # an app that can live in git
  node examples/library.mjs                # the same from code

To open the console, start the server and follow the link that it prints:

  warmbox serve`);
