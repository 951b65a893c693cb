import { expect, test } from 'vitest';
import { createBriefing } from '../../src/mcp/briefing.js';

const report = (...warnings) => ({ skills: [], steps: [], files: [], warnings });

test('a warning is told once, even one from a turn that ended after the client had connected', () => {
  const briefing = createBriefing();
  briefing.missed(report('Sleep ended redis.'));
  expect(briefing.news(report())).toContain('Sleep ended redis.');
  expect(briefing.news(report('Two skills clash.'))).toContain('Two skills clash.');
  expect(briefing.news(report('Two skills clash.'))).toBeUndefined();
});
