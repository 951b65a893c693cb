import fc from 'fast-check';
import { expect, test } from 'vitest';
import { appSettingsSchema } from '../../src/api/inputs.js';
import { resolveApp } from '../../src/apps/resolved-app.js';
import { deferredForMs, nextFailure } from '../../src/setup/back-off.js';
import { planSetup } from '../../src/setup/plan-setup.js';
import { emptyState, formatState, parseState, withFailure, withSuccess } from '../../src/setup/state.js';
import { environmentOf, loadValue, storeValue } from '../../src/setup/variables.js';
import { Model, turnArbitrary } from './dedup-model.js';

function appOf({ script = '', bound = [] }) {
  const versions = bound.map((id) => ({ name: id[0], versionId: id, hasEntrypoint: true, skills: [] }));
  return resolveApp(
    { id: 'app', settings: appSettingsSchema.parse({ startupScript: script }), secrets: {}, versions },
    (text) => text,
  );
}

test('the plan runs exactly what the model does, over any history', () => {
  fc.assert(
    fc.property(fc.array(turnArbitrary, { maxLength: 25 }), (turns) => {
      const model = new Model();
      const projects = new Set();
      let text = null;
      for (const turn of turns) {
        if (turn.before === 'delete state' || turn.before === 'clear') text = null;
        if (turn.before === 'delete folders' || turn.before === 'clear') projects.clear();
        const app = appOf(turn);
        const plan = planSetup(app, { state: parseState(text), projects }, turn.rerun, 0);
        for (const { versionId } of plan.deploy) projects.add(versionId);
        let state = { ...plan.state, deployed: Object.fromEntries(turn.bound.map((id) => [id, id[0]])) };
        const ran = [];
        for (const { step } of plan.steps.filter(({ action }) => action === 'run')) {
          const name = step.script ?? step.key;
          ran.push(name);
          state = withSuccess(state, step, { durationMs: 1 });
          if (turn.failing.includes(name)) {
            const others = { ...state, skillEntrypoints: state.skillEntrypoints.filter((key) => key !== step.key) };
            if (step.kind === 'startup') others.sandboxEntrypointHash = undefined;
            state = withFailure(
              others,
              step,
              nextFailure(undefined, { durationMs: 1, timedOut: false, reason: '' }, app.fingerprint, 0),
            );
          }
        }
        text = formatState(state);
        expect(ran).toEqual(model.take(turn));
      }
    }),
    { seed: 1, numRuns: 400 },
  );
});

test('back-off starts after two slow failures, doubles to an hour, and ends with any change or a rerun', () => {
  const app = appOf({ script: 'slow' });
  const slow = { durationMs: 5001, timedOut: false, reason: 'exit code 1' };
  const minutes = [];
  let failure;
  for (let count = 0; count < 9; count++) {
    failure = nextFailure(failure, slow, app.fingerprint, 0);
    minutes.push(deferredForMs(failure, app.fingerprint, 0) / 60_000);
  }
  expect(minutes).toEqual([0, 1, 2, 4, 8, 16, 32, 60, 60]);
  const found = { state: withFailure(emptyState, app.steps[0], failure), projects: new Set() };
  const action = (resolved, rerun, now) => planSetup(resolved, found, rerun, now).steps[0].action;
  expect(action(app, undefined, 3599_000)).toBe('defer');
  expect(action(app, undefined, 3600_000)).toBe('run');
  expect(action(app, 'failed', 0)).toBe('run');
  expect(action(appOf({ script: 'slow', bound: ['a1'] }), undefined, 0)).toBe('run');
  expect(nextFailure(failure, { ...slow, durationMs: 5000 }, app.fingerprint, 0).slowInARow).toBe(0);
});

test('a stored value loads as it was, and holds no secret', () => {
  const secret = fc.string({ unit: fc.constantFrom('X', 'Y', 'Z'), minLength: 4, maxLength: 6 });
  fc.assert(
    fc.property(secret, secret, fc.array(fc.oneof(fc.string(), fc.constant(0), fc.constant(1))), (A, B, parts) => {
      const text = parts.map((part) => (typeof part === 'string' ? part : [A, B][part])).join('');
      const stored = storeValue(text, { A, B });
      expect(loadValue(stored, { A, B })).toBe(text);
      for (const value of [A, B]) expect(JSON.stringify(stored)).not.toContain(value);
    }),
    { seed: 2 },
  );
});

test('no state.json, however mangled, breaks a plan', () => {
  const app = appOf({ script: 'true', bound: ['a1', 'b1'] });
  const variables = { PATH: [{ inherited: true }, ':/x', { secret: 'constructor' }] };
  const whole = formatState(
    app.steps.reduce((state, step) => withSuccess(state, step, { durationMs: 1, variables }), emptyState),
  );
  const keys = fc.constantFrom(
    'skillEntrypoints',
    'sandboxEntrypointHash',
    'deployed',
    'steps',
    'failures',
    'profile',
    '__proto__',
  );
  const texts = fc.oneof(
    fc
      .tuple(fc.nat(whole.length), fc.nat(9), fc.string())
      .map(([at, cut, text]) => whole.slice(0, at) + text + whole.slice(at + cut)),
    fc.tuple(keys, fc.jsonValue()).map(([key, value]) => JSON.stringify({ ...JSON.parse(whole), [key]: value })),
    fc.constant('['.repeat(500_000)),
  );
  fc.assert(
    fc.property(texts, (text) => {
      const plan = planSetup(app, { state: parseState(text), projects: new Set(['a1']) }, undefined, 0);
      expect(plan.steps).toHaveLength(3);
      expect(parseState(formatState(plan.state))).toBeDefined();
      expect(
        Object.values(environmentOf({ PATH: '/bin' }, app, plan.state)).every((value) => typeof value === 'string'),
      ).toBe(true);
    }),
    { seed: 3, numRuns: 600 },
  );
});
