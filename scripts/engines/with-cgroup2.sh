#!/bin/bash
# with-cgroup2.sh COMMAND...  Runs a command as root, in a copy of this checkout, on a virtual machine that has Debian's
# kernel, systemd and cgroup v2. The machine is emulated, has no network and is thrown away. Needs root on x86-64 Debian.
#
# VM_RELEASE chooses the Debian release, and VM_CPUS the number of processors.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
release=${VM_RELEASE:-bookworm}
# tiny-initramfs only keeps the kernel's package from pulling in a larger tool.
packages=linux-image-cloud-amd64,tiny-initramfs,systemd,libpam-systemd,dbus,dbus-user-session,passwd,sudo
packages+=,bubblewrap,iproute2,mount,libstdc++6,libatomic1
system=$project/node_modules/.cache/engines/vm-$release-$(cksum <<<"$packages" | cut -d' ' -f1).tar

fail() { echo "$1" >&2 && exit 1; }

make_system() {
  local archive
  archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p) ||
    fail "The virtual machine is installed from this machine's Debian archive, and apt lists none."
  echo "Installing Debian $release into $system" >&2
  mkdir -p "$(dirname "$system")"
  # This kernel has NVMe and ext4 built in, so it needs no initrd.
  INITRD=No mmdebstrap --quiet --variant=essential --include="$packages" --format=tar \
    --aptopt=<(apt-config dump | grep -E '^Acquire::(Check-|https?::Proxy)') \
    --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*' "$release" "$folder/system.tar" "$archive"
  mv "$folder/system.tar" "$system"
}

make_disk() {
  local root=$folder/root
  mkdir -p "$root/checkout"
  tar -xf "$system" -C "$root"
  cp "$root"/boot/vmlinuz-* "$folder/kernel"
  cp "$(node -p process.execPath)" "$root/usr/local/bin/node"
  tar -c -C "$project" --exclude=./.git --exclude=./node_modules/.cache . | tar -x -C "$root/checkout"
  chmod -R a+rX "$root/checkout"
  printf '%q ' "$@" >"$root/command"
  cat >"$root/etc/systemd/system/command.service" <<'UNIT'
[Unit]
Wants=dbus.service systemd-logind.service systemd-user-sessions.service
After=dbus.service systemd-logind.service systemd-user-sessions.service
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate

[Service]
WorkingDirectory=/checkout
Environment=HOME=/root NO_COLOR=1 WARMBOX_TEST_VM=1 PATH=/checkout/node_modules/.bin:/usr/local/bin:/usr/sbin:/usr/bin
ExecStart=bash -c 'bash /command 2>&1 | cat >/dev/ttyS1; echo $${PIPESTATUS[0]} >/dev/ttyS2'
UNIT
  mke2fs -q -t ext4 -O ^has_journal -d "$root" "$folder/disk" 4G >/dev/null
  rm -rf "$root"
}

[ "$(id -u) $(uname -m)" = '0 x86_64' ] || fail 'Making the virtual machine needs root on x86-64.'
"$project/scripts/install-system-packages" qemu-system-x86 mmdebstrap e2fsprogs
folder=$(mktemp -d /tmp/warmbox-cgroup2.XXXXXX)
trap 'kill "${machine:-}" 2>/dev/null && wait "$machine" || true; rm -rf --one-file-system "$folder"' EXIT
trap 'exit 143' TERM INT HUP
[ -e "$system" ] || make_system
make_disk "$@"

# Releases differ on autogroup, which makes the kernel ignore niceness.
boot='root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet panic=-1 mitigations=off noautogroup'
boot+=' init=/lib/systemd/systemd systemd.unit=command.service'
# SQLite's binary needs more instructions than qemu's default processor has.
timeout 1200 qemu-system-x86_64 -nodefaults -display none -nic none -no-reboot -accel tcg -cpu Westmere -smp "${VM_CPUS:-2}" -m 3G \
  -drive "file=$folder/disk,format=raw,if=none,id=disk,cache=unsafe" -device nvme,drive=disk,serial=disk \
  -serial "file:$folder/console" -serial stdio -serial "file:$folder/status" -kernel "$folder/kernel" \
  -append "$boot" </dev/null &
machine=$!
wait $machine || true
status=$(tr -dc 0-9 <"$folder/status")
[ -n "$status" ] || { tail -n 30 "$folder/console" >&2 && fail 'The virtual machine ended before the command did.'; }
exit "$status"
