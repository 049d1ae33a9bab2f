//! Installs Deckle as a user would, outside the checkout, and uses it: once from the packages that
//! would be published, and once from the Git repository as it is committed.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{cargo, root, run, system, target};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn check() -> Result<()> {
    system::prepare_for_drawing()?;
    let scratch = tempfile::tempdir()?;
    from_packages(&scratch.path().join("packages"))?;
    from_git(&scratch.path().join("git"))
}

fn from_packages(home: &Path) -> Result<()> {
    run(&mut cargo("package --workspace --no-verify --allow-dirty"))?;
    fs::create_dir_all(home.join(".cargo"))?;
    for name in ["deckle-runtime", "deckle", "deckle-play"] {
        run(Command::new("tar")
            .arg("xzf")
            .arg(target()?.join(format!("package/{name}-{VERSION}.crate")))
            .current_dir(home))?;
    }
    // Until the runtime is published, the unpacked one stands in for it.
    let patch = format!("[patch.crates-io]\ndeckle-runtime.path = 'deckle-runtime-{VERSION}'\n");
    fs::write(home.join(".cargo/config.toml"), patch)?;
    for name in ["deckle", "deckle-play"] {
        run(outside(home, "install --debug --root . --path")?.arg(format!("{name}-{VERSION}")))?;
    }
    use_it(home, &format!("version = '{VERSION}'"), &home.join(format!("deckle-runtime-{VERSION}")))
}

fn from_git(home: &Path) -> Result<()> {
    fs::create_dir_all(home)?;
    let url = format!("file://{}", root().canonicalize()?.display());
    run(outside(home, "install --debug --locked --root . deckle deckle-play --git")?.arg(&url))?;
    use_it(home, &format!("git = {url:?}"), &root().join("runtime"))
}

/// Starts a project, builds its art, shows it, and builds the runtime's example in a new crate whose
/// dependency on the runtime has this `source`.
fn use_it(home: &Path, source: &str, runtime: &Path) -> Result<()> {
    let (bin, game) = (home.join("bin"), home.join("game"));
    run(Command::new(bin.join("deckle")).args(["init", "--xtask"]).arg(&game))?;
    let path = std::env::var_os("PATH").context("there is no PATH")?;
    let path = std::env::join_paths([bin.clone()].into_iter().chain(std::env::split_paths(&path)))?;
    run(Command::new(env!("CARGO"))
        .args(["xtask", "build-content", "--strict"])
        .env("PATH", path)
        .env_remove("CARGO_TARGET_DIR")
        .current_dir(&game))?;
    run(Command::new(bin.join("deckle-play"))
        .args(["target/content.deckle", "--shot", "shot.png"])
        .current_dir(&game))?;
    ensure!(fs::metadata(game.join("shot.png"))?.len() > 10_000, "the player's picture is empty");

    fs::copy(runtime.join("examples/first_sprite.rs"), game.join("src/main.rs"))?;
    let dependencies = format!(
        "deckle-runtime = {{ {source}, features = ['render'] }}\nanyhow = '1'\npollster = '0.4'\nwgpu = '30'\nwinit = '0.30'"
    );
    let manifest = format!("[package]\nname = 'game'\nedition = '2024'\n\n[dependencies]\n{dependencies}\n");
    fs::write(game.join("Cargo.toml"), manifest)?;
    run(&mut outside(&game, "build")?)
}

/// Cargo in a folder outside the checkout. Only the compiled dependencies are shared between runs.
fn outside(dir: &Path, words: &str) -> Result<Command> {
    let mut command = cargo(words);
    command
        .current_dir(dir)
        .env("CARGO_TARGET_DIR", target()?.join("install"))
        .env("CARGO_PROFILE_DEV_DEBUG", "false");
    Ok(command)
}
