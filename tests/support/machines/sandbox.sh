#!/usr/bin/env bash
# sandbox.sh COMMAND...: runs COMMAND in namespaces of its own, with no route out and the host's files read-only.
# It ends everything inside when COMMAND ends or stdin closes. Namespaces and mounts go with their last process, so
# only cgroups need removing.
set -euo pipefail
# shellcheck source=tests/support/machines/isolation.sh
source "$(dirname "$0")/isolation.sh"

# This is PID 1 of the sandbox. When it ends, the kernel kills every other process there.
inside() {
    ip link set lo up
    ip link add br0 type bridge
    ip address add 10.96.0.1/16 dev br0
    ip link set br0 up

    # A checkout or a tool may lie under /tmp, so the scratch space is mounted elsewhere.
    mount -t tmpfs tmpfs /dev/shm
    mount -t tmpfs tmpfs /run
    mount_own_sys
    protect_kernel_settings
    local target
    findmnt --list --noheadings --output TARGET | grep -Ev '^/(dev|proc|run|sys)(/|$)' | while read -r target; do
        if mountpoint --quiet "$target"; then mount -o remount,bind,ro "$target"; fi
    done
    TMPDIR=/dev/shm "$@" </dev/null
}

remove_cgroups() {
    local attempt
    # A cgroup stays busy until its killed processes have gone.
    for attempt in {1..100}; do
        if find /sys/fs/cgroup -depth -type d \( -name "$1" -o -path "*/$1/*" \) -delete 2>/dev/null; then return; fi
        sleep 0.1
    done
    echo "error: the cgroups $1 were still busy after $attempt tries; end their processes" >&2
    return 1
}

outside() {
    # Each sandbox shares this lock while it lives, so one that can have it alone sees only what dead ones have left.
    exec 9</sys/fs/cgroup/pids
    if flock --nonblock --exclusive 9; then remove_cgroups 'nrt-gc-test.*'; fi
    flock --shared 9

    cgroup=nrt-gc-test.$$.$RANDOM
    trap 'kill -9 $(jobs -p) 2>/dev/null || true; wait 2>/dev/null; remove_cgroups "$cgroup"' EXIT
    (
        enter_new_cgroups "$cgroup"
        exec setpriv --pdeathsig KILL \
            unshare --net --mount --pid --cgroup --uts --ipc --fork --kill-child --mount-proc "$0" --inside "$@"
    ) &
    setpriv --pdeathsig KILL cat <&0 &
    wait -n
}

if [[ $1 == --inside && $$ == 1 ]]; then inside "${@:2}"; else outside "$@"; fi
