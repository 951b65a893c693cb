import { afterAll, vi } from 'vitest';

// The engine may be the user's own, so each test file takes away all that its drivers made there, and nothing else.
const opened = vi.hoisted(() => []);
vi.mock('../../src/sandbox/drivers/docker/index.js', async (original) => {
  const real = await original();
  async function openDriver(options) {
    const driver = await real.openDriver(options);
    if (!options.docker?.host) opened.push({ driver, installation: options.installation });
    return driver;
  }
  return { ...real, openDriver };
});

afterAll(async () => {
  const { connectEngine, unless } = await import('../../src/sandbox/drivers/docker/engine.js');
  for (const { driver, installation } of opened) {
    const { sandboxes, snapshots } = await driver.list();
    await Promise.all(sandboxes.map(driver.remove));
    await Promise.all(snapshots.map(driver.removeSnapshot));
    const filters = { label: [`warmbox.installation=${installation}`] };
    await unless([409], connectEngine(undefined).pruneImages({ filters }));
    await driver.close();
  }
});
