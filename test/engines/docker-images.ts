import { tmpdir } from 'node:os';
import { diagnose } from '../../src/sandbox/drivers/docker/index.js';

/** Has the driver build its images once, as `doctor --fix` does, before workers would each start to. */
export default async function buildImages({ config }) {
  const docker = { runtime: config.env.WARMBOX_DOCKER_RUNTIME };
  const findings = await diagnose({ dataDir: tmpdir(), docker, fix: true, say: console.log });
  const failure = findings.find(({ status }) => status === 'fail');
  if (failure) throw new Error(`${failure.detail} ${failure.cure ?? ''}`);
}
