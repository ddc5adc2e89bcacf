//! Environment variables, as Go reads them.

use std::path::PathBuf;

/// Reads a variable, and takes an empty one for unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The directory whose `.kube` kubectl uses.
pub fn home() -> Option<PathBuf> {
    if cfg!(windows) { home_on_windows(variable) } else { variable("HOME").map(Into::into) }
}

/// As in client-go's `homedir.go`, a place that has a kubeconfig comes first, and the order differs if none has.
fn home_on_windows(variable: impl Fn(&str) -> Option<String>) -> Option<PathBuf> {
    let drive = variable("HOMEDRIVE").zip(variable("HOMEPATH")).map(|(drive, path)| drive + &path);
    let [home, drive, profile] = [variable("HOME"), drive, variable("USERPROFILE")].map(|path| path.map(PathBuf::from));
    let configured = [&home, &drive, &profile].into_iter().flatten().find(|path| path.join(".kube/config").exists());
    configured.or_else(|| [&home, &profile, &drive].into_iter().flatten().find(|path| path.exists())).cloned()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn windows_prefers_the_home_drive_only_if_that_has_a_kubeconfig() {
        let root = tempfile::tempdir().unwrap();
        let variable = |name: &str| match name {
            "HOMEPATH" => Some("-path".into()),
            _ => Some(root.path().join(name).to_str().unwrap().into()),
        };
        for (created, expected) in [
            ("HOMEDRIVE-path", "HOMEDRIVE-path"),
            ("USERPROFILE", "USERPROFILE"),
            ("HOME", "HOME"),
            ("USERPROFILE/.kube/config", "USERPROFILE"),
            ("HOMEDRIVE-path/.kube/config", "HOMEDRIVE-path"),
            ("HOME/.kube/config", "HOME"),
        ] {
            fs::create_dir_all(root.path().join(created)).unwrap();
            assert_eq!(home_on_windows(variable), Some(root.path().join(expected)), "{created}");
        }
    }
}
