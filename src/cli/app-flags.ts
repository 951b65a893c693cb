import { type Command, InvalidArgumentError, Option } from 'commander';
import type { AppSettingsInput, NetworkPolicy } from '../api/inputs.js';
import {
  addStepFlags,
  numeric,
  repeated,
  type StepFlags,
  splitAssignment,
  variablesOf,
  zipEncodingOption,
} from './flags.js';

export type AppFlags = StepFlags & {
  skill?: string[];
  zipEncoding?: string;
  startup?: string;
  startupFile?: string;
  network?: 'public' | 'none';
  allow?: string[];
  limit?: Record<string, number>;
  image?: string;
};

/** The flags that describe an app, but for `--env` and `--secret`, which a turn can have too. */
export const appOnlyFlags = ['skill', 'startup', 'startupFile', 'network', 'allow', 'limit', 'image', 'setupTimeout'];

function limit(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [name, value] = splitAssignment(text);
  if (value === undefined) throw new InvalidArgumentError('Write it as memoryMb=512.');
  return { ...earlier, [name]: numeric(value) };
}

export function addAppFlags(command: Command): Command {
  command
    .option('-s, --skill <path|name>', 'bind a folder, archive, git URL, name or name@versionId (repeatable)', repeated)
    .addOption(zipEncodingOption())
    .addOption(new Option('--startup <script>', 'the startup script').conflicts('startupFile'))
    .option('--startup-file <file>', 'read the startup script from a file');
  return addStepFlags(command)
    .addOption(new Option('--network <policy>', 'what the sandbox may reach').choices(['public', 'none']))
    .addOption(
      new Option('--allow <host>', 'reach only this host, *.domain or host:port (repeatable)')
        .argParser(repeated)
        .conflicts('network'),
    )
    .option('--limit <name=number>', 'memoryMb, cpus, processes, diskMb, commandSeconds, outputKb (repeatable)', limit)
    .option('--image <image>', 'the container image, on the docker and kubernetes drivers');
}

/** The app that the flags describe. Its `skills` may still be paths. */
export async function settingsOf(flags: AppFlags): Promise<AppSettingsInput> {
  const network: NetworkPolicy | undefined = flags.allow ? { allow: flags.allow } : flags.network;
  return {
    startupScript:
      flags.startupFile === undefined
        ? flags.startup
        : await (await import('./read-text.js')).readTextFile(flags.startupFile),
    skills: flags.skill,
    ...variablesOf(flags),
    network,
    limits: flags.limit,
    image: flags.image,
    setupTimeoutSeconds: flags.setupTimeout,
  };
}
