import { defineConfig } from 'vitest/config';

// These tests add users and rearrange systemd, so they are for the machine of scripts/engines/with-cgroup2.sh alone.
if (!process.env.WARMBOX_TEST_VM) throw new Error('These tests change their machine. Run "npm run test:cgroup2".');

export default defineConfig({
  test: {
    include: ['test/engines/cgroup2/*.test.ts'],
    reporters: 'verbose',
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
