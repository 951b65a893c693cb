#!/bin/bash
# postgres.sh TAG  Imports a stand-in for postgres:17: Debian 13's PostgreSQL 17, unpacked and never configured.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
data=/var/lib/postgresql/data

"$here/debian.sh" trixie "$root" --variant=extract --include=postgresql-17,dash,coreutils,util-linux,libc-bin
# Most of its size, and only for compiling long queries.
rm -rf "$root"/usr/lib/*/lib{LLVM,z3}* "$root"/usr/lib/postgresql/*/lib/{bitcode,llvmjit*} "$root"/usr/share/{doc,i18n,locale,man,perl}
printf 'root:x:0:0::/root:/bin/sh\npostgres:x:999:999::/var/lib/postgresql:/bin/sh\n' >"$root/etc/passwd"
printf 'root:x:0:\npostgres:x:999:\n' >"$root/etc/group"
install -d -m 1777 "$root/tmp"
install -d -m 700 -o 999 -g 999 "$root$data" "$root/var/run/postgresql"
install -D "$here/postgres-entrypoint.sh" "$root/usr/local/bin/docker-entrypoint.sh"

tar -c --numeric-owner -C "$root" . | docker import - "$1-files" >/dev/null
docker build --quiet --tag "$1" - >/dev/null <<END
FROM $1-files
ENV PATH=/usr/lib/postgresql/17/bin:/usr/local/bin:/usr/bin PGDATA=$data
VOLUME $data
STOPSIGNAL SIGINT
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["postgres"]
END
