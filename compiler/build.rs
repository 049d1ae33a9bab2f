//! Works out the compiler's fingerprint, so that no build reuses what another compiler drew.

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use twox_hash::XxHash3_64;

fn main() -> io::Result<()> {
    let folder = |variable: &str| PathBuf::from(env::var_os(variable).unwrap_or_default());
    let (package, out) = (folder("CARGO_MANIFEST_DIR"), folder("OUT_DIR"));
    // The lock file stands for the dependencies. It is that of the workspace being built if the
    // target folder lies in one, and otherwise the one that came with this package.
    let lock = out
        .ancestors()
        .chain(package.ancestors())
        .map(|dir| dir.join("Cargo.lock"))
        .find(|lock| lock.exists());
    // Outside a checkout the runtime is a dependency like any other, and the lock file covers it.
    let sources = [package.join("src"), package.join("../runtime/src")];

    let mut hasher = XxHash3_64::new();
    for path in sources.into_iter().chain(lock).filter(|path| path.exists()) {
        add(&path, &mut hasher)?;
    }
    println!("cargo::rustc-env=DECKLE_FINGERPRINT={}", hasher.finish());
    Ok(())
}

fn add(path: &Path, hasher: &mut XxHash3_64) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", path.display());
    if path.is_file() {
        hasher.write(&fs::read(path)?);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    // The renderer has no part in what the compiler writes.
    entries.iter().filter(|entry| !entry.ends_with("render")).try_for_each(|entry| add(entry, hasher))
}
