import { expect, test } from 'vitest';
import { statuses } from '../support/chats.js';
import { skillFolder } from '../support/folders.js';
import { throughEachFront, useFront } from './fronts/index.js';

const countSleeps = 'grep -lx sleep /proc/[0-9]*/comm | wc -l';

throughEachFront((kind) => {
  const front = useFront(kind);

  test('a failed step shows its exit code and log, is not recorded, and holds nothing up', async () => {
    const chat = await front.chatWith({
      startupScript: 'echo one; exit 3',
      entrypoints: { broken: 'echo two >&2; exit 4', later: 'echo three' },
    });
    expect(await chat.run('echo command')).toMatchObject({
      steps: [
        { status: 'failed', reason: 'exit code 3', log: 'one\n' },
        { status: 'failed', reason: 'exit code 4', log: 'two\n', skill: 'broken' },
        { status: 'ran', log: 'three\n', skill: 'later' },
      ],
      stdout: 'command\n',
      exitCode: 0,
    });
    const { steps } = await chat.lastTurn();
    expect(steps.map(({ exitCode }) => exitCode)).toEqual([3, 4, 0]);
    const { sandboxEntrypointHash, skillEntrypoints } = await chat.state();
    expect([sandboxEntrypointHash, skillEntrypoints]).toEqual([undefined, [steps[2].key]]);
    expect(statuses(await chat.run())).toEqual(['failed', 'failed', 'skipped']);
  });

  test.each([
    ['reads stdin', 'cat >/dev/null; touch after\necho end'],
    ['asks a question', "read -p 'Go on? ' x\ntouch after\necho end"],
  ])('a script that %s goes on to its later lines', async (_name, script) => {
    const chat = await front.chatWith({ startupScript: script, entrypoints: { asker: script } });
    const ran = { status: 'ran', log: 'end\n' };
    expect(await chat.run(`ls after skills/asker/after; ${script}`)).toMatchObject({
      steps: [ran, ran],
      stdout: 'after\nskills/asker/after\nend\n',
    });
  });

  test('a timeout ends a step and all that it started, and keeps its log', async () => {
    const startupScript = 'setsid sleep 999 & (sleep 999 &); echo started; sleep 999';
    const chat = await front.chatWith({ startupScript, setupTimeoutSeconds: 2 });
    expect(await chat.run(countSleeps)).toMatchObject({
      steps: [{ status: 'timeout', reason: 'timed out after 2 s', log: 'started\n' }],
      stdout: '0\n',
    });
    // Not early, and long before the default of 30 s.
    expect((await chat.lastTurn()).steps[0].durationMs).toSatisfy((ms) => ms > 1900 && ms < 20_000);
  });

  test.each([
    ['CRLF line ends', (text) => text.replaceAll('\n', '\r\n')],
    ['a BOM', (text) => `\uFEFF${text}`],
    ['both', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ])('a script saved with %s is the same script', async (_name, save) => {
    const script = 'set -e\nif true; then\n  echo one \\\n    two > made\nfi\ncat <<END\nthree\nEND\n';
    const chat = await front.chatWith({ startupScript: save(script), entrypoints: { saved: save(script) } });
    const ran = { status: 'ran', log: 'three\n' };
    expect(await chat.run('cat made skills/saved/made')).toMatchObject({
      steps: [ran, ran],
      stdout: 'one two\none two\n',
    });
    await front.publish(skillFolder('saved', { 'entrypoint.sh': script }));
    await front.saveApp({ id: chat.app, startupScript: script, skills: ['saved'] });
    expect(statuses(await chat.run())).toEqual(['skipped', 'skipped']);
  });

  test.each([
    ['deleted', 'true'],
    ['empty', ': > $file'],
    ['corrupt', `echo '{"skillEntry' > $file`],
    ['a folder', 'mkdir -p $file/inner'],
    ['a FIFO', 'mkfifo $file'],
  ])('when state.json is %s, every step runs again and it is rewritten', async (_name, damage) => {
    const chat = await front.chatWith({ startupScript: 'true', entrypoints: { recorded: 'true' } });
    await chat.output(`file=~/.fastgpt/agent-skill-entrypoints/state.json; rm $file; ${damage}`);
    expect(await chat.state()).toBeNull();
    const again = await chat.run('cat ~/.fastgpt/agent-skill-entrypoints/state.json');
    expect([statuses(again), again.warnings]).toEqual([['ran', 'ran'], []]);
    const [startup, entrypoint] = (await chat.lastTurn()).steps;
    expect(JSON.parse(again.stdout)).toMatchObject({
      sandboxEntrypointHash: startup.key,
      skillEntrypoints: [entrypoint.key],
    });
  });
});
