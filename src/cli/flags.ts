import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Variables } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function numeric(value: string): number {
  if (!/^\d*\.?\d+$/.test(value)) throw new InvalidArgumentError('Give a number such as 30, with no unit.');
  return Number(value);
}

export function splitAssignment(text: string): [name: string, value?: string] {
  const at = text.indexOf('=');
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

export function fromEnvironment(name: string, wantedBy: string): string {
  const value = process.env[name];
  if (typeof value === 'string') return value;
  throw new WarmboxError('INVALID_INPUT', `${wantedBy} needs the environment variable ${name}. Export it first.`);
}

export function zipEncodingOption(): Option {
  return new Option('--zip-encoding <encoding>', "the encoding of a zip's file names, such as gbk");
}

export type StepFlags = { env?: string[]; secret?: string[]; setupTimeout?: number };

export function addStepFlags(command: Command): Command {
  return command
    .option('-e, --env <NAME[=value]>', "set a variable; with no value, pass on this shell's (repeatable)", repeated)
    .option('--secret <NAME>', "pass on this shell's variable, masked in all output (repeatable)", repeated)
    .option('--setup-timeout <seconds>', 'how long each step may take, from 1 to 600', numeric);
}

export function variablesOf(flags: StepFlags): { env: Variables; secrets: Variables } {
  const env = (flags.env ?? [])
    .map(splitAssignment)
    .map(([name, value]) => [name, value ?? fromEnvironment(name, `--env ${name}`)]);
  const secrets = (flags.secret ?? []).map(splitAssignment).map(([name, value]) => {
    if (value === undefined) return [name, fromEnvironment(name, `--secret ${name}`)];
    throw new WarmboxError(
      'INVALID_INPUT',
      `--secret takes a name alone, since other users can read a command line. Export ${name}, then pass --secret ${name}.`,
    );
  });
  return { env: Object.fromEntries(env), secrets: Object.fromEntries(secrets) };
}
