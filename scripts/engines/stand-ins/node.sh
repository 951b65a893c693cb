#!/bin/bash
# node.sh TAG  Imports a stand-in for node:22-bookworm-slim. Like it, this has Debian's essential packages and apt, no
# package lists and no CA bundle, Node's own build and npm in /usr/local, the user node, and an entrypoint.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
stage=$(mktemp -d)
trap 'rm -rf --one-file-system "$stage"' EXIT
cd "$stage"

npm pack --silent --no-dry-run "node-linux-$(node -p process.arch)@22" npm@10 >/dev/null &
"$here/debian.sh" bookworm root --variant=apt --include=usr-is-merged,tzdata
wait $!

mkdir -p root/usr/local/{bin,etc,lib/node_modules/npm}
tar -xf node-linux-*.tgz -C root/usr/local --strip-components=1 --no-same-owner package/{bin,include}
tar -xf npm-*.tgz -C root/usr/local/lib/node_modules/npm --strip-components=1 --no-same-owner
for name in npm npx; do ln -s "../lib/node_modules/npm/bin/$name-cli.js" "root/usr/local/bin/$name"; done
chroot root useradd --uid 1000 --user-group --create-home --shell /bin/bash node
printf '#!/bin/sh\nexec "$@"\n' | install /dev/stdin root/usr/local/bin/docker-entrypoint.sh
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin root/usr/sbin/policy-rc.d
echo 'DPkg::Post-Invoke { "rm -f /var/cache/apt/archives/*.deb"; };' >root/etc/apt/apt.conf.d/keep-no-downloads

# Unlike it, npm uses this machine's registry and trusts what this machine trusts.
cp /etc/ssl/certs/ca-certificates.crt root/usr/local/etc/npm-ca.crt
printf 'registry=%s\ncafile=/usr/local/etc/npm-ca.crt\naudit=false\nupdate-notifier=false\n' "$(npm config get registry)" >root/usr/local/etc/npmrc

tar -c --numeric-owner -C root . | docker import \
  --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
  --change 'ENTRYPOINT ["docker-entrypoint.sh"]' --change 'CMD ["node"]' - "$1" >/dev/null
