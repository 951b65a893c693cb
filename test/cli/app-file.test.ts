import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { readAppFile } from '../../src/cli/app-file.js';
import { parseYamlAsText } from '../../src/cli/yaml-text.js';
import { writeTree } from '../support/folders.js';

afterEach(() => vi.unstubAllEnvs());

const read = (data, more = {}) => readAppFile(join(writeTree({ 'app.yaml': data, ...more }), 'app.yaml'));

const clean = `id: 2027
startupScript: |
  cat <<-END
  \tcafé
  END
skills:
  - report
env:
  VERSION: 1.10
  ZIP: 00501
  COUNTRY: no
  DEBUG: True
  LONG: 12345678901234567890
  EMPTY:
limits:
  cpus: 0.5
setupTimeoutSeconds: 60
snapshot: true
`;

test.each([
  ['as it is', clean],
  ['with a BOM and CRLF', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
  ['as big-endian UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le').swap16()],
  ['from a web page', `\`\`\`yaml\n${clean.replaceAll('  ', '\u00a0 ').replaceAll(': ', ':\u00a0')}\`\`\`\n`],
  ['indented with tabs', clean.replace(/^ {2}/gm, '\t')],
  ['with document marks and empty settings', `---\n${clean}image:\nspares: ~\nsecrets: null\n...\n`],
  [
    'with other spellings',
    clean.replace('t: true', 't: Yes').replace(': 60', ': "60"').replace('\n  - report', ' report'),
  ],
])('a file saved %s gives the same app', async (_name, data) => {
  const app = await read(data);
  expect(app).toMatchObject({
    id: '2027',
    startupScript: 'cat <<-END\n\tcafé\nEND\n',
    skills: ['report'],
    limits: { cpus: 0.5 },
    setupTimeoutSeconds: 60,
    snapshot: true,
    secrets: undefined,
  });
  const LONG = '12345678901234567890';
  expect(app.env).toEqual({ VERSION: '1.10', ZIP: '00501', COUNTRY: 'no', DEBUG: 'True', LONG, EMPTY: '' });
});

test('a startup file is found beside the app file', async () => {
  expect((await read('id: a\nstartupFile: up.sh', { 'up.sh': 'true\r\n' })).startupScript).toBe('true\n');
});

test.each(['[KEY]', '\n  KEY:', '\n  KEY: $KEY', '\n  KEY: ${OTHER}'])(
  'secrets: %j reads the environment',
  async (text) => {
    vi.stubEnv('KEY', 'value');
    vi.stubEnv('OTHER', 'value');
    expect((await read(`id: a\nsecrets: ${text}`)).secrets).toEqual({ KEY: 'value' });
  },
);

test.each([
  ['', 'does not describe an app'],
  ['skills: []', 'id'],
  ['id: a\nid: b', 'line 2'],
  ['id: a\n---\nid: b', 'several YAML documents'],
  ['id: a\nenv:\n  A: 1\n\tB: 2', 'line 4'],
  ['id: a\nstartupScript:\n  pip install a\n  pip install b', 'join into one'],
  ['id: a\nstartup_script: x', 'startup_script'],
  ['id: a\nlimits:\n  memoryMb: 2GB', 'limits.memoryMb: must be a number'],
  ['id: a\nnetwork:\n  allow: [*.example.org]', 'in quotes'],
  ['id: a\nstartupScript: x\nstartupFile: y', 'Keep one'],
  ['id: a\nstartupFile: absent.sh', 'absent.sh: no such file'],
  ['id: a\nsecrets: [NOT_EXPORTED]', 'NOT_EXPORTED. Export it'],
  ['id: a\nsecrets:\n  KEY: hunter2', /^(?!.*hunter2).*KEY has its value in the file/],
  ['id: a\nsecrets: [KEY=hunter2]', /^(?!.*hunter2).*KEY has its value in the file/],
  [Buffer.from('id: a\nenv:\n  A: café\n', 'latin1'), 'Save it as UTF-8'],
])('%j is refused by its cause', async (data, words) => {
  await expect(read(data)).rejects.toThrow(words);
});

test('a file past the limit is refused', async () => {
  await expect(read('#'.repeat(3_000_000))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test("tabs that indent a file never change a script's own text", () => {
  const line = fc.stringMatching(/^[\t ]{0,3}[a-z:|#>-][a-z :|#>\t-]{0,8}$/);
  fc.assert(
    fc.property(fc.array(line, { maxLength: 6 }), (lines) => {
      const script = ['first', ...lines];
      const yaml = `startupScript: |\n${script.map((each) => `\t${each}\n`).join('')}env:\n\tA: b\n`;
      expect(parseYamlAsText(yaml, 'app.yaml')).toEqual({ startupScript: `${script.join('\n')}\n`, env: { A: 'b' } });
    }),
    { seed: 1, numRuns: 200 },
  );
});
