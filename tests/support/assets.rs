//! Finds etcd, kube-apiserver and kubectl, and fetches them on first use.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const PROGRAMS: [&str; 3] = ["etcd", "kube-apiserver", "kubectl"];
const ENVTEST_INDEX: &str =
    "https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml";

static DIRECTORY: LazyLock<Result<PathBuf>> = LazyLock::new(locate);

pub fn program(name: &str) -> PathBuf {
    if let Some(etcd) = env::var_os("NRT_GC_ETCD").filter(|_| name == "etcd") {
        return etcd.into();
    }
    match &*DIRECTORY {
        Ok(directory) => directory.join(name),
        Err(error) => panic!(
            "no control plane: {error:#}\nInstall micromamba, or curl and tar, or set KUBEBUILDER_ASSETS \
             to a directory that holds etcd, kube-apiserver and kubectl."
        ),
    }
}

fn locate() -> Result<PathBuf> {
    let setting = |name| env::var(name).ok().filter(|value| !value.is_empty());
    if let Some(directory) = setting("KUBEBUILDER_ASSETS") {
        ensure!(is_complete(directory.as_ref()), "KUBEBUILDER_ASSETS={directory} lacks one of {PROGRAMS:?}");
        return Ok(fs::canonicalize(directory)?);
    }

    let version = setting("NRT_GC_KUBERNETES").unwrap_or("1.34".into());
    let caches = setting("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = caches.unwrap_or_else(env::temp_dir).join("kubectl-nrt-gc");
    fs::create_dir_all(&cache)?;
    let lock = fs::File::create(cache.join("lock"))?;
    lock.lock()?;

    let prefix = cache.join(&version);
    let (bin, finished) = (prefix.join("bin"), prefix.join("finished"));
    if !finished.exists() || !is_complete(&bin) {
        eprintln!("Fetching Kubernetes {version} into {}", prefix.display());
        let _ = fs::remove_dir_all(&prefix);
        if let Err(conda) = from_conda_forge(&version, &prefix) {
            from_envtest(ENVTEST_INDEX, &version, &bin).with_context(|| format!("conda-forge: {conda:#}; envtest"))?;
        }
        fs::write(finished, "")?;
    }
    Ok(bin)
}

fn is_complete(directory: &Path) -> bool {
    PROGRAMS.iter().all(|program| directory.join(program).is_file())
}

fn from_conda_forge(version: &str, prefix: &Path) -> Result<()> {
    let on_path =
        |tool: &&str| env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|dir| dir.join(tool).is_file());
    let tool = ["micromamba", "mamba", "conda"].into_iter().find(on_path).context("no micromamba, mamba or conda")?;
    run(Command::new(tool)
        .args(["create", "--quiet", "--yes", "--override-channels", "--channel=conda-forge", "--prefix"])
        .arg(prefix)
        .args([&format!("kubernetes-server={version}"), &format!("kubernetes-client={version}"), "etcd"]))?;
    ensure!(is_complete(&prefix.join("bin")), "its packages lack one of {PROGRAMS:?}");
    Ok(())
}

pub fn from_envtest(index: &str, version: &str, bin: &Path) -> Result<()> {
    let curl = |url: &str| run(Command::new("curl").args(["--fail", "--silent", "--show-error", "--location", url]));
    let index: Value = serde_saphyr::from_slice(&curl(index)?)?;
    let releases = index["releases"].as_object().context("the index lists no releases")?;
    // An alpha or a release candidate has no number for its patch.
    let patch = |name: &str| name.splitn(3, '.').nth(2)?.parse::<u32>().ok();
    let fits = |name: &&String| format!("{name}.").starts_with(&format!("v{version}.")) && patch(name).is_some();
    let release = releases.keys().filter(fits).max_by_key(|name| patch(name));
    let release = release.with_context(|| format!("there is no release {version}"))?;
    let entry = &releases[release][format!("envtest-{release}-{}.tar.gz", platform())];

    let archive = curl(entry["selfLink"].as_str().context("there is no archive for this platform")?)?;
    let digest: String = openssl::sha::sha512(&archive).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!(entry["hash"] == digest, "the archive does not have the checksum that the index gives");

    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, archive)?;
    fs::create_dir_all(bin)?;
    run(Command::new("tar").arg("-xzf").arg(file.path()).arg("--strip-components=2").arg("-C").arg(bin))?;
    ensure!(is_complete(bin), "the archive lacks one of {PROGRAMS:?}");
    Ok(())
}

/// In Go's words.
pub fn platform() -> String {
    let os = env::consts::OS.replace("macos", "darwin");
    format!("{os}-{}", env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64"))
}

fn run(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    if !output.status.success() {
        bail!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(output.stdout)
}
