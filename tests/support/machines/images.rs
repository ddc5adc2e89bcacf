//! The images that a machine imports when it boots, since it can pull none.

use std::{fs, os::unix::fs::symlink, path::Path};

use tempfile::TempDir;

use super::tools;
use crate::support::process::Process;

/// It sleeps by default, so it serves as the image of a Pod's sandbox too.
pub const BUSYBOX: &str = "registry.invalid/busybox:1";
/// This is the chart's default.
pub const RELEASE: &str = concat!("registry.invalid/kubectl-nrt-gc:", env!("CARGO_PKG_VERSION"));

pub struct Images {
    archives: TempDir,
}

impl Images {
    pub(super) fn with_busybox() -> Self {
        let context = TempDir::new().unwrap();
        let bin = context.path().join("bin");
        fs::create_dir(&bin).unwrap();
        fs::copy(tools::program("busybox"), bin.join("busybox")).unwrap();
        for applet in tools::run("busybox --list").lines().filter(|applet| *applet != "busybox") {
            symlink("busybox", bin.join(applet)).unwrap();
        }
        let file = context.path().join("Dockerfile");
        fs::write(&file, "FROM scratch\nCOPY bin /bin\nENV PATH=/bin\nCMD [\"sleep\", \"inf\"]\n").unwrap();

        let images = Images { archives: TempDir::new().unwrap() };
        images.build(BUSYBOX, &file, context.path());
        images
    }

    /// Builds the release's image of what `scripts/package` has left in `dist/`.
    pub fn add_release(&self) {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        self.build(RELEASE, &project.join("deploy/release.Dockerfile"), &project.join("dist"));
    }

    pub(super) fn directory(&self) -> &Path {
        self.archives.path()
    }

    fn build(&self, name: &str, file: &Path, context: &Path) {
        let storage = TempDir::new().unwrap();
        let archive = self.directory().join(format!("{}.tar", fastrand::u64(..)));
        let mut buildah = tools::command("buildah");
        buildah.current_dir(&storage).args(["--storage-driver=vfs", "--root=root", "--runroot=run"]);
        buildah.args(["build", "--pull-never", "--isolation=chroot"]);
        buildah.arg(format!("--tag=docker-archive:{}:{name}", archive.display()));
        buildah.arg("--file").arg(file).arg(context);
        Process::spawn(&mut buildah).finish().exits(0);
    }
}
