#!/bin/bash
# Runs a container engine without letting it change the machine. Needs root.
#
#   jail.sh run FOLDER [--user-namespace] COMMAND...   in the foreground; SIGTERM, or its parent's end, ends everything in it
#   jail.sh enter FOLDER COMMAND...                    runs a command on that jail's network
#   jail.sh visit FOLDER COMMAND...                    the same, with the jail's mounts and among its processes too
#
# The jail has its own network (loopback only), mounts, processes and host name, cgroups beneath the caller's, private
# /etc, /opt, /run, /var/lib and /var/log, and no way to write kernel settings but its network's. FOLDER holds its files.
set -euo pipefail
self=$(realpath "$0") verb=$1 folder=$(realpath -m "$2")
shift 2

is_unified() { [ -e /sys/fs/cgroup/cgroup.controllers ]; }

make_cgroups() {
  local controllers path own group
  while IFS=: read -r _ controllers path; do
    controllers=${controllers#name=}
    if is_unified; then own=/sys/fs/cgroup$path; else own=/sys/fs/cgroup/${controllers:-unified}$path; fi
    [ -e "$own/cgroup.procs" ] || continue
    group=${own%/}/warmbox-jail-$$
    mkdir "$group"
    groups+=("$group")
    case $controllers in
      cpuset) for file in cpuset.cpus cpuset.mems; do cat "$own/$file" >"$group/$file"; done ;;
      memory) echo 6G >"$group/memory.limit_in_bytes" ;;
      pids) echo 8192 >"$group/pids.max" ;;
    esac
  done <<<"$(cat /proc/self/cgroup)"
}

stop() {
  trap '' TERM INT HUP
  # With --kill-child this ends the namespace's first process, and the kernel ends the rest.
  [ -z "${keeper:-}" ] || { kill -KILL "$keeper" && wait "$keeper"; } 2>/dev/null || true
  for group in "${groups[@]}"; do
    for _ in $(seq 400); do
      find "$group" -depth -type d -exec rmdir {} + 2>/dev/null && break
      sleep 0.05
    done
  done
  rm -f "$folder/pid"
}

run() {
  local mapped=()
  if [ "$1" = --user-namespace ]; then
    mapped=(unshare --user sh -c 'until grep -q . /proc/self/uid_map; do sleep 0.01; done; exec "$@"' -)
    shift
  fi
  mkdir -p "$folder"
  groups=()
  trap stop EXIT
  trap 'exit 143' TERM INT HUP
  make_cgroups
  (
    for group in "${groups[@]}"; do echo $BASHPID >"$group/cgroup.procs"; done
    exec env -i PATH="$PATH" HOME="$folder" setsid "${mapped[@]}" \
      unshare --net --mount --pid --cgroup --uts --ipc --fork --kill-child --mount-proc "$self" inside "$folder" "$@"
  ) </dev/null &
  keeper=$!
  echo "$keeper" >"$folder/pid"
  if [ ${#mapped[@]} -gt 0 ]; then
    while [ "$(readlink "/proc/$keeper/ns/user")" = "$(readlink /proc/self/ns/user)" ]; do sleep 0.01; done
    for map in gid_map uid_map; do echo '0 0 65536' >"/proc/$keeper/$map"; done
  fi
  wait "$keeper"
}

mount_cgroups() {
  local controllers
  if [ "$1" = unified ]; then
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    # A cgroup can hand controllers down only while it holds no process itself.
    mkdir /sys/fs/cgroup/engine
    echo $$ >/sys/fs/cgroup/engine/cgroup.procs
    return
  fi
  mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    local name=${controllers#name=}
    mkdir "/sys/fs/cgroup/${name:-unified}"
    case $controllers in
      '') mount -t cgroup2 cgroup2 /sys/fs/cgroup/unified ;;
      name=*) mount -t cgroup -o "none,$controllers" cgroup "/sys/fs/cgroup/$name" ;;
      *) mount -t cgroup -o "$controllers" cgroup "/sys/fs/cgroup/$name" ;;
    esac
  done <<<"$(cat /proc/self/cgroup)"
}

inside() {
  local layout=split path
  [ $$ = 1 ] || { echo 'jail.sh: "inside" is for its own use.' >&2 && exit 2; }
  if is_unified; then layout=unified; fi
  mount -n -t tmpfs tmpfs /run
  ip link set lo up
  hostname warmbox-jail
  mount -t sysfs -o ro sysfs /sys
  mount_cgroups $layout
  # Without this, kubelet and dockerd change settings of the whole machine.
  mount --bind /proc/sys /proc/sys
  mount --bind /proc/sys/net /proc/sys/net
  mount -o remount,bind,ro /proc/sys
  for path in etc opt; do
    mkdir -p "/run/jail/$path/"{upper,work}
    mount -t overlay overlay -o "lowerdir=/$path,upperdir=/run/jail/$path/upper,workdir=/run/jail/$path/work" "/$path"
  done
  for path in var/lib var/log; do
    mkdir -p "$folder/$path"
    mount --bind "$folder/$path" "/$path"
  done
  rm -rf /etc/resolv.conf /etc/docker /etc/containerd
  : >/etc/resolv.conf
  echo '127.0.0.1 localhost warmbox-jail' >/etc/hosts
  # Engines need shared mounts. unshare has made them private first, so nothing spreads to the machine.
  mount --make-rshared /
  # bash stays as the first process, to reap orphans.
  "$@" &
  wait $!
}

case $verb in
  run) exec setpriv --pdeathsig TERM "$self" keep "$folder" "$@" ;;
  keep) run "$@" ;;
  inside) inside "$@" ;;
  enter) exec nsenter --target "$(cat "$folder/pid")" --net "$@" ;;
  visit)
    keeper=$(cat "$folder/pid")
    exec nsenter --target "$keeper" --net --mount --pid="/proc/$keeper/ns/pid_for_children" env --chdir="$PWD" "$@"
    ;;
  *) echo "jail.sh: the verbs are run, enter and visit, not $verb." >&2 && exit 2 ;;
esac
