import { Command, CommanderError, Option } from 'commander';
import { toWarmboxError } from '../api/errors.js';
import { packageVersion } from '../package-files.js';
import { examples } from './flags.js';
import { stopped } from './interrupt.js';
import { flush, printJson, tell } from './print.js';

type Group = { addCommands(program: Command): void };

const groups = new Map<string, () => Promise<Group>>([
  ['run', () => import('./commands/run.js')],
  ['skill', () => import('./commands/skill.js')],
  ['app', () => import('./commands/app.js')],
  ['chat', () => import('./commands/chat.js')],
  ['serve', () => import('./commands/serve.js')],
  ['key', () => import('./commands/key.js')],
  ['mcp', () => import('./commands/mcp.js')],
  ['doctor', () => import('./commands/upkeep.js')],
]);

const USAGE_ERROR = 2;
// As docker and env do, so that a caller can tell warmbox's failure from the command's.
const COULD_NOT_RUN = 125;

function createProgram(): Command {
  return new Command('warmbox')
    .description('An isolated Linux sandbox for every chat of an AI agent, with skills deployed and setup run once.')
    .version(packageVersion())
    .option('--data-dir <folder>', 'where skills, apps and sandboxes are kept (env: WARMBOX_DATA_DIR)')
    .addOption(
      new Option('--driver <name>', 'what provides sandboxes (env: WARMBOX_DRIVER)').choices([
        'local',
        'docker',
        'kubernetes',
      ]),
    )
    .option('--url <url>', 'use this server, with the key in WARMBOX_API_KEY (env: WARMBOX_URL)')
    .option('--json', 'print results and errors as JSON')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .addHelpText(
      'after',
      examples(
        'warmbox doctor --fix',
        'warmbox skill init report --template pip',
        'warmbox run --chat demo --skill ./report -- ls skills/report/',
        'warmbox serve',
      ),
    );
}

function reportFailure(error: unknown, json: boolean, name: string | undefined): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return 0;
    if (error.code === 'commander.help') return USAGE_ERROR;
    const hint = name === 'run' && error.code === 'commander.unknownOption' ? '\nPut "--" before the command.' : '';
    const message = error.message.replace(/^error: /, '') + hint;
    if (json) printJson({ error: { code: 'INVALID_INPUT', message } });
    else tell(`warmbox: ${message}\nSee "warmbox ${name && groups.has(name) ? `${name} ` : ''}--help".`, 'red');
    return USAGE_ERROR;
  }
  const { code, message } = toWarmboxError(error);
  if (json) printJson({ error: { code, message } });
  else if (stopped.exitCode === undefined) tell(`warmbox: ${message}`, 'red');
  if (process.env.WARMBOX_DEBUG) console.error(error);
  return stopped.exitCode ?? (name === 'run' ? COULD_NOT_RUN : 1);
}

/** Runs one command line, and resolves to its exit code once all output is written. */
export async function runProgram(args: string[]): Promise<number> {
  const program = createProgram();
  let name: string | undefined;
  let exitCode: number;
  try {
    name = program.parseOptions(args).operands[0];
    const named = groups.get(name ?? '');
    for (const load of named ? [named] : groups.values()) (await load()).addCommands(program);
    await program.parseAsync(args, { from: 'user' });
    exitCode = Number(process.exitCode ?? 0);
  } catch (error) {
    exitCode = reportFailure(error, program.opts().json === true, name);
  }
  return (await flush()) ? exitCode : 1;
}
