#!/bin/bash
# Makes a stand-in for the base of images/*/Dockerfile from this Debian machine's own packages and Node, so that an engine
# with no registry and no network can build them. Only for an engine that is thrown away: it takes the real base's tag.
set -euo pipefail
dockerfile=$(dirname "$0")/../../images/sandbox/Dockerfile
tag=$(sed -n 's/^FROM //p' "$dockerfile")
read -ra wanted <<<"$(sed -n 's/^ARG PACKAGES="\(.*\)"$/\1/p' "$dockerfile") apt $(basename "$(realpath /usr/bin/awk)")"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

installed() { dpkg-query -W -f '${db:Status-Status} ${Package} ${Essential}\n' | awk '$1 == "installed" && ('"$1"') { print $2 }' | sort -u; }
missing=$(printf '%s\n' "${wanted[@]}" | sort -u | comm -23 - <(installed 1))
if [ -n "$missing" ]; then
  echo Installing $missing >&2
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -o DPkg::Lock::Timeout=300 --no-install-recommends $missing >&2
fi
packages=$(
  apt-cache depends --recurse --installed --no-{recommends,suggests,conflicts,breaks,replaces,enhances} \
    "${wanted[@]}" $(installed '$3 == "yes"') | sort -u | comm -12 - <(installed 1)
)

# What packages make when they are installed, and so do not list.
root=$stage/root
mkdir -p "$root"/{media,mnt,opt,srv,etc/apt/{apt.conf.d,sources.list.d},usr/local/{bin,lib/node_modules},var/lib/dpkg/{info,updates}}
cp /usr/share/base-passwd/passwd.master "$root/etc/passwd"
cp /usr/share/base-passwd/group.master "$root/etc/group"
cp /usr/share/libc-bin/nsswitch.conf /usr/share/base-files/profile "$root/etc/"
cp -a /etc/alternatives /etc/ld.so.cache "$root/etc/"
for file in sources.list sources.list.d/{debian,ubuntu}.sources; do
  [ ! -e "/etc/apt/$file" ] || sed 's#//[^/ ]*@#//#' "/etc/apt/$file" >"$root/etc/apt/$file"
done
echo 'Acquire::Retries "0";' >"$root/etc/apt/apt.conf.d/no-retries"
dpkg-query --status $packages >"$root/var/lib/dpkg/status"
(
  shopt -s nullglob
  cd /var/lib/dpkg/info
  cp format $(for package in $packages; do echo "$package"{,:*}.{lis[t],md5sum[s]}; done) "$root/var/lib/dpkg/info/"
)
cp "$(node -p process.execPath)" "$root/usr/local/bin/node"
cp -a "$(dirname "$(realpath "$(command -v npm)")")/.." "$root/usr/local/lib/node_modules/npm"
for name in npm npx; do ln -s "../lib/node_modules/npm/bin/$name-cli.js" "$root/usr/local/bin/$name"; done

{
  dpkg-query --listfiles $packages | sed -nE 's#^/(s?bin|lib[^/]*)/#/usr&#; \#^/usr/share/(doc|man|info|locale)/#d; \#^/[^.]#p'
  find /usr/bin -lname '/etc/alternatives/*'
  find /usr/lib/python3* -path '*/__pycache__/*'
  ls -d /lib*
} | cut -c2- | sort -u | comm -23 - <(find "$root" -printf '%P\n' | sort) >"$stage/files"
tar -c --ignore-failed-read --warning=no-failed-read -C / --no-recursion -T "$stage/files" --recursion -C "$root" . |
  docker import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$tag" >/dev/null
