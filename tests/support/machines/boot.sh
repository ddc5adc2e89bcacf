#!/usr/bin/env bash
# boot.sh NAME ADDRESS: boots the machine whose files are in the working directory, in the caller's network namespace.
set -euo pipefail
# shellcheck source=tests/support/machines/isolation.sh
source "$(dirname "$0")/isolation.sh"

if [[ $$ != 1 ]]; then
    enter_new_cgroups "boot.$$"
    exec unshare --mount --pid --cgroup --uts --ipc --fork --kill-child --mount-proc "$0" "$@"
fi

# From here on this is the machine's PID 1.
mount -t tmpfs tmpfs /run
mkdir /run/{tmp,etc,etc-work,settings}
export TMPDIR=/run/tmp XDG_RUNTIME_DIR=/run/tmp
mount --bind disk /var/lib
mount --bind logs /var/log
mount --bind /dev/null /dev/kmsg
mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/etc-work overlay /etc
rm -f /etc/{machine-id,hosts,resolv.conf}
cp machine-id /etc/
echo "127.0.0.1 localhost" >/etc/hosts
echo "nameserver 127.0.0.1" >/etc/resolv.conf
echo "$1" >/proc/sys/kernel/hostname

mount_own_sys
protect_kernel_settings
# A kubelet refuses to start unless it sees these values.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=$(mktemp -p /run/settings)
    echo "${setting#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${setting%=*}"
done
mount --bind boot-id /proc/sys/kernel/random/boot_id
mount --make-rshared /

containerd --config containerd.toml &
until ctr version >/dev/null 2>&1; do sleep 0.1; done
for image in images/*.tar; do ctr --namespace k8s.io images import "$image"; done

# This loop does systemd's part.
while true; do
    kubelet --config kubelet.json --kubeconfig kubeconfig --node-ip "$2" &
    echo $! >/run/kubelet.pid
    wait $! || sleep 1
done
