import { beforeAll, expect, test } from 'vitest';
import { skillFolder, writeTree } from '../support/folders.js';
import { codeOf } from './context.js';

const NO_VERSION = '0'.repeat(24);
const aborted = { signal: AbortSignal.abort() };
const bytes = (text) => new TextEncoder().encode(text);
const noManifest = writeTree({ 'readme.txt': 'hello' });

export async function prepareMistakes(box) {
  await box.skills.publish(skillFolder('bound'));
  await box.apps.save({ id: 'mistaken', skills: ['bound'] });
  await box.chat('mistaken', 'chat').files.write('folder/file', 'text');
}

export const mistakes = [
  ['an unknown skill', 'NOT_FOUND', (box) => box.skills.get('nope')],
  ["an unknown skill's versions", 'NOT_FOUND', (box) => box.skills.versions('nope')],
  ["an unknown skill's draft", 'NOT_FOUND', (box) => box.skills.edit('nope')],
  ["an unknown skill's export", 'NOT_FOUND', (box) => box.skills.export('nope')],
  ['using an unknown version', 'NOT_FOUND', (box) => box.skills.use('bound', NO_VERSION)],
  ['comparing an unknown version', 'NOT_FOUND', (box) => box.skills.diff('bound', NO_VERSION, NO_VERSION)],
  ['removing a bound skill', 'IN_USE', (box) => box.skills.remove('bound')],
  ['creating a skill that exists', 'IN_USE', (box) => box.skills.create('bound')],
  ['a skill name with a slash', 'INVALID_INPUT', (box) => box.skills.create('a/b')],
  ['an unknown template', 'INVALID_INPUT', (box) => box.skills.create('fresh', { template: 'cargo' })],
  ['a folder with no SKILL.md', 'INVALID_PACKAGE', (box) => box.skills.publish(noManifest)],
  [
    'bytes that are no archive',
    'INVALID_PACKAGE',
    (box) => box.skills.publish({ fileName: 'a.zip', data: bytes('hi') }),
  ],
  ['checking no archive', 'INVALID_PACKAGE', (box) => box.skills.check({ fileName: 'a.zip', data: bytes('hi') })],
  ['a path that is not there', 'NOT_FOUND', (box) => box.skills.publish(`${noManifest}/missing`)],
  ['a page of no skills', 'INVALID_INPUT', (box) => box.skills.list({ limit: 0 })],
  ['an unknown app', 'NOT_FOUND', (box) => box.apps.get('nope')],
  ['warming an unknown app', 'NOT_FOUND', (box) => box.apps.warm('nope')],
  ['an app id with a space', 'INVALID_INPUT', (box) => box.apps.save({ id: 'a b' })],
  ['a misspelt setting', 'INVALID_INPUT', (box) => box.apps.save({ id: 'a', startup: 'true' })],
  ['a bad network', 'INVALID_INPUT', (box) => box.apps.preview({ id: 'a', network: 'open' })],
  ['binding an unknown skill', 'NOT_FOUND', (box) => box.apps.save({ id: 'a', skills: ['nope'] })],
  ['a huge startup script', 'LIMIT_EXCEEDED', (box) => box.apps.save({ id: 'a', startupScript: '#'.repeat(300_000) })],
  ['bad settings of an ad hoc chat', 'INVALID_INPUT', (box) => box.chats.adHoc({ spares: -1 })],
  ['a page of too many chats', 'INVALID_INPUT', (box) => box.chats.list({ limit: 5000 })],
  ['a made-up cursor', 'INVALID_INPUT', (box) => box.chats.list({ cursor: 'nonsense' })],
  ['a chat of an unknown app', 'NOT_FOUND', (box) => box.chat('nope', 'chat').prepare()],
  ['the same with events', 'NOT_FOUND', (box) => box.chat('nope', 'chat').prepare({ onEvent() {} })],
  ['a terminal of an unknown app', 'NOT_FOUND', (box) => box.chat('nope', 'chat').terminal()],
  ['an empty chat id', 'INVALID_INPUT', (box) => box.chat('mistaken', '').prepare()],
  ['a chat id of 257 characters', 'INVALID_INPUT', (box) => box.chat('mistaken', 'x'.repeat(257)).prepare()],
  ['a chat id with a NUL', 'INVALID_INPUT', (box) => box.chat('mistaken', 'a\0b').state()],
  ["a bad name in a turn's env", 'INVALID_INPUT', (_, chat) => chat.prepare({ env: { 'A B': '1' } })],
  ['an unknown rerun', 'INVALID_INPUT', (_, chat) => chat.prepare({ rerun: 'some' })],
  ['a cancelled turn', 'CANCELLED', (_, chat) => chat.prepare(aborted)],
  ['an empty message', 'INVALID_INPUT', (_, chat) => chat.send(' ')],
  ['a page of no turns', 'INVALID_INPUT', (_, chat) => chat.history({ limit: 0 })],
  ['a command with a NUL', 'INVALID_INPUT', (_, chat) => chat.exec('echo \0')],
  ['a command that is no text', 'INVALID_INPUT', (_, chat) => chat.exec(42)],
  ['a huge command', 'LIMIT_EXCEEDED', (_, chat) => chat.exec('#'.repeat(2 ** 20 + 1))],
  ['a negative timeout', 'INVALID_INPUT', (_, chat) => chat.exec('true', { timeoutMs: -1 })],
  ['a bad env to spawn', 'INVALID_INPUT', (_, chat) => chat.spawn('true', { env: { '1A': '' } })],
  ['a cancelled command', 'CANCELLED', (_, chat) => chat.exec('true', aborted)],
  ['a terminal of no columns', 'INVALID_INPUT', (_, chat) => chat.terminal({ cols: 0 })],
  ['an unknown process', 'NOT_FOUND', (_, chat) => chat.process('nope').logs()],
  ['an unknown signal', 'INVALID_INPUT', (_, chat) => chat.process('nope').kill('SIGNOPE')],
  ['port 0', 'INVALID_INPUT', (_, chat) => chat.fetch(0)],
  ['a missing file', 'NOT_FOUND', (_, chat) => chat.files.read('missing')],
  ['streaming a missing file', 'NOT_FOUND', (_, chat) => chat.files.stream('missing')],
  ['listing a missing folder', 'NOT_FOUND', (_, chat) => chat.files.list('missing')],
  ['reading a folder', 'INVALID_INPUT', (_, chat) => chat.files.readText('folder')],
  ['data that is a number', 'INVALID_INPUT', (_, chat) => chat.files.write('file', 42)],
  ['an empty path', 'INVALID_INPUT', (_, chat) => chat.files.write('', 'text')],
  ['a link that never works', 'INVALID_INPUT', (_, chat) => chat.files.url('folder/file', { expiresInSeconds: 0 })],
  ['a key of an unknown app', 'NOT_FOUND', (box) => box.keys.create({ app: 'nope' })],
  ['a key with an unknown setting', 'INVALID_INPUT', (box) => box.keys.create({ admin: false })],
  ['revoking an unknown key', 'NOT_FOUND', (box) => box.keys.revoke('nope')],
];

export function errorContract(context) {
  beforeAll(() => prepareMistakes(context.box));

  test.each(mistakes)('%s is %s', async (_name, code, act) => {
    expect(await codeOf(() => act(context.box, context.box.chat('mistaken', 'chat')))).toBe(code);
  });
}
