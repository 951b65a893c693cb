import { readFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { resolveSettings } from '../../src/warmbox/settings.js';

afterEach(() => vi.unstubAllEnvs());

test('every variable in the manual sets its option, and an option wins over it', () => {
  const variables = {
    DATA_DIR: '/data',
    DATABASE_URL: 'postgres://db/warmbox',
    SECRET_KEY: 'sixteen or more characters',
    DRIVER: 'docker',
    NPM_MIRROR: 'https://npm.example.com',
    PYPI_MIRROR: 'https://pypi.example.com',
    APT_MIRROR: 'https://apt.example.com',
    MODEL_URL: 'https://model.example.com',
    MODEL: 'small',
    MODEL_API_KEY: 'key',
    MODEL_MAX_STEPS: '3',
    SPARES: '4',
    MAX_AWAKE: '5',
    IDLE_SLEEP_SECONDS: '6',
    RECLAIM_AFTER_SECONDS: '7',
    BUSY_WAIT_SECONDS: '8',
    PACKAGE_BYTES: '9',
    PACKAGE_FILES: '10',
  };
  const rows = readFileSync('docs/configuration.md', 'utf8').split('## The data folder')[0].split('\n');
  expect(rows.flatMap((row) => row.split('|')[2]?.match(/(?<=`)[A-Z_]+(?=`)/g) ?? [])).toEqual(Object.keys(variables));
  for (const [name, value] of Object.entries({ ...variables, DOCKER_RUNTIME: 'runsc' }))
    vi.stubEnv(`WARMBOX_${name}`, value);
  expect(resolveSettings({ spares: 0, model: { maxSteps: 2 } })).toMatchObject({
    dataDir: '/data',
    databaseUrl: variables.DATABASE_URL,
    secretKey: variables.SECRET_KEY,
    driver: 'docker',
    docker: { runtime: 'runsc' },
    mirrors: { npm: variables.NPM_MIRROR, pypi: variables.PYPI_MIRROR, apt: variables.APT_MIRROR },
    model: { url: variables.MODEL_URL, name: 'small', apiKey: 'key', maxSteps: 2 },
    spares: 0,
    maxAwake: 5,
    idleSleepSeconds: 6,
    reclaimAfterSeconds: 7,
    busyWaitSeconds: 8,
    packageLimits: { bytes: 9, files: 10 },
  });
});

test('a misspelt option or a bad value is refused by name', () => {
  expect(() => resolveSettings({ datadir: '/data' })).toThrow('datadir');
  vi.stubEnv('WARMBOX_MAX_AWAKE', 'many');
  expect(() => resolveSettings()).toThrow('maxAwake');
});
