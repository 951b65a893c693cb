import { writeFileSync } from 'node:fs';
import { renderSVG, renderUnicodeCompact } from 'uqr';

const MAX_BYTES = 2331;
const options = { ecc: 'M', border: 4 };
const [text, file] = process.argv.slice(2);

function fail(message) {
  console.error(message);
  process.exit(2);
}

if (!text) fail('Usage: node qr.js TEXT [FILE.svg]');
if (Buffer.byteLength(text) > MAX_BYTES) fail(`A QR code holds at most ${MAX_BYTES} bytes. Link to the text instead.`);
if (file && !file.endsWith('.svg')) fail(`The code is an SVG image. Give ${file} a name that ends in .svg.`);

if (file) writeFileSync(file, renderSVG(text, options));
console.log(file ? `Wrote ${file}` : renderUnicodeCompact(text, options));
