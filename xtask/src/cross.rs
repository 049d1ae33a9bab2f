//! Building for other systems, from Linux.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{root, run, system, target};

/// A system other than this one.
pub struct Platform {
    pub triple: &'static str,
    /// The C compiler and linker; there is none for a browser, or for a system that is only type-checked.
    linker: &'static str,
    needs: &'static [system::Need],
    /// What runs its programs here.
    runner: &'static str,
    suffix: &'static str,
}

pub const WINDOWS: Platform = Platform {
    triple: "x86_64-pc-windows-gnu",
    linker: system::MINGW_GCC,
    needs: &[system::MINGW],
    runner: "wine",
    suffix: ".exe",
};

pub const ARM64: Platform = Platform {
    triple: "aarch64-unknown-linux-gnu",
    linker: system::ARM64_GCC,
    needs: &[system::ARM64],
    runner: "qemu-aarch64 -L /usr/aarch64-linux-gnu",
    suffix: "",
};

pub const MACOS: Platform =
    Platform { triple: "aarch64-apple-darwin", linker: "", needs: &[], runner: "", suffix: "" };

pub const WEB: Platform = Platform {
    triple: "wasm32-unknown-unknown",
    linker: "",
    needs: &[system::LLVM],
    runner: "",
    suffix: ".wasm",
};

/// A script for machines on which rustup can fetch nothing, if those lie beside the checkout.
fn script(name: &str) -> Option<PathBuf> {
    Some(root().join("../shared/platforms").join(name)).filter(|script| script.exists())
}

/// Makes Wine's own files, so that a first program does not wait for that.
pub fn prepare_wine() -> Result<()> {
    match script("wine.sh") {
        Some(script) => run(&mut Command::new(script)),
        None => run(WINDOWS.command("wineboot").arg("--init")),
    }
}

impl Platform {
    /// Installs its C compiler and its standard library.
    pub fn add(&self) -> Result<()> {
        system::provide(self.needs)?;
        match script("std.sh") {
            Some(script) => {
                let mut command = self.command(&script);
                command.arg(self.triple).env("CHECK", if self.triple == MACOS.triple { "1" } else { "" });
                run(command.current_dir(script.with_file_name("")))
            }
            None => run(Command::new("rustup").args(["target", "add", self.triple])),
        }
    }

    /// Cargo, building for it.
    pub fn cargo(&self, words: &str) -> Command {
        let mut command = self.command(env!("CARGO"));
        command.args(words.split(' ')).args(["--locked", "--target", self.triple]);
        command
    }

    /// A program that Cargo has built for it.
    pub fn binary(&self, profile: &str, name: &str) -> Result<PathBuf> {
        Ok(target()?.join(self.triple).join(profile).join(format!("{name}{}", self.suffix)))
    }

    /// Runs one of its debug programs, under the programs in `within`.
    pub fn start(&self, within: &[&str], name: &str) -> Result<Command> {
        let mut words = within.iter().copied().chain(self.runner.split(' '));
        let mut command = self.command(words.next().unwrap_or_default());
        command.args(words).arg(self.binary("debug", name)?);
        Ok(command)
    }

    /// A program, with the settings that building for it needs.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(&program);
        if let Some(settings) = script("env.sh") {
            command = Command::new("bash");
            command.args(["-c", r#". "$0" && exec "$@""#]).arg(settings).arg(program);
        }
        let name = self.triple.replace('-', "_");
        if !self.linker.is_empty() {
            let key = |setting: &str| format!("CARGO_TARGET_{}_{setting}", name.to_uppercase());
            command
                .env(key("LINKER"), self.linker)
                .env(key("RUNNER"), self.runner)
                .env(format!("CC_{name}"), self.linker);
        }
        command.env("WINEDEBUG", "-all").current_dir(root());
        command
    }
}
