import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutCredentials } from '../../../src/sandbox/drivers/local/base/apt-sources.js';

test('a source with a login, and any comment, stays on the host', () => {
  const open = 'http://mirror.example/debian';
  const property = fc.property(
    fc.stringMatching(/^S3CRET[\w%.~-]{0,12}$/),
    fc.constantFrom('\n', '\r\n'),
    (token, end) => {
      for (const closed of [`https://me:${token}@private.example/apt`, `https://private.example/apt?key=${token}`]) {
        const list = [`deb ${closed} stable main`, `# was ${token}`, `deb ${open} stable main # ${token}`];
        expect(withoutCredentials(list.join(end))).toBe(`deb ${open} stable main\n`);
        const stanzas = ['Types: deb', `URIs: ${closed}`, '', 'Types: deb', `# ${token}`, `URIs: ${open}`];
        expect(withoutCredentials(stanzas.join(end))).toBe(`Types: deb\nURIs: ${open}\n\n`);
      }
    },
  );
  fc.assert(property, { seed: 1 });
});
