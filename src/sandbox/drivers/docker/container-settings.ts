import { createHash } from 'node:crypto';
import type Docker from 'dockerode';
import type { SandboxSpec } from '../../driver.js';
import { CAPABILITIES, guestCommand } from '../container/runtime.js';

export const INSTALLATION_LABEL = 'warmbox.installation';
export const SANDBOX_LABEL = 'warmbox.sandbox';
/** A hash of the settings that Docker fixes when it makes a container. */
export const SETTINGS_LABEL = 'warmbox.settings';

export const MIB = 2 ** 20;
const LEAST_SHARES = 2;

export type ContainerSettings = Docker.ContainerCreateOptions & { Labels: Record<string, string> };

export function cpuShares({ limits, background }: Pick<SandboxSpec, 'limits' | 'background'>): number {
  return background ? LEAST_SHARES : Math.round(limits.cpus * 1024);
}

/** All of a sandbox's container but its name and image. */
export function containerSettings(
  spec: SandboxSpec,
  { installation, holder, runtime }: { installation: string; holder: string; runtime?: string },
): ContainerSettings {
  const { memoryMb, processes, diskMb } = spec.limits;
  const fixed: Docker.HostConfig = {
    Runtime: runtime,
    Init: true,
    VolumesFrom: [`${holder}:ro`],
    NetworkMode: 'none',
    Dns: ['127.0.0.1'],
    DnsSearch: ['.'],
    ExtraHosts: ['sandbox:127.0.0.1'],
    CapDrop: ['ALL'],
    CapAdd: CAPABILITIES,
    SecurityOpt: ['no-new-privileges'],
    // Else the engine writes every frame, secrets too, to a log on its disk.
    LogConfig: { Type: 'none', Config: {} },
    Memory: memoryMb * MIB,
    MemorySwap: memoryMb * MIB,
    ShmSize: (memoryMb * MIB) / 2,
    PidsLimit: processes,
    Ulimits: [
      { Name: 'fsize', Soft: diskMb * MIB, Hard: diskMb * MIB },
      { Name: 'core', Soft: 0, Hard: 0 },
    ],
  };
  return {
    Entrypoint: guestCommand('attach'),
    Cmd: [],
    User: '0:0',
    WorkingDir: '/',
    Hostname: 'sandbox',
    Healthcheck: { Test: ['NONE'] },
    // The guest's stdin ends with its owner's connection, so a dead owner leaves nothing running.
    OpenStdin: true,
    StdinOnce: true,
    Labels: {
      [INSTALLATION_LABEL]: installation,
      [SANDBOX_LABEL]: spec.id,
      [SETTINGS_LABEL]: createHash('sha256').update(JSON.stringify(fixed)).digest('hex'),
    },
    HostConfig: { ...fixed, CpuShares: cpuShares(spec) },
  };
}
