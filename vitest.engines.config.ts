import { defineConfig } from 'vitest/config';

// The driver suite once for each runtime that scripts/engines/with-docker.sh found, and each engine's own tests.
const runtimes = process.env.WARMBOX_TEST_RUNTIMES?.split(' ') ?? ['runc'];
const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };
const replicas = 'test/engines/kubernetes-replicas.test.ts';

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
      { test: { ...timeouts, name: 'kubernetes-replicas', include: [replicas], sequence: { groupOrder: 1 } } },
    ],
  },
});
