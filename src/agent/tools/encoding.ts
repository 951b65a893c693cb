import { shellQuote } from '../../api/content.js';
import { WarmboxError } from '../../api/errors.js';

export function refuseUtf16(path: string, bytes: Buffer): void {
  if (!['fffe', 'feff'].includes(bytes.toString('hex', 0, 2))) return;
  const cure = `iconv -f UTF-16 -t UTF-8 ${shellQuote(path)}`;
  throw new WarmboxError('INVALID_INPUT', `${path} is UTF-16 text. Convert it with sandbox_shell: ${cure}`);
}
