//! Runs a test again in a sandbox, where it cannot touch the host. `sandbox.sh` makes that, and cleans up.

use std::{
    env, io,
    io::Write,
    os::unix::process::CommandExt,
    process::{self, Command, Stdio},
    sync::{Once, RwLock},
    thread,
};

use super::tools;
use crate::support::assets;

const IS_INSIDE: &str = "NRT_GC_IN_SANDBOX";

/// A test that compares the host before and after holds this alone, so that it sees no other test's sandbox.
pub static HOST: RwLock<()> = RwLock::new(());

pub fn run(test: impl FnOnce()) {
    if env::var_os(IS_INSIDE).is_some() {
        return test();
    }
    require_host();
    let _shared = HOST.read();
    // The test harness names each thread for its test.
    let thread = thread::current();
    let mut command = command();
    command.arg(env::current_exe().unwrap()).args(["--exact", thread.name().unwrap(), "--nocapture"]);
    command.env("KUBEBUILDER_ASSETS", assets::program("kubelet").parent().unwrap());
    for name in ["NRT_GC_BINARIES", "NRT_GC_ETCD"] {
        if let Some(value) = env::var_os(name) {
            command.env(name, value);
        }
    }
    // Ctrl-C does not reach another process group. The script learns of any end of this program from its stdin.
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut sandbox = command.spawn().unwrap();
    let _open = sandbox.stdin.take();
    let output = sandbox.wait_with_output().unwrap();

    let stdout = String::from_utf8_lossy(&output.stdout);
    let passed = output.status.success() && stdout.contains("test result: ok. 1 passed");
    assert!(passed, "{stdout}\n{}", String::from_utf8_lossy(&output.stderr));
}

/// Its arguments are what to run in a new sandbox.
pub fn command() -> Command {
    let mut command = Command::new(tools::script("sandbox.sh"));
    command.env_clear().env(IS_INSIDE, "1").env("PATH", tools::path());
    command
}

/// Ends the whole run with one line if the host lacks something, where each test would otherwise fail in turn.
#[expect(clippy::explicit_write, reason = "the harness would swallow `eprintln!`")]
pub fn require_host() {
    static CHECK: Once = Once::new();
    CHECK.call_once(|| {
        if let Err(error) = tools::check_host() {
            writeln!(io::stderr(), "error: {error}").unwrap();
            process::exit(1);
        }
    });
}
