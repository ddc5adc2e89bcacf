# shellcheck shell=bash
# How a sandbox, and each machine in it, is kept apart from what is around it. Only cgroup v1 is handled.

# Where a hierarchy is mounted, given its controllers as /proc/self/cgroup lists them.
hierarchy() {
    local name=${1#name=}
    echo "/sys/fs/cgroup/${name:-unified}"
}

# The new cgroups lie beneath the caller's own, so that any limit on the caller holds for them too.
enter_new_cgroups() {
    local lines controllers own directory file
    lines=$(</proc/self/cgroup)
    while IFS=: read -r _ controllers own; do
        [[ -d $(hierarchy "$controllers") ]] || continue
        directory=$(hierarchy "$controllers")${own%/}/$1
        mkdir "$directory"
        if [[ $controllers == cpuset ]]; then
            for file in cpuset.cpus cpuset.mems; do cat "$directory/../$file" >"$directory/$file"; done
        fi
        echo "$BASHPID" >"$directory/cgroup.procs"
    done <<<"$lines"
}

# In new network and cgroup namespaces, this leaves only their own devices and cgroups to be seen in /sys.
mount_own_sys() {
    local controllers directory entered=()
    # A hierarchy that enter_new_cgroups did not find would show the caller's own cgroup, so it is not mounted.
    while IFS=: read -r _ controllers _; do
        if [[ -d $(hierarchy "$controllers") ]]; then entered+=("$controllers"); fi
    done </proc/self/cgroup
    umount --recursive --lazy /sys
    mount -t sysfs sysfs /sys
    mount -o remount,bind,ro /sys
    mount -t tmpfs tmpfs /sys/fs/cgroup
    for controllers in "${entered[@]}"; do
        directory=$(hierarchy "$controllers")
        mkdir "$directory"
        case $controllers in
            "") mount -t cgroup2 cgroup2 "$directory" ;;
            name=*) mount -t cgroup -o "none,$controllers" cgroup "$directory" ;;
            *) mount -t cgroup -o "$controllers" cgroup "$directory" ;;
        esac
    done
}

# Only the settings under net/ belong to a namespace. A kubelet would rewrite some of the others, such as kernel.panic.
protect_kernel_settings() {
    mount --bind /proc/sys /proc/sys
    mount --bind /proc/sys/net /proc/sys/net
    mount -o remount,bind,ro /proc/sys
    if [[ -e /proc/sysrq-trigger ]]; then mount --bind -o ro /proc/sysrq-trigger /proc/sysrq-trigger; fi
}
