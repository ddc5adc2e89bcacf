//! Child processes that cannot outlive the program that started them.

use std::{
    fs::{self, File},
    os::unix::process::CommandExt,
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tempfile::TempDir;

use super::holds_in_time;

pub struct Process {
    child: Child,
    /// Kills the child and removes its directory when its stdin closes, which even `kill -9` of this program brings
    /// about.
    watchdog: Child,
    logs: TempDir,
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::spawn_with(command, |_| {})
    }

    /// `redirect` can replace the default of no stdin and captured output.
    pub fn spawn_with(command: &mut Command, redirect: impl FnOnce(&mut Command)) -> Self {
        Self::start(command, TempDir::with_prefix("nrt-gc-").unwrap(), redirect)
    }

    /// `directory` goes when the process does.
    pub fn spawn_in(directory: TempDir, command: &mut Command) -> Self {
        Self::start(command.current_dir(&directory), directory, |_| {})
    }

    fn start(command: &mut Command, logs: TempDir, redirect: impl FnOnce(&mut Command)) -> Self {
        let log = |name| File::create(logs.path().join(name)).unwrap();
        redirect(command.stdin(Stdio::null()).stdout(log("stdout")).stderr(log("stderr")));
        let child = command.process_group(0).spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let watchdog = Command::new("sh")
            .args(["-c", r#"read -r _; kill -9 "$0"; rm -r "$1""#, &child.id().to_string()])
            .arg(logs.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap();
        Process { child, watchdog, logs }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.id() as i32), signal).unwrap();
    }

    pub fn exited(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    /// A figure from Linux's `/proc/PID/status`.
    pub fn memory_kib(&self, field: &str) -> u64 {
        let status = read(format!("/proc/{}/status", self.id()).as_ref());
        status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse().ok()).unwrap()
    }

    pub fn stdout(&self) -> String {
        read(&self.logs.path().join("stdout"))
    }

    pub fn stderr(&self) -> String {
        read(&self.logs.path().join("stderr"))
    }

    /// Waits for `condition`, and shows the output so far if it never holds.
    #[track_caller]
    pub fn until(&self, what: &str, condition: impl FnMut() -> bool) {
        assert!(holds_in_time(condition), "gave up waiting until {what}\n{}\n{}", self.stdout(), self.stderr());
    }

    #[track_caller]
    pub fn until_said(&self, text: &str) {
        self.until(&format!("it says {text:?}"), || self.stdout().contains(text) || self.stderr().contains(text));
    }

    #[track_caller]
    pub fn finish(mut self) -> Output {
        assert!(holds_in_time(|| self.exited().is_some()), "it never ended\n{}\n{}", self.stdout(), self.stderr());
        Output { code: self.exited().unwrap().code(), stdout: self.stdout(), stderr: self.stderr() }
    }

    #[track_caller]
    pub fn stop(self) -> Output {
        self.signal(Signal::SIGTERM);
        self.finish()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        for process in [&mut self.watchdog, &mut self.child] {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// `name=value` for each item of `-o json`.
    #[track_caller]
    pub fn each(&self, field: &str) -> Vec<String> {
        let text = |value: &serde_json::Value| value.as_str().unwrap_or("-").to_owned();
        let document = self.json();
        document["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| format!("{}={}", text(&item["name"]), text(&item[field])))
            .collect()
    }
}
