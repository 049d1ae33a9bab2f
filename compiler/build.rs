//! Works out what can be known now of the compiler's fingerprint; see `src/store/fingerprint.rs`.

#[path = "src/store/libraries.rs"]
mod libraries;

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use twox_hash::XxHash3_64;

/// Each folder of source, with what in it has no part in a blob. In a registry the runtime is not beside
/// the compiler, and counts as a library.
const SOURCES: [(&str, &str); 2] = [
    (
        "src",
        "cli main.rs tools formats/svg/print.rs picture/pdf build/budget.rs build/costs.rs build/report.rs build/unused.rs build/watch.rs",
    ),
    ("../runtime/src", "live.rs output.rs render retry.rs scene"),
];

fn main() -> io::Result<()> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let mut source = XxHash3_64::new();
    for (folder, left_out) in SOURCES.map(|(folder, left_out)| (package.join(folder), left_out)) {
        if folder.exists() {
            println!("cargo::rerun-if-changed={}", folder.display());
            add(
                &folder,
                &left_out.split(' ').map(|part| folder.join(part)).collect::<Vec<_>>(),
                &mut source,
            )?;
        }
    }
    println!("cargo::rustc-env=DECKLE_SOURCE={}", source.finish());

    // The lock file that came with this package holds only if it is being installed, or its own workspace is
    // being built. Cargo gives a file's path from the root of that workspace.
    let is_installed = option_env!("CARGO_PRIMARY_PACKAGE").is_some();
    let is_in_force = |lock: &PathBuf| {
        is_installed || Path::new(file!()).is_relative() && lock.with_file_name(file!()).exists()
    };
    let lock = package.ancestors().map(|dir| dir.join("Cargo.lock")).find(|lock| lock.exists());
    let mut libraries = None;
    if let Some(lock) = lock.filter(is_in_force) {
        println!("cargo::rerun-if-changed={}", lock.display());
        libraries = libraries::libraries(&fs::read_to_string(lock)?);
    }
    let hash = libraries.map(|text| XxHash3_64::oneshot(text.as_bytes()).to_string());
    println!("cargo::rustc-env=DECKLE_LIBRARIES={}", hash.unwrap_or_default());
    Ok(())
}

/// Line endings and editors' files leave no trace.
fn add(path: &Path, left_out: &[PathBuf], hasher: &mut XxHash3_64) -> io::Result<()> {
    if left_out.iter().any(|part| part == path) {
        return Ok(());
    }
    if path.is_dir() {
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| add(entry, left_out, hasher));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if !name.starts_with(['.', '#']) && !name.ends_with('~') {
        let mut bytes = fs::read(path)?;
        bytes.retain(|&byte| byte != b'\r');
        hasher.write(&bytes);
    }
    Ok(())
}
