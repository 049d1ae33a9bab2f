//! What the chores need from a Linux system that has no GPU, no screen and no browser. Windows and
//! macOS always have an adapter.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::run;

/// Something that the system must have, and the Debian packages that provide it.
pub struct Need {
    what: &'static str,
    present: fn() -> bool,
    packages: &'static str,
}

const ADAPTER: Need =
    Need { what: "a GPU adapter", present: has_adapter, packages: "mesa-vulkan-drivers libvulkan1" };

const OPENGL: Need = Need {
    what: "OpenGL",
    present: || {
        has_library("libEGL.so.1") && (has_library("libEGL_mesa.so.0") || has_library("libEGL_nvidia.so.0"))
    },
    packages: "libegl1 libegl-mesa0 libgl1-mesa-dri libgles2",
};

const WINDOW: Need = Need {
    what: "a virtual screen for the window tests",
    present: || {
        let libraries = ["libxkbcommon-x11.so.0", "libXcursor.so.1", "libXi.so.6", "libX11-xcb.so.1"];
        ["Xvfb", "xvfb-run", "xauth", "xdotool"].into_iter().all(on_path)
            && libraries.into_iter().all(has_library)
    },
    packages: "xvfb xauth xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1",
};

const BROWSER: Need = Need { what: "Chromium", present: || chromium().is_some(), packages: "chromium" };

const POPPLER: Need = Need { what: "poppler", present: || on_path("pdftoppm"), packages: "poppler-utils" };

const NODE: Need =
    Need { what: "Node.js", present: || on_path("node") && on_path("npm"), packages: "nodejs npm" };

pub const MINGW_GCC: &str = "x86_64-w64-mingw32-gcc-posix";
pub const ARM64_GCC: &str = "aarch64-linux-gnu-gcc";

pub const MINGW: Need = Need {
    what: "a C compiler for Windows",
    present: || on_path(MINGW_GCC),
    packages: "gcc-mingw-w64-x86-64-posix",
};

const WINE: Need = Need { what: "Wine", present: || on_path("wine"), packages: "wine wine64" };

const ZIP: Need = Need { what: "zip", present: || on_path("zip"), packages: "zip" };

pub const ARM64: Need = Need {
    what: "a C compiler and an emulator for ARM64",
    present: || on_path(ARM64_GCC) && on_path("qemu-aarch64"),
    packages: "gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user",
};

pub const LLVM: Need = Need {
    what: "a C compiler for WebAssembly",
    present: || llvm().into_iter().all(on_path),
    packages: "clang-19 llvm-19",
};

/// LLVM's C compiler and archiver. Debian has its version in their names.
pub fn llvm() -> [&'static str; 2] {
    Some(["clang-19", "llvm-ar-19"])
        .filter(|tools| tools.iter().copied().all(on_path))
        .unwrap_or(["clang", "llvm-ar"])
}

pub fn prepare_for_wine() -> Result<()> {
    provide(&[WINE, ADAPTER, WINDOW])
}

pub fn prepare_for_archives() -> Result<()> {
    provide(&[ZIP])
}

/// Returns Chromium's path.
pub fn prepare_for_browser() -> Result<PathBuf> {
    provide(&[BROWSER, NODE])?;
    chromium().context("Chromium is not on the PATH; set CHROMIUM to its program")
}

fn chromium() -> Option<PathBuf> {
    std::env::var_os("CHROMIUM").map(PathBuf::from).or_else(|| find("chromium"))
}

pub fn prepare_for_drawing() -> Result<()> {
    provide(&[ADAPTER])
}

pub fn prepare_for_tests() -> Result<()> {
    provide(&[ADAPTER, OPENGL, WINDOW, POPPLER])
}

/// Installs what is missing, as root on Debian. Anywhere else it fails, with the command to run.
pub fn provide(needs: &[Need]) -> Result<()> {
    let missing: Vec<&Need> =
        needs.iter().filter(|need| cfg!(target_os = "linux") && !(need.present)()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let what = missing.iter().map(|need| need.what).collect::<Vec<_>>().join(" and ");
    let packages = missing.iter().map(|need| need.packages).collect::<Vec<_>>().join(" ");
    if !on_path("apt-get") || output("id", "-u").trim() != "0" {
        bail!(
            "this machine lacks {what}. Run this, or its equivalent for your system:\n\n    sudo apt-get install {packages}"
        );
    }
    eprintln!("installing {what}");
    let apt = |words: &str| {
        run(Command::new("apt-get")
            .args(words.split(' '))
            .env("DEBIAN_FRONTEND", "noninteractive")
            .stdout(Stdio::null()))
    };
    apt("update -qq")?;
    apt(&format!("install -qq --no-install-recommends {packages}"))
}

/// Whether Vulkan has a driver that can work here: any for a machine with a GPU, else the software one.
fn has_adapter() -> bool {
    let gpu = ["/dev/dri/renderD128", "/dev/nvidia0"].iter().any(|device| Path::new(device).exists());
    let folders = ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"];
    let mut drivers = folders.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    has_library("libvulkan.so.1")
        && drivers.any(|driver| gpu || driver.file_name().to_string_lossy().starts_with("lvp"))
}

fn has_library(name: &str) -> bool {
    output("/sbin/ldconfig", "-p").contains(name)
}

fn on_path(program: &str) -> bool {
    find(program).is_some()
}

fn find(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}

/// What a program prints; nothing if it cannot be run.
fn output(program: &str, argument: &str) -> String {
    let output = Command::new(program).arg(argument).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}
