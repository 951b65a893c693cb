import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll } from 'vitest';

const servers = [];

afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

let lastCallId = 0;

function stream(response, { text = [], calls = [], end, finish = calls.length > 0 ? 'tool_calls' : 'stop' }) {
  const event = (data) => response.write(`data: ${JSON.stringify(data)}\n\n`);
  const delta = (delta, finish_reason = null) => event({ id: 'answer', choices: [{ index: 0, delta, finish_reason }] });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  delta({ role: 'assistant' });
  for (const content of [text].flat()) delta({ content });
  for (const [index, { id, function: call }] of calls.map(toolCall).entries()) {
    const half = Math.floor(call.arguments.length / 2);
    const first = { name: call.name, arguments: call.arguments.slice(0, half) };
    delta({ tool_calls: [{ index, id, type: 'function', function: first }] });
    delta({ tool_calls: [{ index, function: { arguments: call.arguments.slice(half) } }] });
  }
  if (end === 'hang') return;
  // Only once the head has left, or the client would take it for a failure to connect, and try again.
  if (end === 'reset') return response.write(':\n\n', () => response.socket.end());
  if (end === 'error') event({ error: { message: 'The model ran out of memory' } });
  if (end) return response.end();
  delta({}, finish);
  response.end('data: [DONE]\n\n');
}

function toolCall({ tool, input }) {
  const text = typeof input === 'string' ? input : JSON.stringify(input);
  return { id: `call-${++lastCallId}`, type: 'function', function: { name: tool, arguments: text } };
}

function whole({ text = [], calls = [] }) {
  const message = { role: 'assistant', content: [text].flat().join(''), tool_calls: calls.map(toolCall) };
  return { id: 'answer', choices: [{ index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }] };
}

/**
 * An OpenAI-compatible endpoint on loopback that gives one answer of its script to each request, and is closed after
 * the test file. Pass `.model` to `Warmbox.open`; `.script(...answers)` adds answers; `.requests` has what it was sent.
 *
 * An answer is one of these, or a function from the request's body to one:
 * - `{ text?: string | string[], calls?: { tool, input }[], finish?: string }`, where a string `input` is sent as it is;
 * - the same with `end`: 'hang' keeps the stream open, 'cut' ends it early, 'reset' drops the connection, and
 *   'error' sends an error event;
 * - `{ status, message?, headers? }`, an HTTP error.
 */
export async function scriptedModel(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const closed = new Promise((resolve) => response.once('close', resolve));
    requests.push({ path: request.url, headers: request.headers, body, closed });
    const next = answers.shift() ?? { status: 400, message: 'The script has no more answers' };
    const answer = typeof next === 'function' ? await next(body) : next;
    if (body.stream && !answer.status) return stream(response, answer);
    response.writeHead(answer.status ?? 200, { 'content-type': 'application/json', ...answer.headers });
    response.end(JSON.stringify(answer.status ? { error: { message: answer.message ?? 'Refused' } } : whole(answer)));
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    model: { url: `http://127.0.0.1:${server.address().port}/v1`, name: 'scripted', apiKey: 'sk-scripted-0123456789' },
    requests,
    script: (...more) => answers.push(...more),
    dropScript: () => answers.splice(0),
  };
}
