import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_EARLIER_CHARACTERS, modelMessages } from '../../src/agent/model-messages.js';

const text = fc.constantFrom(1, 3000, 90_000).map((length) => 'x'.repeat(length));
const input = fc.oneof(
  fc.constant('{not json'),
  text.map((content) => ({ content })),
);
const part = fc.oneof(
  fc.record({ type: fc.constantFrom('text', 'error'), text }),
  fc.record({ type: fc.constant('tool'), callId: fc.uuid(), tool: fc.constant('t'), input, output: text }),
);
const message = fc.oneof(
  text.map((text) => ({ role: 'user', parts: [{ type: 'text', text }] })),
  fc.record({ role: fc.constant('assistant'), parts: fc.array(part, { maxLength: 6 }) }),
);

test('any conversation becomes a bounded one that strict endpoints accept', () => {
  const property = fc.property(fc.array(message, { maxLength: 12 }), (earlier) => {
    const messages = modelMessages(earlier, { role: 'user', parts: [{ type: 'text', text: 'And now?' }] });
    expect(JSON.stringify(messages).length).toBeLessThan(MAX_EARLIER_CHARACTERS + 500);
    expect(messages[0].role).toBe('user');
    expect(messages.at(-1).content.endsWith('And now?')).toBe(true);
    for (const [index, { role, content }] of messages.slice(0, -1).entries()) {
      const next = messages[index + 1];
      expect(next.role).not.toBe(role);
      const call = role === 'assistant' ? content.find(({ type }) => type === 'tool-call') : undefined;
      expect(next.role === 'tool' ? next.content[0].toolCallId : undefined).toBe(call?.toolCallId);
      if (call) expect(call.input).toBeTypeOf('object');
    }
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});
