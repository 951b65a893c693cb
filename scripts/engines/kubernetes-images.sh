#!/bin/bash
# kubernetes-images.sh FOLDER  Packs small stand-ins for the images from this machine's own programs, as FOLDER/*.tar,
# because the throwaway cluster has no registry. Needs a static busybox on PATH.
set -euo pipefail
out=$1
project=$(realpath "$(dirname "$0")/../..")
busybox=$(command -v busybox)

libraries() { ldd "$@" 2>/dev/null | awk '$3 ~ /^\// { print $3 } $1 ~ /^\/.*[^:]$/ { print $1 }' | sort -u; }

pack() {
  local name=$1 config=$2 stage=$out/$1.stage digest
  mkdir "$stage"
  tar -cf "$stage/layer.tar" -C "$out/$name" .
  digest=$(openssl dgst -sha256 -r "$stage/layer.tar" | cut -d' ' -f1)
  echo "{\"architecture\":\"$(dpkg --print-architecture)\",\"os\":\"linux\",\"config\":{$config},
    \"rootfs\":{\"type\":\"layers\",\"diff_ids\":[\"sha256:$digest\"]}}" >"$stage/config.json"
  echo "[{\"Config\":\"config.json\",\"RepoTags\":[\"localhost/$name:test\"],\"Layers\":[\"layer.tar\"]}]" >"$stage/manifest.json"
  tar -cf "$out/$name.tar" -C "$stage" manifest.json config.json layer.tar
  rm -r "$stage" "${out:?}/$name"
}

mkdir -p "$out/pause"
cp "$busybox" "$out/pause/busybox"
pack pause '"Entrypoint":["/busybox","sleep","inf"]'

# The layout of deploy/pod-runtime.Dockerfile.
runtime=$out/runtime/.warmbox
node=$(node -p process.execPath)
mkdir -p "$runtime/lib"
cp "$busybox" "$out/runtime/busybox"
cp "$node" "$runtime/lib/engine"
cp -L $(libraries "$node" | grep -v /ld-) "$runtime/lib"
cp -L "$(libraries "$node" | grep /ld- | sed -n 1p)" "$runtime/guest"
cp "$project/dist/guest.cjs" "$runtime/"
pack runtime ''

root=$out/sandbox
mkdir -p "$root"/{etc,opt,root,tmp,usr/{bin,lib,lib64,local/bin}}
chmod 1777 "$root/tmp"
for folder in bin lib lib64; do ln -s "usr/$folder" "$root/$folder"; done
programs=$(dpkg-query --listfiles bash dash coreutils bsdutils grep sed findutils | grep -E '^(/usr)?/bin/.'; command -v setsid)
cp -L $programs "$root/usr/bin"
for library in $(libraries $programs); do install -D "$library" "$root$library"; done
cp "$busybox" "$root/usr/bin/busybox"
cp /usr/share/base-passwd/passwd.master "$root/etc/passwd"
cp /usr/share/base-passwd/group.master "$root/etc/group"
cp /usr/share/base-files/dot.bashrc "$root/root/.bashrc"
pack sandbox '"Env":["PATH=/usr/local/bin:/usr/bin:/bin"]'
