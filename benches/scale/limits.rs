//! Holds a process to the CPU and memory limits of the chart. That takes root and cgroup v1.

use std::{fs, path::PathBuf};

use serde_json::Value;

/// The kernel's default period, over which a CPU quota is counted.
const PERIOD_MICROSECONDS: u64 = 100_000;

/// The process must have ended before this is dropped.
pub struct Limits {
    cpu: PathBuf,
    memory: PathBuf,
}

impl Limits {
    pub fn of_the_chart() -> Self {
        let values: Value = serde_saphyr::from_str(include_str!("../../deploy/chart/values.yaml")).unwrap();
        let limit = |name: &str, unit: &str| -> u64 {
            values["resources"]["limits"][name].as_str().unwrap().strip_suffix(unit).unwrap().parse().unwrap()
        };
        let limits = Limits { cpu: new_group("cpu"), memory: new_group("memory") };
        let quota = limit("cpu", "m") * PERIOD_MICROSECONDS / 1_000;
        fs::write(limits.cpu.join("cpu.cfs_quota_us"), quota.to_string()).unwrap();
        fs::write(limits.memory.join("memory.limit_in_bytes"), (limit("memory", "Mi") << 20).to_string()).unwrap();
        limits
    }

    pub fn apply_to(&self, process: u32) {
        for group in [&self.cpu, &self.memory] {
            fs::write(group.join("cgroup.procs"), process.to_string()).unwrap();
        }
    }
}

impl Drop for Limits {
    fn drop(&mut self) {
        for group in [&self.cpu, &self.memory] {
            if let Err(error) = fs::remove_dir(group) {
                eprintln!("cannot remove {}: {error}", group.display());
            }
        }
    }
}

fn new_group(controller: &str) -> PathBuf {
    let group = PathBuf::from(format!("/sys/fs/cgroup/{controller}/nrt-gc-bench-{}", std::process::id()));
    fs::create_dir(&group).expect("this part of the benchmark needs root and cgroup v1");
    group
}
