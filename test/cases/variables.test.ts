import { expect, test } from 'vitest';
import { statuses } from '../support/chats.js';
import { throughEachFront, useFront } from './fronts/index.js';

const installer = `mkdir ~/tool; printf '#!/bin/sh\\necho installed' > ~/tool/tool; chmod +x ~/tool/tool
echo 'export PATH="$HOME/tool:$PATH"' >> ~/.bashrc`;

throughEachFront((kind) => {
  const front = useFront(kind);

  test.each([
    ['an export', { startupScript: 'export MODE=fast' }, 'echo $MODE', 'fast\n'],
    [
      'an activated venv',
      { startupScript: 'python3 -m venv --without-pip .venv\n. .venv/bin/activate' },
      `python -c 'import sys; print(sys.prefix)'`,
      '/workspace/.venv\n',
    ],
    ["an installer's line in ~/.bashrc", { entrypoints: { installer } }, 'tool', 'installed\n'],
  ])('%s reaches later commands, on skipped turns and after a wake too', async (_name, app, command, stdout) => {
    const chat = await front.chatWith(app);
    expect(await chat.run(command)).toMatchObject({ steps: [{ status: 'ran' }], stdout });
    const skipped = { steps: [{ status: 'skipped' }], stdout };
    expect(await chat.run(command)).toMatchObject({ ...skipped, start: front.ownerLives ? 'warm' : 'wake' });
    await chat.sleep();
    expect(await chat.run(command)).toMatchObject({ ...skipped, start: 'wake' });
  });

  test('env and secrets are set in steps and commands, and a secret is masked even in pieces', async () => {
    const inPieces = 'printf ${TOKEN:0:6}; sleep 0.1; echo ${TOKEN:6} $MODE ${#TOKEN}';
    const chat = await front.chatWith({
      env: { MODE: 'fast' },
      secrets: { TOKEN: 'hunter-gatherer' },
      startupScript: `${inPieces}; export URL=db://$TOKEN@host`,
      entrypoints: { leaky: `{ ${inPieces}; } >&2; exit 1` },
    });
    const masked = '*** fast 15\n';
    const turn = await chat.run(`${inPieces}; echo $URL >&2`);
    expect(statuses(turn)).toEqual(['ran', 'failed']);
    expect(turn).toMatchObject({
      steps: [{ log: masked }, { log: masked }],
      stdout: masked,
      stderr: 'db://***@host\n',
    });
    const kept = [await chat.state(), await chat.lastTurn(), await front.call('apps')];
    expect(turn.everything + JSON.stringify(kept)).not.toMatch(/hunter|gatherer/);
  });
});
