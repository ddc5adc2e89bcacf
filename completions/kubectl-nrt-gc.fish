# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_kubectl_nrt_gc_global_optspecs
    string join \n v/v= kubeconfig= context= cluster= user= s/server= token= as= as-group= as-uid= as-user-extra= kuberc= certificate-authority= client-certificate= client-key= insecure-skip-tls-verify tls-server-name= disable-compression cache-dir= request-timeout= h/help V/version
end

function __fish_kubectl_nrt_gc_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_kubectl_nrt_gc_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_kubectl_nrt_gc_using_subcommand
    set -l cmd (__fish_kubectl_nrt_gc_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "list-orphans" -d 'Show each object that has no Node, and why'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "prune" -d 'Delete the orphaned objects, after showing them and asking'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "watch" -d 'Collect what Nodes leave as they go; only reports without --yes'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "inspect" -d 'Show what a node in trouble blocks, and what to do'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "recover" -d 'Free what a dead machine blocks, and erase no disk'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "discover" -d 'Show every per-node kind in the cluster, and what to run next'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "list-missing" -d 'Show each live Node that has no object of a kind'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "restore" -d 'Put back what `prune --backup` saved; never overwrites'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "completion" -d 'Print the completion script for the kubectl-nrt-gc command'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l status -d 'Show only the rows with one of these statuses, separated by commas' -r -f -a "Orphaned\t''
Ambiguous\t''
Heartbeating\t''
NeedsReview\t''
Protected\t''
Terminating\t''
Unattributed\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l fail-on -d 'Exit with 3 if any object has one of these statuses, separated by commas' -r -f -a "Orphaned\t''
Ambiguous\t''
Heartbeating\t''
NeedsReview\t''
Protected\t''
Terminating\t''
Unattributed\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l sort-by -d 'Sort the rows by this column' -r -f -a "context\t''
kind\t''
namespace\t''
name\t''
node\t''
status\t''
result\t''
age\t''
owners\t''
finalizers\t''
uid\t''
reason\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l kinds -d 'The built-in kinds to look at, separated by commas: `known` for all that the cluster has, `all` for nrt, nodefeature and lease, or any that `discover` shows as collect or report [default: nrt]' -r -f -a "all\t''
known\t''
nrt\t''
nodefeature\t''
lease\t''
csinode\t''
resourceslice\t''
osreleasefile\t''
kernelversion\t''
linuxsecurityhardeningstatus\t''
openportslist\t''
linuxkernelvariables\t''
kubeletinfo\t''
kubeproxyinfo\t''
controlplaneinfo\t''
cloudproviderinfo\t''
cniinfo\t''
nodenetworkstate\t''
nodenetworkconfigurationenactment\t''
servicel2status\t''
servicebgpstatus\t''
frrnodestate\t''
nodemetric\t''
nodeslo\t''
numatopology\t''
customnoderesource\t''
lvmnode\t''
csinodetopology\t''
profiles.tuned.openshift.io\t''
machineconfignode\t''
nodemodulesconfig\t''
nicdevice\t''
clusterinfraassessmentreport\t''
nodeptpdevice\t''
powernode\t''
bgpsessionstate\t''
configurationstate\t''
device\t''
volumeattachment\t''
ciliumnode\t''
blockaffinities.crd.projectcalico.org\t''
blockaffinities.projectcalico.org\t''
caliconodestatuses.crd.projectcalico.org\t''
caliconodestatuses.projectcalico.org\t''
cninode\t''
nodenetworkconfig\t''
sriovnetworknodestate\t''
nodes.longhorn.io\t''
tridentnode\t''
securityprofilenodestatus\t''
linstorsatellite\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l rule -d 'Another per-node kind, as PLURAL.GROUP=name, PLURAL.GROUP=label:KEY or PLURAL.GROUP=field:PATH; repeatable. Without --kinds it replaces the default' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -s l -l selector -d 'Only objects with these labels, such as app=nfd,tier!=test' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -s n -l namespace -d 'Only this namespace, for kinds that have one' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l chunk-size -d 'List this many objects a request; 0 for no paging [default: 500, growing while pages are small and quick]' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l older-than -d 'Only objects created at least this long ago, such as 12h or 7d' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l trust-rule -d 'Lift the guards on the --rule for this resource, and no others; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -s o -l output -d 'The output format' -r -f -a "table\t''
wide\t''
json\t''
yaml\t''
name\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l contexts -d 'These contexts, separated by commas, in one table' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l exit-code -d 'Exit with 3 if any object is Orphaned; the same as --fail-on Orphaned'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -s A -l all-namespaces -d 'Every namespace, which is the default; overrides --namespace'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l ignore-heartbeat -d 'Treat a missing node as gone even while its Lease is being renewed'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l no-headers -d 'Print tables without their header line'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l all-contexts -d 'Every context of the kubeconfig, in one table'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-orphans" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s f -l filename -d 'Delete at most what this reviewed JSON or YAML report shows as Orphaned; - is stdin' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l dry-run -d 'Make every check but delete nothing, even with --yes' -r -f -a "client\t''
server\t''
none\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l concurrency -d 'The most objects to delete at once [default: up to 100, while the server keeps up]' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l sort-by -d 'Sort the rows by this column' -r -f -a "context\t''
kind\t''
namespace\t''
name\t''
node\t''
status\t''
result\t''
age\t''
owners\t''
finalizers\t''
uid\t''
reason\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l max-deletes -d 'If more than N objects would go, delete none and exit with 1' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l backup -d 'First save the objects to this new file, which `restore` puts back' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l kinds -d 'The built-in kinds to look at, separated by commas: `known` for all that the cluster has, `all` for nrt, nodefeature and lease, or any that `discover` shows as collect or report [default: nrt]' -r -f -a "all\t''
known\t''
nrt\t''
nodefeature\t''
lease\t''
csinode\t''
resourceslice\t''
osreleasefile\t''
kernelversion\t''
linuxsecurityhardeningstatus\t''
openportslist\t''
linuxkernelvariables\t''
kubeletinfo\t''
kubeproxyinfo\t''
controlplaneinfo\t''
cloudproviderinfo\t''
cniinfo\t''
nodenetworkstate\t''
nodenetworkconfigurationenactment\t''
servicel2status\t''
servicebgpstatus\t''
frrnodestate\t''
nodemetric\t''
nodeslo\t''
numatopology\t''
customnoderesource\t''
lvmnode\t''
csinodetopology\t''
profiles.tuned.openshift.io\t''
machineconfignode\t''
nodemodulesconfig\t''
nicdevice\t''
clusterinfraassessmentreport\t''
nodeptpdevice\t''
powernode\t''
bgpsessionstate\t''
configurationstate\t''
device\t''
volumeattachment\t''
ciliumnode\t''
blockaffinities.crd.projectcalico.org\t''
blockaffinities.projectcalico.org\t''
caliconodestatuses.crd.projectcalico.org\t''
caliconodestatuses.projectcalico.org\t''
cninode\t''
nodenetworkconfig\t''
sriovnetworknodestate\t''
nodes.longhorn.io\t''
tridentnode\t''
securityprofilenodestatus\t''
linstorsatellite\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l rule -d 'Another per-node kind, as PLURAL.GROUP=name, PLURAL.GROUP=label:KEY or PLURAL.GROUP=field:PATH; repeatable. Without --kinds it replaces the default' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s l -l selector -d 'Only objects with these labels, such as app=nfd,tier!=test' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s n -l namespace -d 'Only this namespace, for kinds that have one' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l chunk-size -d 'List this many objects a request; 0 for no paging [default: 500, growing while pages are small and quick]' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l older-than -d 'Only objects created at least this long ago, such as 12h or 7d' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l trust-rule -d 'Lift the guards on the --rule for this resource, and no others; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s o -l output -d 'The output format' -r -f -a "table\t''
wide\t''
json\t''
yaml\t''
name\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l contexts -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s y -l yes -d 'Delete, without asking'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l events -d 'Record a Kubernetes Event for each delete'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l allow-all -d 'Lift every guard: go on even if no Node is visible, or a --rule matches no live Node, contradicts a built-in kind or names a guarded one'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s A -l all-namespaces -d 'Every namespace, which is the default; overrides --namespace'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l ignore-heartbeat -d 'Treat a missing node as gone even while its Lease is being renewed'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l no-headers -d 'Print tables without their header line'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l all-contexts
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand prune" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l dry-run -d 'Make every check but delete nothing, even with --yes' -r -f -a "client\t''
server\t''
none\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l concurrency -d 'The most objects to delete at once [default: up to 100, while the server keeps up]' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l grace -d 'How long a node must stay missing before its objects go' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l gc-interval -d 'The time between scans of the whole cluster; 0 for no periodic ones' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l max-deletes -d 'Delete at most N objects in any hour; the rest wait' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l port -d 'Serve /healthz, /readyz and /metrics on this port; 0 picks a free one' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l metrics -d 'What nfd-gc called --port until 0.17, except that 0 opens none' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l address -d 'The address that --port listens on; :: is every address, IPv4 and IPv6' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l kinds -d 'The built-in kinds to look at, separated by commas: `known` for all that the cluster has, `all` for nrt, nodefeature and lease, or any that `discover` shows as collect or report [default: nrt]' -r -f -a "all\t''
known\t''
nrt\t''
nodefeature\t''
lease\t''
csinode\t''
resourceslice\t''
osreleasefile\t''
kernelversion\t''
linuxsecurityhardeningstatus\t''
openportslist\t''
linuxkernelvariables\t''
kubeletinfo\t''
kubeproxyinfo\t''
controlplaneinfo\t''
cloudproviderinfo\t''
cniinfo\t''
nodenetworkstate\t''
nodenetworkconfigurationenactment\t''
servicel2status\t''
servicebgpstatus\t''
frrnodestate\t''
nodemetric\t''
nodeslo\t''
numatopology\t''
customnoderesource\t''
lvmnode\t''
csinodetopology\t''
profiles.tuned.openshift.io\t''
machineconfignode\t''
nodemodulesconfig\t''
nicdevice\t''
clusterinfraassessmentreport\t''
nodeptpdevice\t''
powernode\t''
bgpsessionstate\t''
configurationstate\t''
device\t''
volumeattachment\t''
ciliumnode\t''
blockaffinities.crd.projectcalico.org\t''
blockaffinities.projectcalico.org\t''
caliconodestatuses.crd.projectcalico.org\t''
caliconodestatuses.projectcalico.org\t''
cninode\t''
nodenetworkconfig\t''
sriovnetworknodestate\t''
nodes.longhorn.io\t''
tridentnode\t''
securityprofilenodestatus\t''
linstorsatellite\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l rule -d 'Another per-node kind, as PLURAL.GROUP=name, PLURAL.GROUP=label:KEY or PLURAL.GROUP=field:PATH; repeatable. Without --kinds it replaces the default' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -s l -l selector -d 'Only objects with these labels, such as app=nfd,tier!=test' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -s n -l namespace -d 'Only this namespace, for kinds that have one' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l chunk-size -d 'List this many objects a request; 0 for no paging [default: 500, growing while pages are small and quick]' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l older-than -d 'Only objects created at least this long ago, such as 12h or 7d' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l trust-rule -d 'Lift the guards on the --rule for this resource, and no others; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -s o -l output -d 'The output format' -r -f -a "table\t''
wide\t''
json\t''
yaml\t''
name\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l contexts -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -s y -l yes -d 'Delete, without asking'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l events -d 'Record a Kubernetes Event for each delete'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l allow-all -d 'Lift every guard: go on even if no Node is visible, or a --rule matches no live Node, contradicts a built-in kind or names a guarded one'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -s A -l all-namespaces -d 'Every namespace, which is the default; overrides --namespace'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l ignore-heartbeat -d 'Treat a missing node as gone even while its Lease is being renewed'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l no-headers -d 'Print tables without their header line'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l all-contexts
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand watch" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l node-selector -d 'The Nodes with these labels' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -s n -l namespace -d 'The namespace of pod/NAME or pvc/NAME [default: the context\'s]' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l fail-on -d 'Exit with 3 if any object has one of these statuses, separated by commas' -r -f -a "Blocked\t''
Stranded\t''
AtRisk\t''
Mention\t''
Orphaned\t''
Ambiguous\t''
Heartbeating\t''
NeedsReview\t''
Protected\t''
Terminating\t''
Unattributed\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l chunk-size -d 'List this many objects a request; 0 for no paging [default: 500, or 100 with --everywhere]' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l contexts -d 'These contexts, separated by commas, in one table' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -s o -l output -d 'The output format' -r -f -a "table\t''
wide\t''
json\t''
yaml\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l everywhere -d 'Also search every kind for mentions of NODE, which reads the whole cluster'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l no-headers -d 'Print tables without their header line'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l all-contexts -d 'Every context of the kubeconfig, in one table'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand inspect" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l moved-to -d 'Its disks are now in the Ready Node NEW: move its volumes there' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l claim -d 'Only this claim, even if a hint says that its data is alive; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l new-volume -d 'Give a new claim this volume, whose disk you have seen to be empty; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l dry-run -d 'Make every check but change nothing, even with --yes' -r -f -a "client\t''
server\t''
none\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l backup -d 'First save the objects to this new file [default: nrt-gc-recover-*.json]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l contexts -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -s o -l output -d 'The output format' -r -f -a "table\t''
wide\t''
json\t''
yaml\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l powered-off -d 'It is off: let its Pods and attached volumes go'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l disks-lost -d 'Its disks are gone: delete their claims, so that the Pods start empty'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -s y -l yes -d 'Go ahead, without asking'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l no-headers -d 'Print tables without their header line'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l all-contexts
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand recover" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -s o -l output -d 'The output format' -r -f -a "table\t''
wide\t''
json\t''
yaml\t''
name\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l contexts -d 'These contexts, separated by commas, in one table' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l no-headers -d 'Print tables without their header line'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l all-contexts -d 'Every context of the kubeconfig, in one table'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand discover" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l node-selector -d 'Only Nodes with these labels' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l older-than -d 'Only Nodes created at least this long ago, such as 10m' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l kinds -d 'The built-in kinds to look at, separated by commas: `known` for all that the cluster has, `all` for nrt, nodefeature and lease, or any that `discover` shows as collect or report [default: nrt]' -r -f -a "all\t''
known\t''
nrt\t''
nodefeature\t''
lease\t''
csinode\t''
resourceslice\t''
osreleasefile\t''
kernelversion\t''
linuxsecurityhardeningstatus\t''
openportslist\t''
linuxkernelvariables\t''
kubeletinfo\t''
kubeproxyinfo\t''
controlplaneinfo\t''
cloudproviderinfo\t''
cniinfo\t''
nodenetworkstate\t''
nodenetworkconfigurationenactment\t''
servicel2status\t''
servicebgpstatus\t''
frrnodestate\t''
nodemetric\t''
nodeslo\t''
numatopology\t''
customnoderesource\t''
lvmnode\t''
csinodetopology\t''
profiles.tuned.openshift.io\t''
machineconfignode\t''
nodemodulesconfig\t''
nicdevice\t''
clusterinfraassessmentreport\t''
nodeptpdevice\t''
powernode\t''
bgpsessionstate\t''
configurationstate\t''
device\t''
volumeattachment\t''
ciliumnode\t''
blockaffinities.crd.projectcalico.org\t''
blockaffinities.projectcalico.org\t''
caliconodestatuses.crd.projectcalico.org\t''
caliconodestatuses.projectcalico.org\t''
cninode\t''
nodenetworkconfig\t''
sriovnetworknodestate\t''
nodes.longhorn.io\t''
tridentnode\t''
securityprofilenodestatus\t''
linstorsatellite\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l rule -d 'Another per-node kind, as PLURAL.GROUP=name, PLURAL.GROUP=label:KEY or PLURAL.GROUP=field:PATH; repeatable. Without --kinds it replaces the default' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -s l -l selector -d 'Only objects with these labels, such as app=nfd,tier!=test' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -s n -l namespace -d 'Only this namespace, for kinds that have one' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l chunk-size -d 'List this many objects a request; 0 for no paging [default: 500, growing while pages are small and quick]' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -s o -l output -d 'The output format' -r -f -a "table\t''
wide\t''
json\t''
yaml\t''
name\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l contexts -d 'These contexts, separated by commas, in one table' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l exit-code -d 'Exit with 3 if any Node lacks an object'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -s A -l all-namespaces -d 'Every namespace, which is the default; overrides --namespace'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l no-headers -d 'Print tables without their header line'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l all-contexts -d 'Every context of the kubeconfig, in one table'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand list-missing" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l dry-run -d 'Say what would be restored, and write nothing' -r -f -a "client\t''
server\t''
none\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -s o -l output -d 'The output format' -r -f -a "table\t''
wide\t''
json\t''
yaml\t''
name\t''"
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l contexts -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l keep -d 'Add the annotation nrt-gc/keep, so that prune and watch leave the objects alone'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l no-headers -d 'Print tables without their header line'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l all-contexts
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand restore" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -s v -l v -d 'Log level: 1 adds retries, 6 every request' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, else ~/.kube/config]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l context -d 'The kubeconfig context to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l cluster -d 'The kubeconfig cluster to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l user -d 'The kubeconfig user to use' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l token -d 'A bearer token for the API server' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l as -d 'A user or service account to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l as-group -d 'A group to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l as-uid -d 'A UID to impersonate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l as-user-extra -d 'An extra attribute of the user to impersonate; repeatable' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l kuberc -d 'kubectl\'s preferences, for their policy on credential plugins [default: $KUBERC, else ~/.kube/kuberc]' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l certificate-authority -d 'The certificate authority that signed the server\'s certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l client-certificate -d 'A client certificate for TLS' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l client-key -d 'The key of the client certificate' -r -F
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l cache-dir -d 'Taken so that kubectl\'s aliases work. Nothing is cached' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l request-timeout -d 'How long to wait for one request; a bare number is seconds, and 0 means the default of 20s' -r
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l insecure-skip-tls-verify -d 'Do not check the server\'s certificate, which makes the connection insecure'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -l disable-compression -d 'Do not ask the server to compress its replies'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -s h -l help -d 'Print help'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand completion" -s V -l version -d 'Print version'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "list-orphans" -d 'Show each object that has no Node, and why'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "prune" -d 'Delete the orphaned objects, after showing them and asking'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "watch" -d 'Collect what Nodes leave as they go; only reports without --yes'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "inspect" -d 'Show what a node in trouble blocks, and what to do'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "recover" -d 'Free what a dead machine blocks, and erase no disk'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "discover" -d 'Show every per-node kind in the cluster, and what to run next'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "list-missing" -d 'Show each live Node that has no object of a kind'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "restore" -d 'Put back what `prune --backup` saved; never overwrites'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "completion" -d 'Print the completion script for the kubectl-nrt-gc command'
complete -c kubectl-nrt-gc -n "__fish_kubectl_nrt_gc_using_subcommand help; and not __fish_seen_subcommand_from list-orphans prune watch inspect recover discover list-missing restore completion help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
