import { describe, expect, test } from 'vitest';
import { throughEachFront, useFront } from './fronts/index.js';
import { createGate } from './gate.js';

const server = 'python3 -m http.server 8000 &';
const awaitServer = 'until curl -so /dev/null localhost:8000; do sleep 0.05; done';
const ask = `${awaitServer}; echo hello > page; curl -fsS localhost:8000/page`;
// The server logs each address: 2 MB in all, which is far more than a pipe holds.
const makeItLog = `${awaitServer}; curl -fsS "localhost:8000/?$(printf %050000d)[1-40]" > /dev/null`;

throughEachFront((kind) => {
  const front = useFront(kind);

  test('a step that starts a server ends at once, and after a sleep the report says that the server ended', async () => {
    const chat = await front.chatWith({ startupScript: server });
    expect(await chat.run(`${makeItLog}; ${ask}`)).toMatchObject({
      steps: [{ status: 'ran' }],
      stdout: 'hello\n',
      stderr: '',
      warnings: [],
    });
    await chat.sleep();
    expect(await chat.run('curl -s localhost:8000')).toMatchObject({
      steps: [{ status: 'skipped' }],
      warnings: [expect.stringMatching(/Sleep ended .*startup script.*http\.server 8000.*\$WARMBOX_ON_WAKE/)],
      exitCode: 7,
    });
  });

  test('a server that was put in $WARMBOX_ON_WAKE is back after each sleep', async () => {
    const chat = await front.chatWith({ startupScript: `${server}\necho '${server}' >> "$WARMBOX_ON_WAKE"` });
    expect(await chat.run(ask)).toMatchObject({ steps: [{ status: 'ran' }], stdout: 'hello\n' });
    for (const command of [ask, `${makeItLog}; ${ask}`]) {
      await chat.sleep();
      expect(await chat.run(command)).toMatchObject({ start: 'wake', stdout: 'hello\n', warnings: [] });
    }
  });

  test('a stuck command holds up no other chat, and its timeout ends it', async () => {
    const { wait, network, reached, open } = await createGate();
    const chat = await front.chatWith({ network });
    const stuck = chat.output(wait);
    await reached;
    expect(await chat.sibling('other').run('sleep 999', { timeoutSeconds: 0.2 })).toMatchObject({
      exitCode: 124,
      reason: expect.stringContaining('timed out after 0.2 s'),
    });
    open();
    await stuck;
  });

  describe('while the owner lives', () => {
    const front = useFront(kind, { lasting: true });

    test("a step's server answers on later turns, however much it logs", async () => {
      const chat = await front.chatWith({ startupScript: server });
      await chat.output(makeItLog);
      expect(await chat.run(ask)).toMatchObject({ start: 'warm', stdout: 'hello\n', warnings: [] });
    });

    test('a stuck command holds up no other command or file in its chat', async () => {
      const { wait, network, reached, open } = await createGate();
      const chat = await front.chatWith({ network });
      const stuck = chat.output(`${wait}; cat meanwhile`);
      await reached;
      await chat.write('meanwhile', 'copied\n');
      expect(await chat.output('echo ran | tee -a meanwhile')).toBe('ran\n');
      open();
      expect(await stuck).toBe('copied\nran\n');
    });
  });
});
