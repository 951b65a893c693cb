// Runs the driver in a process of its own, so that a test can choose its user and environment, and kill it.
import { limitsSchema } from '../../../src/api/inputs.js';
import { createEgress } from '../../../src/network/egress.js';
import { hostMirrors } from '../../../src/network/mirrors.js';
import { diagnose, openDriver } from '../../../src/sandbox/drivers/local/index.js';
import { connectGuest } from '../../../src/sandbox/guest.js';

const [dataDir] = process.argv.slice(2);
const driver = await openDriver({ dataDir, installation: 'test' });
const running = new Map();

const operations = {
  ...driver,
  async start(id, { limits = {}, network = 'none', ...spec } = {}) {
    const defaults = { id, create: true, lease: 1, background: false };
    const sandbox = await driver.start({ ...defaults, ...spec, limits: limitsSchema.parse(limits) });
    const egress = createEgress(network, hostMirrors(JSON.parse(process.env.TEST_MIRRORS ?? '{}')));
    const guest = await connectGuest(sandbox.stream, { lease: 1, egress });
    const env = { ...guest.hello.env, ...sandbox.env, ...egress.env() };
    await guest.call('configure', { env, egress: egress.routes() });
    running.set(id, { sandbox, guest });
  },
  async run(id, command, timeoutMs = 300_000) {
    const chunks = [];
    const params = { command, cwd: '/workspace', env: {}, stdin: false, timeoutMs };
    const exit = await running
      .get(id)
      .guest.call('exec', params, { onData: (data) => void chunks.push(Buffer.from(data)) });
    return { ...exit, output: Buffer.concat(chunks).toString().trim() };
  },
  stop: (id) => running.get(id).sandbox.stop(),
  promote: (id) => running.get(id).sandbox.promote(),
  limitHit: (id) => running.get(id).sandbox.limitHit(),
  diagnose: () => diagnose({ dataDir, fix: false, say: () => {} }),
};

process.on('disconnect', () => driver.close().then(() => process.exit()));
process.on('message', async ({ call, name, args }) => {
  try {
    process.send({ call, result: await operations[name](...args) });
  } catch (error) {
    process.send({ call, error: { code: error.code, message: error.message } });
  }
});
