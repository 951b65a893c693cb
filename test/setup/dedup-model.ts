import fc from 'fast-check';

const versionOf = (skill) => fc.option(fc.constantFrom(`${skill}1`, `${skill}2`), { nil: undefined });

/** A turn: what happened before it, the app as it now is, and which scripts will fail. */
export const turnArbitrary = fc.record({
  before: fc.constantFrom('nothing', 'nothing', 'nothing', 'sleep', 'delete state', 'delete folders', 'clear'),
  script: fc.constantFrom('', 'one', 'one', 'two'),
  bound: fc
    .tuple(versionOf('a'), versionOf('b'), fc.boolean())
    .map(([a, b, swap]) => (swap ? [b, a] : [a, b]).filter(Boolean)),
  failing: fc.subarray(['one', 'a1', 'b2'], { maxLength: 1 }),
  rerun: fc.constantFrom(undefined, undefined, undefined, 'failed', 'all'),
});

/** The dedup rules at their simplest: a script runs unless it succeeded and has been part of every turn since. */
export class Model {
  done = new Set();

  take({ before, script, bound, failing, rerun }) {
    const wanted = script ? [script, ...bound] : bound;
    const forgotten = rerun === 'all' || before === 'delete state' || before === 'clear';
    const stillDone = (name) => this.done.has(name) && !forgotten && !(before === 'delete folders' && name !== script);
    const runs = wanted.filter((name) => !stillDone(name));
    this.done = new Set(wanted.filter((name) => !(runs.includes(name) && failing.includes(name))));
    return runs;
  }
}
