import { HOME, WORKSPACE } from '../../../../wire/protocol.js';
import { SUDO_SCRIPT } from '../../sudo.js';
import { NPM_PREFIX } from '../environment.js';

const ownPackageFiles = `#!/bin/bash
# dpkg hard-links each file that it replaces, and only a file's owner may. So before an upgrade, this replaces the
# package's files that belong to the host by copies. apt gives the archives' paths on stdin.
while read -r archive; do
  dpkg-deb --show --showformat='\${Package}\\n\${Replaces}\\n' "$archive"
done | tr ',' '\\n' | awk 'NF { print $1 }' | sort -u | xargs -r dpkg-query --listfiles 2>/dev/null | grep '^/' |
  tr '\\n' '\\0' | xargs -0r sh -c 'find "$@" -maxdepth 0 ! -type d ! -uid 0 -print0 2>/dev/null' - |
  perl -0 -MFile::Copy -ne '
    chomp;
    my ($copy, @status) = ("$_.warmbox", lstat);
    my $made = -l _ ? symlink(readlink, $copy) : copy($_, $copy) && chmod($status[2] & 0777, $copy) && utime(@status[8, 9], $copy);
    $made && rename($copy, $_) or warn "Could not take over $_: $!\\n";
  '
exit 0
`;

/** Programs that the base adds to /usr. */
export const PROGRAMS = {
  '/usr/local/bin/sudo': SUDO_SCRIPT,
  '/usr/local/lib/warmbox/own-package-files': ownPackageFiles,
  // A package's service would start as a user that the sandbox lacks.
  '/usr/sbin/policy-rc.d': '#!/bin/sh\nexit 101\n',
};

export const FOLDERS = [
  ...['/.warmbox', '/dev', '/proc', '/usr', '/home', '/media', '/mnt', '/srv', '/run/lock', WORKSPACE],
  ...[`${HOME}/.local/bin`, `${NPM_PREFIX}/bin`, `${NPM_PREFIX}/lib`, '/etc/profile.d', '/etc/apt/preferences.d'],
  ...['/var/cache/apt/archives/partial', '/var/cache/debconf', '/var/lib/apt/lists/partial', '/var/log/apt'],
  ...['/var/backups', '/var/local', '/var/mail', '/var/opt', '/var/spool'],
];

/** Settings that a sandbox gets in place of the host's. */
export const SETTINGS = {
  '/etc/hostname': 'sandbox\n',
  '/etc/hosts': '127.0.0.1 localhost sandbox\n::1 localhost ip6-localhost\n',
  '/etc/resolv.conf': 'nameserver 127.0.0.1\n',
  '/etc/nsswitch.conf': ['passwd', 'group', 'shadow', 'networks', 'protocols', 'services', 'rpc']
    .map((database) => `${database}: files\n`)
    .join('')
    .concat('hosts: files dns\n'),
  '/etc/machine-id': `${'0'.repeat(31)}1\n`,
  // Debian's own resets PATH, and a login shell would lose what setup added.
  '/etc/profile': 'for file in /etc/profile.d/*.sh; do [ -r "$file" ] && . "$file"; done\nunset file\n',
  '/etc/pip.conf':
    '[global]\nbreak-system-packages = true\nroot-user-action = ignore\ndisable-pip-version-check = true\n',
  '/etc/npmrc': `prefix=${NPM_PREFIX}\nupdate-notifier=false\nfund=false\n`,
  '/etc/dpkg/dpkg.cfg.d/warmbox': 'force-unsafe-io\nforce-confdef\nforce-confold\nforce-confmiss\n',
  '/etc/apt/apt.conf.d/00warmbox': `APT::Sandbox::User "root";
APT::Keep-Downloaded-Packages "false";
Acquire::Languages "none";
DPkg::Pre-Install-Pkgs { "/usr/local/lib/warmbox/own-package-files"; };
`,
};
