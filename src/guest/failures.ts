import { codeOf, type ErrorCode, toWarmboxError, WarmboxError } from '../api/errors.js';

const full: [ErrorCode, string] = ['DISK_FULL', "could not be written: the sandbox's disk is full. Remove some files."];
const denied: [ErrorCode, string] = ['INVALID_INPUT', 'is not permitted. Check its mode, or use a path in /workspace.'];
const underFile: [ErrorCode, string] = ['INVALID_INPUT', 'needs a folder where there is a file. Check the path.'];
const special: [ErrorCode, string] = [
  'INVALID_INPUT',
  'is a pipe, socket or device, not a file. Use a command for it.',
];
const busy: [ErrorCode, string] = [
  'LIMIT_EXCEEDED',
  'is out of reach: the sandbox is at its limit of processes, memory or open files. End some, or raise its limits.',
];

const meanings: Record<string, [ErrorCode, string]> = {
  ENOENT: ['NOT_FOUND', 'does not exist in the sandbox. Check the path.'],
  EISDIR: ['INVALID_INPUT', 'is a folder, not a file. Name a file in it.'],
  ENOTDIR: underFile,
  EEXIST: underFile,
  ENXIO: special,
  EACCES: denied,
  EPERM: denied,
  EROFS: ['INVALID_INPUT', 'is read-only. Use a path in /workspace.'],
  EBUSY: ['INVALID_INPUT', 'is a mount point, which cannot be replaced or removed.'],
  ELOOP: ['INVALID_INPUT', 'leads through a loop of links. Remove one of them.'],
  ENAMETOOLONG: ['INVALID_INPUT', 'is too long. A name may have 255 bytes, and a path 4,095.'],
  ERR_INVALID_ARG_VALUE: ['INVALID_INPUT', 'holds a NUL character. Remove it.'],
  E2BIG: ['LIMIT_EXCEEDED', 'cannot start with variables this large. Keep each under 128 KiB, or use a file.'],
  ENOSPC: full,
  EDQUOT: full,
  EFBIG: full,
  EAGAIN: busy,
  ENOMEM: busy,
  EMFILE: busy,
  ENFILE: busy,
};

/** The error for the system's `code` on `subject`. */
export function failure(code: string, subject: string): WarmboxError {
  const [ownCode, meaning] = meanings[code] ?? ['INTERNAL', `failed with ${code}.`];
  return new WarmboxError(ownCode, `${subject.length > 300 ? `${subject.slice(0, 300)}…` : subject} ${meaning}`);
}

/** Puts a system error in a user's words. `subject` is what the user named, if anything. */
export function explain(error: unknown, subject?: string): WarmboxError {
  const code = codeOf(error);
  if (error instanceof WarmboxError || !code || !(code in meanings)) return toWarmboxError(error);
  const path = error instanceof Error && 'path' in error && typeof error.path === 'string' ? error.path : 'A file';
  return failure(code, subject ?? path);
}

/** For what a workload may have made impossible, where the guest has a way to go on without it. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
