import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeTree } from '../support/folders.js';
import { throughEachFront, useFront } from './fronts/index.js';
import { deployed } from './packages.js';

const withFields = (fields) => `---\n${fields}\n---\n\n# Title\n\nThe body.\n`;
const plain = withFields('name: charts\ndescription: Makes charts.');

const manifests = [
  ['a BOM', { text: `\uFEFF${plain}1` }],
  ['CRLF', { text: `${plain}2`.replaceAll('\n', '\r\n') }],
  ['its name in lower case', { text: plain, file: 'skill.md' }],
  [
    'no frontmatter',
    { text: '# Title\n\nMakes charts.\n\nMore.\n', warnings: [/gives no name/, /gives no description/] },
  ],
  [
    'unknown keys',
    { text: withFields('version: 2\nname: charts\ntools:\n  - name: Bash\ndescription: Makes charts.') },
  ],
  ['a name unlike its folder', { text: withFields('name: plots\ndescription: Makes charts.'), name: 'plots' }],
  ['a folded description', { text: withFields('name: charts\ndescription: >\n  Makes\n  charts.\nlicense: MIT') }],
  [
    'a colon in its description',
    { text: withFields('name: charts\ndescription: Use when: asked'), description: 'Use when: asked' },
  ],
  [
    'a Chinese name',
    { text: withFields('name: 图表\ndescription: 制作图表。'), name: '图表', description: '制作图表。' },
  ],
];

throughEachFront((kind) => {
  const front = useFront(kind);

  test.each(manifests)('SKILL.md with %s gives the right name and description', async (_name, given) => {
    const { text, file = 'SKILL.md', name = 'charts', description = 'Makes charts.', warnings = [] } = given;
    const published = await front.publish(writeTree({ [file]: text }, join(tempFolder(), 'charts')));
    expect(published).toMatchObject({
      name,
      created: true,
      warnings: warnings.map((words) => expect.stringMatching(words)),
    });
    const { chat, exitCode } = await deployed(front, published, `test -f /workspace/skills/${name}/SKILL.md`);
    expect([exitCode, (await chat.lastTurn()).skills]).toMatchObject([0, [{ name, description }]]);
  });
});
