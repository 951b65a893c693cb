import { defineConfig } from 'vitest/config';

// The driver suite once for each runtime that scripts/engines/with-docker.sh found, and each engine's own tests.
const runtimes = process.env.WARMBOX_TEST_RUNTIMES?.split(' ') ?? ['runc'];
const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };
const replicas = 'test/engines/kubernetes-replicas.test.ts';
const isThrowaway = process.env.WARMBOX_TEST_JAIL !== undefined;
// The compose file mounts this socket, so with any other its server would reach a second engine.
const canCompose = isThrowaway || process.env.DOCKER_HOST === 'unix:///var/run/docker.sock';

function alone(groupOrder: number, name: string, file: string) {
  return { test: { ...timeouts, name, include: [file], sequence: { groupOrder } } };
}

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      ...runtimes.map((runtime) => ({
        test: {
          ...timeouts,
          name: `docker-${runtime}`,
          include: ['test/drivers/**/*.test.ts', 'test/network/sandbox.test.ts', 'test/engines/docker*.test.ts'],
          env: { WARMBOX_DRIVER: 'docker', WARMBOX_DOCKER_RUNTIME: runtime },
          globalSetup: 'test/engines/docker-images.ts',
          setupFiles: 'test/engines/docker-cleanup.ts',
        },
      })),
      {
        test: {
          ...timeouts,
          name: 'kubernetes',
          include: ['test/drivers/**/*.test.ts', 'test/engines/kubernetes*.test.ts'],
          exclude: [replicas],
          env: { WARMBOX_DRIVER: 'kubernetes' },
        },
      },
      // Afterwards and alone, because it has a deadline to meet.
      alone(1, 'kubernetes-replicas', replicas),
      // It takes the images that the others use away, to see the server build them.
      ...(canCompose ? [alone(1, 'docker-compose', 'test/engines/compose.test.ts')] : []),
      // It installs warmbox under its real names, which a user's cluster may have in use.
      ...(isThrowaway ? [alone(2, 'kubernetes-deployment', 'test/engines/deployment.test.ts')] : []),
    ],
  },
});
