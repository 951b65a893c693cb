import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import Docker from 'dockerode';
import { type Chat, Warmbox } from 'warmbox';
import { publishSkills, toFirstOutput } from './fixtures.js';
import { figureOf, type Report, scratchFolder, sideBySide } from './measure.js';

const report: Report = (row) => console.log(JSON.stringify(row));
const docker = new Docker();

async function startContainer(Image: string): Promise<Docker.Container> {
  const container = await docker.createContainer({
    Image,
    Entrypoint: ['sleep', '600'],
    HostConfig: { NetworkMode: 'none' },
  });
  await container.start();
  return container;
}

/** The least that Docker's API needs to run a command: no exit code is fetched. */
async function execThroughApi(container: Docker.Container): Promise<void> {
  const exec = await container.exec({ Cmd: ['true'], AttachStdout: true, AttachStderr: true });
  await once((await exec.start({})).resume(), 'end');
}

async function processesStartedByTurns(chat: Chat): Promise<number> {
  const lastPid = async (): Promise<number> => Number((await chat.files.readText('/proc/loadavg')).split(' ').at(-1));
  await delay(500);
  const before = await lastPid();
  for (let turn = 0; turn < 1000; turn++) await chat.prepare();
  return (await lastPid()) - before;
}

async function withApp(box: Warmbox): Promise<Chat> {
  await box.apps.save({
    id: 'app',
    snapshot: true,
    startupScript: 'export MODE=fast',
    skills: await publishSkills(box, 1),
  });
  const chat = box.chat('app', 'chat');
  await chat.prepare();
  return chat;
}

const local = await Warmbox.open({ dataDir: scratchFolder(), driver: 'local' });
const onDocker = await Warmbox.open({ dataDir: scratchFolder(), driver: 'docker' });
const containers: Docker.Container[] = [];
try {
  const others = new Set((await docker.listContainers()).map(({ Id }) => Id));
  const [here, there] = [await withApp(local), await withApp(onDocker)];
  const image = (await docker.listContainers()).find(({ Id }) => !others.has(Id))?.ImageID ?? '';
  const plain = await startContainer(image);
  containers.push(plain);

  const api = (): Promise<void> => execThroughApi(plain);
  const hot = await sideBySide(
    { exec: () => there.exec('true'), turn: () => there.prepare(), api },
    { rounds: 100, batch: 20 },
  );
  const baseline = { name: "Docker's exec API", figure: hot.api };
  report({ name: "Docker driver: `exec('true')`", figure: hot.exec, baseline, target: { fasterBy: 10 } });
  report({ name: 'Docker driver: warm turn', figure: hot.turn });
  report({
    name: 'Docker driver: processes started by 1,000 warm turns',
    figure: figureOf([await processesStartedByTurns(there)]),
    unit: '',
    target: { atMost: 0 },
  });

  const before = (): Promise<void> => delay(50);
  const paused = await sideBySide(
    { exec: { before, run: () => here.exec('true') }, api: { before, run: api } },
    { rounds: 50 },
  );
  report({
    name: "local driver: `exec('true')` after a pause",
    figure: paused.exec,
    baseline: { ...baseline, figure: paused.api },
    target: { fasterBy: 20 },
  });

  const newChat = (box: Warmbox) => ({
    run: (round: number) => toFirstOutput(box.chat('app', `${round}`), 'snapshot'),
    after: (round: number) => box.chat('app', `${round}`).remove(),
  });
  const starts = await sideBySide(
    {
      local: newChat(local),
      docker: newChat(onDocker),
      container: {
        async run() {
          const container = await startContainer(image);
          containers.push(container);
          await execThroughApi(container);
        },
        after: async () => containers.pop()?.remove({ force: true }),
      },
    },
    { rounds: 60, batch: 5 },
  );
  const container = { name: 'a new container and one command', figure: starts.container };
  report({
    name: 'local driver: new chat from a snapshot',
    figure: starts.local,
    baseline: container,
    target: { fasterBy: 5 },
  });
  report({ name: 'Docker driver: new chat from a snapshot', figure: starts.docker, baseline: container });
} finally {
  await Promise.all(containers.map((container) => container.remove({ force: true })));
  await onDocker.apps.remove('app');
  await onDocker.gc();
  await Promise.all([local.close(), onDocker.close()]);
}
