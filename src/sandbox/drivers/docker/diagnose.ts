import { randomBytes } from 'node:crypto';
import type Docker from 'dockerode';
import * as z from 'zod';
import { limitsSchema } from '../../../api/inputs.js';
import type { DoctorOptions, Finding } from '../../driver.js';
import { createDriver } from './driver.js';
import { connectEngine, engineError } from './engine.js';
import { findImage, type ImageSource, imageProvider, imageSources } from './images.js';

const infoSchema = z.object({
  ServerVersion: z.string(),
  OSType: z.string(),
  OperatingSystem: z.string(),
  DefaultRuntime: z.string().default('runc'),
  Runtimes: z.record(z.string(), z.unknown()).default({}),
  MemoryLimit: z.boolean().optional(),
  PidsLimit: z.boolean().optional(),
  CPUShares: z.boolean().optional(),
});
type Info = z.output<typeof infoSchema>;

function checkEngine({ ServerVersion, OSType, OperatingSystem }: Info): Finding {
  const found = { name: 'engine', detail: `Docker ${ServerVersion} on ${OperatingSystem}` };
  return OSType === 'linux'
    ? { ...found, status: 'ok' }
    : { ...found, status: 'fail', cure: 'Switch to Linux containers.' };
}

function checkRuntime(info: Info, runtime = info.DefaultRuntime): Finding {
  if (runtime in info.Runtimes) return { name: 'runtime', status: 'ok', detail: runtime };
  const detail = `Docker has no runtime named ${runtime}, only ${Object.keys(info.Runtimes).join(', ')}`;
  return { name: 'runtime', status: 'fail', detail, cure: 'Install it. For gVisor: runsc install -- --overlay2=none' };
}

function checkLimits({ MemoryLimit, PidsLimit, CPUShares }: Info): Finding {
  const lacking = Object.entries({ memory: MemoryLimit, processes: PidsLimit, CPU: CPUShares }).filter(
    ([, has]) => !has,
  );
  if (lacking.length === 0) {
    return { name: 'limits', status: 'ok', detail: 'memory, processes and CPU share by cgroups; disk by a watchdog' };
  }
  const detail = `Docker cannot limit ${lacking.map(([name]) => name).join(', ')}`;
  return { name: 'limits', status: 'warn', detail, cure: 'Give the engine those cgroup controllers.' };
}

async function checkImage(docker: Docker, name: string, source: ImageSource, options: DoctorOptions): Promise<Finding> {
  if (options.fix) await imageProvider(docker, options.say)(source);
  if (await findImage(docker, source.name)) return { name, status: 'ok', detail: source.name };
  const detail = `${source.name} is not there yet, so the first chat will wait for it`;
  return { name, status: 'warn', detail, cure: 'Run "warmbox doctor --fix".' };
}

async function checkSandbox(options: DoctorOptions): Promise<Finding> {
  const driver = createDriver({ ...options, installation: 'doctor' }, options.say);
  const id = randomBytes(8).toString('hex');
  try {
    const running = await driver.start({
      id,
      create: true,
      limits: limitsSchema.parse({}),
      lease: 1,
      background: false,
    });
    await running.stop();
    return { name: 'sandbox', status: 'ok', detail: 'a container starts, and its guest answers' };
  } finally {
    await driver.close();
    await driver.remove(id);
  }
}

export async function diagnose(options: DoctorOptions): Promise<Finding[]> {
  const findings: Finding[] = [];
  try {
    const docker = connectEngine(options.docker?.host);
    const info = infoSchema.parse(await docker.info());
    findings.push(checkEngine(info), checkRuntime(info, options.docker?.runtime), checkLimits(info));
    if (findings.some(({ status }) => status === 'fail')) return findings;
    const { sandbox, runtime } = imageSources(options.docker ?? {});
    const images = [
      await checkImage(docker, 'runtime image', runtime, options),
      await checkImage(docker, 'image', sandbox, options),
    ];
    findings.push(...images);
    if (images.every(({ status }) => status === 'ok')) findings.push(await checkSandbox(options));
  } catch (error) {
    findings.push({
      name: findings.length > 0 ? 'sandbox' : 'engine',
      status: 'fail',
      detail: engineError(error).message,
    });
  }
  return findings;
}
