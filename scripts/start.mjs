// `npm start`: sets the checkout up, shows what warmbox does, and says what to try next.
import { join } from 'node:path';
import { root, scratchWarmbox, setUp } from './setup.mjs';
import { heading, quoted, walk } from './walk.mjs';

const scratch = scratchWarmbox();
setUp(scratch.warmbox);
walk(scratch);

heading('Try next');
console.log(`That walk used a temporary data folder. To go on with your own:

  alias warmbox="${quoted(join(root, 'dist/cli.cjs'))}"
  warmbox run --chat mine --skill examples/skills/csv-report -- skills/csv-report/report
  warmbox chat shell mine                  # a terminal in that sandbox
  warmbox skill init hello --template pip  # a skill of your own
  warmbox app save -f examples/app.yaml    # an app that can live in git
  node examples/library.mjs                # the same from code

To open the console, start the server and follow the link that it prints:

  warmbox serve`);
