import { constants } from 'node:os';
import { WarmboxError } from '../../../api/errors.js';

/** System call numbers on x64 and arm64. */
type Numbers = [x64: number | undefined, arm64: number | undefined];

/** Ways into rarely used, often broken parts of the kernel, and ways to rearrange namespaces. */
const REFUSED: Record<string, Numbers> = {
  syslog: [103, 116],
  uselib: [134, undefined],
  vhangup: [153, 58],
  modify_ldt: [154, undefined],
  pivot_root: [155, 41],
  acct: [163, 89],
  mount: [165, 40],
  umount2: [166, 39],
  swapon: [167, 224],
  swapoff: [168, 225],
  reboot: [169, 142],
  iopl: [172, undefined],
  ioperm: [173, undefined],
  init_module: [175, 105],
  delete_module: [176, 106],
  quotactl: [179, 60],
  kexec_load: [246, 104],
  add_key: [248, 217],
  request_key: [249, 218],
  keyctl: [250, 219],
  perf_event_open: [298, 241],
  fanotify_init: [300, 262],
  open_by_handle_at: [304, 265],
  setns: [308, 268],
  finit_module: [313, 273],
  kexec_file_load: [320, 294],
  bpf: [321, 280],
  userfaultfd: [323, 282],
  open_tree: [428, 428],
  move_mount: [429, 429],
  fsopen: [430, 430],
  fsconfig: [431, 431],
  fsmount: [432, 432],
  fspick: [433, 433],
  mount_setattr: [442, 442],
  quotactl_fd: [443, 443],
  open_tree_attr: [467, 467],
};

/** Reported as missing, so that libraries fall back. A filter cannot read the flags of `clone3`. */
const MISSING: Record<string, Numbers> = {
  io_uring_setup: [425, 425],
  io_uring_enter: [426, 426],
  io_uring_register: [427, 427],
  clone3: [435, 435],
};

/** Succeed and do nothing: a sandbox has one user, and dpkg and tar give up when they cannot give a file away. */
const IGNORED: Record<string, Numbers> = {
  chown: [92, undefined],
  fchown: [93, 55],
  lchown: [94, undefined],
  fchownat: [260, 54],
};

const CLONE: Numbers = [56, 220];
const UNSHARE: Numbers = [272, 97];
const SOCKET: Numbers = [41, 198];
const SOCKETPAIR: Numbers = [53, 199];
/** It could take the whole disk faster than the watchdog looks. The C library falls back to writing. */
const FALLOCATE: Numbers = [285, 47];

const ARCHITECTURES: Record<string, { column: 0 | 1; audit: number }> = {
  x64: { column: 0, audit: 0xc000003e },
  arm64: { column: 1, audit: 0xc00000b7 },
};

const NAMESPACE_FLAGS = 0x7e020000;
const X32_CALLS = 0x40000000;
/** Unix, IPv4, IPv6 and netlink. Others, such as vsock, are not confined by a network namespace. */
const SOCKET_FAMILIES = [1, 2, 10, 16];

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

const OFFSETS = { call: 0, architecture: 4, firstArgument: 16 };
const load = (field: keyof typeof OFFSETS): Instruction => [0x20, 0, 0, OFFSETS[field]];
const fail = (errno: number): Instruction => [0x06, 0, 0, 0x50000 + errno];
const allow: Instruction = [0x06, 0, 0, 0x7fff0000];
const when = (test: number, value: number, body: Instruction[]): Instruction[] => [
  [test, 0, body.length, value],
  ...body,
];
const [EQUALS, AT_LEAST, HAS_BITS] = [0x15, 0x35, 0x45];

/** The sandbox's system call filter, as the classic BPF that `bwrap --seccomp` reads. */
export function seccompFilter(architecture: string): Buffer {
  const target = ARCHITECTURES[architecture];
  if (!target) {
    const message = `The local driver runs on x64 and arm64, and this machine is ${architecture}. Use the docker driver.`;
    throw new WarmboxError('SANDBOX_UNAVAILABLE', message);
  }
  const on = (calls: Numbers[], body: Instruction[]) =>
    calls.flatMap(({ [target.column]: call }) => (call === undefined ? [] : when(EQUALS, call, body)));
  const { EPERM, ENOSYS, EOPNOTSUPP, EAFNOSUPPORT } = constants.errno;
  const program: Instruction[] = [
    load('architecture'),
    [EQUALS, 1, 0, target.audit],
    fail(ENOSYS),
    load('call'),
    ...when(AT_LEAST, X32_CALLS, [fail(ENOSYS)]),
    ...on([CLONE, UNSHARE], [load('firstArgument'), ...when(HAS_BITS, NAMESPACE_FLAGS, [fail(EPERM)]), allow]),
    ...on(
      [SOCKET, SOCKETPAIR],
      [
        load('firstArgument'),
        ...SOCKET_FAMILIES.flatMap((family) => when(EQUALS, family, [allow])),
        fail(EAFNOSUPPORT),
      ],
    ),
    ...on([FALLOCATE], [fail(EOPNOTSUPP)]),
    ...on(Object.values(IGNORED), [fail(0)]),
    ...on(Object.values(MISSING), [fail(ENOSYS)]),
    ...on(Object.values(REFUSED), [fail(EPERM)]),
    allow,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, ifTrue, ifFalse, operand], index) => {
    bytes.writeUInt16LE(code, index * 8);
    bytes.writeUInt8(ifTrue, index * 8 + 2);
    bytes.writeUInt8(ifFalse, index * 8 + 3);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  });
  return bytes;
}
