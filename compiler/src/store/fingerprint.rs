//! Identifies what draws, so that no build reuses what another compiler drew.

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use deckle_runtime::format::checksum;

use super::libraries::libraries;

/// Of the compiler's source, and of the versions of its libraries.
pub fn fingerprint() -> u64 {
    static FINGERPRINT: LazyLock<u64> = LazyLock::new(|| {
        let libraries = (env!("DECKLE_LIBRARIES").parse().ok())
            .or_else(|| Some(checksum(games_libraries()?.as_bytes())))
            .unwrap_or_else(program);
        checksum(format!("{} {libraries}", env!("DECKLE_SOURCE")).as_bytes())
    });
    *FINGERPRINT
}

/// Cargo does not tell a dependency whose it is. It does tell the build script, test or xtask that calls it.
fn games_libraries() -> Option<String> {
    let game = env::var_os("CARGO_MANIFEST_DIR")?;
    libraries(&Path::new(&game).ancestors().find_map(|dir| fs::read_to_string(dir.join("Cargo.lock")).ok())?)
}

/// With no word of its libraries, a program trusts only what it drew itself.
fn program() -> u64 {
    let stamp = env::current_exe().and_then(fs::metadata).and_then(|file| Ok((file.len(), file.modified()?)));
    checksum(format!("{stamp:?}").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::libraries;

    fn package(name: &str, version: &str, dependencies: &[&str]) -> String {
        let source = if ["game", "deckle", "deckle-runtime"].contains(&name) {
            ""
        } else {
            "source = \"registry+r\"\n"
        };
        let dependencies: String = dependencies.iter().map(|name| format!(" \"{name}\",\n")).collect();
        format!(
            "[[package]]\nname = \"{name}\"\nversion = \"{version}\"\n{source}dependencies = [\n{dependencies}]\n\n"
        )
    }

    #[test]
    fn only_what_draws_counts() {
        let lock = [
            package("game", "1.0.0", &["deckle", "rand", "tiny-skia 0.11.0"]),
            package("deckle", "0.1.0", &["clap_complete", "deckle-runtime", "image", "resvg"]),
            package("deckle-runtime", "0.1.0", &["wgpu", "zstd"]),
            package("image", "0.25.0", &["ravif"]),
            package("resvg", "0.51.0", &["log", "tiny-skia 0.12.0"]),
            package("tiny-skia", "0.11.0", &[]),
            package("tiny-skia", "0.12.0", &[]),
            ["clap_complete", "log", "rand", "ravif", "wgpu", "zstd"]
                .map(|name| package(name, "1.0.0", &[]))
                .concat(),
        ]
        .concat();
        let expected = ["image 0.25.0", "resvg 0.51.0", "tiny-skia 0.12.0", "zstd 1.0.0"];
        let expected = Some(expected.map(|line| format!("{line} registry+r\n")).concat());
        assert_eq!(libraries(&lock), expected);
        assert_eq!(libraries(&lock.replace('\n', "\r\n")), expected);

        assert_eq!(libraries(&lock.replace("0.51.0\"\nsource", "0.51.0\"\nnothing")), None);
        assert_eq!(libraries(&package("game", "1.0.0", &[])), None);
    }
}
