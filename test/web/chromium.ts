import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

const flags = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

/** The Chromium that `CHROMIUM` names, or else the one on PATH. */
export function launchChromium() {
  const find = 'command -v chromium chromium-browser google-chrome | head -n 1';
  const executablePath = process.env.CHROMIUM ?? execFileSync('bash', ['-c', find], { encoding: 'utf8' }).trim();
  if (!executablePath) throw new Error('No Chromium is on PATH. Install it, or set CHROMIUM to its path.');
  return chromium.launch({ executablePath, args: flags });
}
