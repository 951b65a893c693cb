import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { messageOf } from '../../../api/errors.js';
import { limitsSchema } from '../../../api/inputs.js';
import { createEgress } from '../../../network/egress.js';
import type { DoctorOptions, DriverModule, Finding } from '../../driver.js';
import { connectGuest } from '../../guest.js';
import { APPARMOR_SETTING, FIX, hostFacts, missingPackages } from './explain.js';
import { describeHost, hasProgram, PERMITTED_UNSHARE, SYSTEM_PATH } from './host.js';
import { describeLimits } from './limits/describe.js';
import { ownCgroups } from './limits/index.js';
import { tryProgram } from './run-program.js';

/** What skills expect of the default image, and the Debian package of each. */
const TOOLS = {
  script: 'bsdutils',
  python3: 'python3',
  git: 'git',
  curl: 'curl',
  jq: 'jq',
  rg: 'ripgrep',
  zip: 'zip',
  unzip: 'unzip',
  perl: 'perl',
};
const PYTHON_MODULES = { pip: 'python3-pip', ensurepip: 'python3-venv' };

export async function diagnose(options: DoctorOptions, openDriver: DriverModule['openDriver']): Promise<Finding[]> {
  if (process.platform !== 'linux') {
    return [
      { name: 'isolation', status: 'fail', detail: 'The local driver needs Linux.', cure: 'Use --driver docker.' },
    ];
  }
  if (options.fix) installPackages([...hostFacts().missing, ...(await missingTools())], options.say);
  let isolation = await tryIsolation(options, openDriver);
  if (options.fix && isolation.status === 'fail' && hostFacts().sysctl(APPARMOR_SETTING) === '1') {
    permitUserNamespaces(options.say);
    isolation = await tryIsolation(options, openDriver);
  }
  const missing = await missingTools();
  const tools: Finding =
    missing.length === 0
      ? { name: 'tools', status: 'ok', detail: 'bash, Python with pip and venv, git, curl, jq, ripgrep, zip and unzip' }
      : {
          name: 'tools',
          status: 'warn',
          detail: `Sandboxes lack ${missing.join(', ')}.`,
          cure: `${FIX}, or install them on this machine.`,
        };
  return [isolation, tools, describeLimits(ownCgroups())];
}

async function missingTools(): Promise<string[]> {
  const missing = missingPackages(TOOLS);
  for (const [module, name] of Object.entries(PYTHON_MODULES)) {
    const test = `import importlib.util, sys; sys.exit(not importlib.util.find_spec("${module}"))`;
    if (!hasProgram('python3') || !(await tryProgram('python3', ['-I', '-c', test])).ok) missing.push(name);
  }
  return missing;
}

/** Starts a real sandbox, which also builds the base. */
async function tryIsolation({ dataDir }: DoctorOptions, openDriver: DriverModule['openDriver']): Promise<Finding> {
  const driver = await openDriver({ dataDir, installation: 'doctor' });
  const id = `doctor${process.pid}${Date.now()}`;
  const egress = createEgress('none', {});
  try {
    const sandbox = await driver.start({
      id,
      create: true,
      limits: limitsSchema.parse({}),
      lease: 0,
      background: false,
    });
    await connectGuest(sandbox.stream, { lease: 0, egress });
    const version = (await tryProgram('bwrap', ['--version'])).stdout.trim();
    const user = describeHost().sandboxId ?? process.getuid?.();
    return { name: 'isolation', status: 'ok', detail: `${version} over overlayfs, with seccomp, as host user ${user}` };
  } catch (error) {
    const [, detail = messageOf(error), cure] =
      /^(.*?\.) ((?:Run|Use|Keep|Raise|In a|Set|Free) .*)$/s.exec(messageOf(error)) ?? [];
    return { name: 'isolation', status: 'fail', detail, cure };
  } finally {
    egress.close();
    await driver.remove(id);
  }
}

function installPackages(packages: string[], say: DoctorOptions['say']): void {
  if (packages.length === 0) return;
  if (!hasProgram('apt-get')) {
    say(`This machine has no apt. Install these with its package manager: ${packages.join(' ')}`);
    return;
  }
  say(`Installing with apt: ${packages.join(' ')}`);
  const apt = 'DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300';
  // One broken source fails an update, though the others may have all that is needed.
  runAsRoot(`${apt} update; ${apt} install -y --no-install-recommends "$@"`, packages, say);
}

/** The profile is for a copy of `unshare` that only this user's group can run, so that other users gain nothing. */
function permitUserNamespaces(say: DoctorOptions['say']): void {
  const file = '/etc/apparmor.d/warmbox';
  const profile = `abi <abi/4.0>,\nprofile warmbox ${PERMITTED_UNSHARE} flags=(unconfined) {\n  userns,\n}\n`;
  if (!existsSync('/etc/apparmor.d')) return;
  say(`Installing the AppArmor profile ${file}, which lets ${PERMITTED_UNSHARE} make user namespaces`);
  runAsRoot(
    'install -D -m 750 -g "$1" "$(command -v unshare)" "$2" && printf %s "$3" >"$4" && apparmor_parser -r "$4"',
    [String(process.getgid?.()), PERMITTED_UNSHARE, profile, file],
    say,
  );
}

function runAsRoot(script: string, args: string[], say: DoctorOptions['say']): void {
  const shell = ['-c', script, 'sh', ...args];
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && !hasProgram('sudo')) {
    say('That needs root, and this machine has no sudo. Ask its administrator to do it.');
    return;
  }
  // Output goes to stderr, as stdout may carry JSON.
  const { status } = spawnSync(isRoot ? 'sh' : 'sudo', isRoot ? shell : ['sh', ...shell], {
    stdio: ['inherit', 2, 2],
    env: { ...process.env, PATH: SYSTEM_PATH },
  });
  if (status !== 0) say('That failed; the reason is above.');
}
