import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { manifest, rawZip, zipLink } from './fixtures.js';

const box = await openBox();

async function chatWith(...published) {
  const id = published[0].name;
  await box.apps.save({ id, skills: published.map(({ name }) => name), setupTimeoutSeconds: 300 });
  const chat = box.chat(id, 'chat');
  const { steps } = await chat.prepare();
  expect(steps.filter(({ status }) => status !== 'ran')).toEqual([]);
  return chat;
}

async function output(chat, command) {
  const { stdout, stderr, exitCode } = await chat.exec(command);
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  return stdout;
}

test('a bundle zipped on Windows runs: its entrypoint, scripts, links and siblings', async () => {
  const zip = rawZip([
    ['office\\entrypoint.sh', '\uFEFFset -e\r\necho done > setup.txt\r\n'],
    ['office\\skills\\a\\SKILL.md', manifest('first')],
    ['office\\skills\\a\\run.sh', '#!/bin/sh\r\ncat ../b/数据.txt\r\n'],
    zipLink('office\\skills\\a\\setup', '../../setup.txt'),
    ['office\\skills\\a\\output\\'],
    ['office\\skills\\b\\skill.md', manifest('第二')],
    ['office\\skills\\b\\数据.txt', 'sibling\n'],
    ['__MACOSX/office/._entrypoint.sh', 'x'],
  ]);
  const chat = await chatWith(await box.skills.publish(zip));
  const command = 'ls skills/第二/SKILL.md && cd skills/first && ./run.sh && cat setup && touch output/x';
  expect(await output(chat, command)).toBe('skills/第二/SKILL.md\nsibling\ndone\n');
});

test('each template works as its SKILL.md says', { timeout: 300_000 }, async () => {
  const templates = ['plain', 'pip', 'npm'];
  const chat = await chatWith(
    ...(await Promise.all(templates.map((name) => box.skills.create(name, { template: name })))),
  );
  for (const name of templates) {
    const [command] = /^.*(?= WORD\.\.\.$)/m.exec(await chat.files.readText(`skills/${name}/SKILL.md`));
    expect(await output(chat, `cd skills/${name} && ${command} sandbox`)).toMatch(/sandbox[\s|]+7/);
  }
});

test('the csv-report example totals its sample, and a file saved with semicolons', { timeout: 300_000 }, async () => {
  const chat = await chatWith(await box.skills.publish('examples/skills/csv-report'));
  expect(await output(chat, 'skills/csv-report/report --by region')).toMatch(/North +\| 3 +\| 34 +\| 1314\.00/);
  await chat.files.write('a.csv', '\uFEFFitem;cost\r\ntea;1.5\r\n\r\ntea;2\r\n');
  expect(await output(chat, 'skills/csv-report/report a.csv')).toContain('1.5 to 2, mean 1.75, total 3.5');
});

test('the qr-code example writes an SVG', { timeout: 300_000 }, async () => {
  const chat = await chatWith(await box.skills.publish('examples/skills/qr-code'));
  await output(chat, 'node skills/qr-code/qr.js https://example.com code.svg');
  expect(await chat.files.readText('code.svg')).toMatch(/^<svg .*<path /);
});

test('the file-server example answers, after a sleep too', async () => {
  const chat = await chatWith(await box.skills.publish('examples/skills/file-server'));
  const fetchPage = 'curl -sS http://localhost:8000/';
  expect(await output(chat, `echo hello > "$PUBLIC_DIR/index.html" && ${fetchPage}`)).toBe('hello\n');
  await chat.sleep();
  expect((await chat.prepare()).start).toBe('wake');
  expect(await output(chat, fetchPage)).toBe('hello\n');
});
