//! Paths on disk.

use std::path::{Component, Path, PathBuf};

/// Where `path` leads: absolute, with no symbolic link and no `..`. It need not be there.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_default().components() {
        match part {
            Component::ParentDir => _ = real.pop(),
            Component::Normal(name) => {
                real.push(name);
                real = real.canonicalize().unwrap_or(real);
            }
            _ => real.push(part),
        }
    }
    real
}
