import { WarmboxError } from '../../api/errors.js';
import { findTool } from './environment.js';

export function requireTool(name: string): string {
  const path = findTool(name);
  if (path) return path;
  throw new WarmboxError('SANDBOX_UNAVAILABLE', `The sandbox has no ${name}. Install it, or use an image that has it.`);
}

/** Runs one of the image's programs for the guest's own ends. */
export async function runTool(name: string, args: string[]): Promise<void> {
  const { execFile } = await import('node:child_process');
  return new Promise((resolve, reject) => {
    execFile(requireTool(name), args, (error) => (error ? reject(error) : resolve()));
  });
}
