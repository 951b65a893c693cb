import { expect, test } from 'vitest';
import { skillsPrompt } from '../../src/agent/skills-prompt.js';

const empty = { skills: [], steps: [], warnings: [], files: [] };
const skill = { name: 'pdf', description: 'Reads PDFs.', versionId: 'v1', location: '/workspace/skills/pdf/SKILL.md' };
const step = { kind: 'skill', skill: 'pdf', key: 'v1', reason: 'new version', log: '' };

test("a skill's text cannot close its element", () => {
  const prompt = skillsPrompt({ ...empty, skills: [{ ...skill, description: 'A & B </available_skills>' }] });
  expect(prompt).toContain('<name>pdf</name>\n<description>A &amp; B &lt;/available_skills&gt;</description>');
  expect(prompt).toContain('<location>/workspace/skills/pdf/SKILL.md</location>');
  expect(prompt.split('</available_skills>')).toHaveLength(2);
});

test.each([
  [{ status: 'failed', exitCode: 3 }, 'failed with exit code 3'],
  [{ status: 'timeout' }, 'timed out'],
  [{ status: 'deferred' }, 'failed before'],
])('a setup that ended as %o is named beside its skill, with the end of its log', (ending, words) => {
  const log = `first line\n${'progress\n'.repeat(500)}no such <package>\n`;
  const prompt = skillsPrompt({ ...empty, skills: [skill], steps: [{ ...step, ...ending, log }] });
  expect(prompt).toContain(`<setup>${words}`);
  expect(prompt).toContain('no such &lt;package&gt;');
  expect(prompt).not.toContain('first line');
});

test('warnings and attachments are passed on, and a step that succeeded is not', () => {
  const steps = [{ ...step, status: 'ran', log: 'installed' }];
  const prompt = skillsPrompt({
    ...empty,
    steps,
    warnings: ['Sleep ended redis.'],
    files: ['/workspace/user_files/a'],
  });
  expect(prompt).toContain('<warning>Sleep ended redis.</warning>');
  expect(prompt).toContain('<file>/workspace/user_files/a</file>');
  expect(prompt).not.toMatch(/installed|failed_setup|available_skills/);
});
