import type { Variables } from '../api/chat.js';
import type { ResolvedApp, Step } from '../apps/resolved-app.js';
import { isRecorded, MAX_PIECES, type SetupState, type StoredValue, type StoredVariables } from './state.js';

type Piece = Exclude<StoredValue, string>[number];

// Past these, Linux would refuse to start any program in the sandbox, and state.json could outgrow its limit.
const MAX_VALUE_LENGTH = 32 * 1024;
const MAX_LAYER_LENGTH = 128 * 1024;
// A shorter secret, such as "1", would match text that has nothing to do with it, and change with it.
const SHORTEST_SECRET_INSIDE_TEXT = 4;

function splitOn(pieces: Piece[], text: string, reference: Piece): Piece[] {
  return pieces.flatMap((piece) =>
    typeof piece === 'string'
      ? piece.split(text).flatMap((part, index) => (index > 0 ? [reference, part] : part))
      : piece,
  );
}

/** `text` with a reference in place of each secret, and of the search path `inherited` if it extends that. */
export function storeValue(text: string, secrets: Variables, inherited?: string): StoredValue {
  let pieces: Piece[] = [text];
  if (inherited && `:${text}:`.includes(`:${inherited}:`)) pieces = splitOn(pieces, inherited, { inherited: true });
  for (const [secret, value] of Object.entries(secrets).sort(([, a], [, b]) => b.length - a.length)) {
    if (value.length >= SHORTEST_SECRET_INSIDE_TEXT || (value && value === text))
      pieces = splitOn(pieces, value, { secret });
  }
  return pieces.length === 1 ? text : pieces.filter((piece) => piece !== '').slice(0, MAX_PIECES);
}

export function loadValue(value: StoredValue, secrets: Variables, inherited = ''): string {
  const load = (piece: Piece): string => {
    if (typeof piece === 'string') return piece;
    if ('inherited' in piece) return inherited;
    return Object.hasOwn(secrets, piece.secret) ? (secrets[piece.secret] ?? '') : '';
  };
  return typeof value === 'string' ? value : value.map(load).join('');
}

/**
 * What a script set, as it is stored. A search path keeps only what the script added, so that `PATH=.venv/bin:$PATH`
 * does not hide what an installer adds to `~/.bashrc` afterwards.
 */
export function storeVariables(
  set: Variables,
  before: Variables,
  secrets: Variables,
): { stored: StoredVariables; dropped: string[] } {
  const kept: [string, StoredValue][] = [];
  const dropped: string[] = [];
  let length = 0;
  for (const [name, text] of Object.entries(set)) {
    if (!/^[A-Za-z_]\w*$/.test(name)) continue;
    if (
      text.length > MAX_VALUE_LENGTH ||
      length + name.length + text.length > MAX_LAYER_LENGTH ||
      text.includes('\0')
    ) {
      dropped.push(name);
    } else {
      length += name.length + text.length;
      kept.push([name, storeValue(text, secrets, name.endsWith('PATH') ? before[name] : undefined)]);
    }
  }
  return { stored: Object.fromEntries(kept), dropped };
}

/** The literal `NAME=value` lines of `$WARMBOX_ENV`, and the lines that are something else. */
export function parseEnvFile(text: string): { set: Variables; ignored: number } {
  const lines = text.split(/\r?\n/).filter((line) => !/^\s*(#|$)/.test(line));
  const pairs = lines.flatMap((line) => {
    const match = /^([A-Za-z_]\w*)=(.*)$/s.exec(line);
    return match ? [[match[1], match[2]]] : [];
  });
  return { set: Object.fromEntries(pairs), ignored: lines.length - pairs.length };
}

export function appEnvironment(base: Variables, app: ResolvedApp): Variables {
  return { ...base, ...app.settings.env, ...app.secrets };
}

/** What commands see, or with `until` what that step sees: the app's, the profile's, then each recorded step's. */
export function environmentOf(base: Variables, app: ResolvedApp, state: SetupState, until?: Step): Variables {
  const env = appEnvironment(base, app);
  // The sandbox can write state.json, with references that multiply. So the whole has a budget.
  let budget = 8 * MAX_LAYER_LENGTH;
  const apply = (layer: StoredVariables = {}): void => {
    for (const [name, value] of Object.entries(layer)) {
      if (budget < 0) return;
      const text = loadValue(value, app.secrets, Object.hasOwn(env, name) ? env[name] : '');
      budget -= text.length;
      if (text.length < MAX_LAYER_LENGTH && !text.includes('\0')) env[name] = text;
    }
  };
  apply(state.profile);
  for (const step of app.steps) {
    if (step === until) break;
    if (isRecorded(state, step)) apply(state.steps[step.key]?.variables);
  }
  return env;
}
