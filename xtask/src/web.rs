//! The player as a static site, and its checks in Chromium.

use std::ffi::OsString;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::cross::WEB;
use crate::serve::Server;
use crate::{binary, cargo, dist, engines, root, run, system, target};

const EXAMPLE: &str = "runtime/examples/web_game";

#[derive(clap::Args)]
pub struct Arguments {
    /// The blob to play [default: the sample game, built lossy]
    blob: Option<PathBuf>,
    /// Then serve the site, until interrupted
    #[arg(long)]
    serve: bool,
    /// Where to serve it
    #[arg(long, default_value = "127.0.0.1:8080", requires = "serve")]
    address: SocketAddr,
}

pub fn web(Arguments { blob, serve, address }: &Arguments) -> Result<()> {
    let server = serve.then(|| Server::bind(*address)).transpose()?;
    let site = site(blob.as_deref())?;
    println!("wrote {}", site.display());
    if let Some(server) = server {
        println!("serving it at {}", server.url());
        server.serve(&site);
    }
    Ok(())
}

/// Lints all that is only for browsers, and drives the site and the example in Chromium.
pub fn check() -> Result<()> {
    system::prepare_for_drawing()?;
    let (site, example) = (site(None)?, example()?);
    let lint = "clippy --profile browser --package deckle-play --package deckle-runtime --all-features --bins --example web_game";
    run(for_browser(lint).args(["--", "-D", "warnings"]))?;
    run(&mut cargo("build --workspace --bin deckle-play"))?;
    let server = Server::bind(([127, 0, 0, 1], 0).into())?;
    let words = [server.url().into(), site.clone(), example, binary("debug", "deckle-play")?];
    std::thread::spawn(move || server.serve(&site));
    run(engines::script("web.mjs")?.args(words))
}

/// Prints the figures of the sample game's site, of the example, and of `blobs`, as JSON.
pub fn measure(blobs: &[PathBuf]) -> Result<()> {
    run(engines::script("web-figures.mjs")?.args([site(None)?, example()?]).args(blobs))
}

/// Writes the site, and returns its folder.
fn site(blob: Option<&Path>) -> Result<PathBuf> {
    let site = target()?.join("web");
    let blob = match blob {
        Some(blob) => {
            let blob = std::path::absolute(blob)?;
            ensure!(!blob.starts_with(&site), "{} is emptied, so move the blob out of it", site.display());
            run(deckle("verify").arg(&blob))?;
            blob
        }
        None => lossy_sample()?,
    };
    WEB.add()?;
    run(&mut for_browser("build --package deckle-play --profile browser"))?;
    _ = fs::remove_dir_all(&site);
    bind(&WEB.binary("browser", "deckle-play")?, &site, "player")?;

    let name = blob.file_name().and_then(|name| name.to_str()).context("the blob's name is not Unicode")?;
    let title = blob.file_stem().unwrap_or_default().to_string_lossy();
    let title = if blob == sample_path()? { "Deckle" } else { &title };
    let player = root().join("runtime/player");
    fs::copy(&blob, site.join(name))?;
    fs::copy(player.join("web/page.js"), site.join("page.js"))?;
    fs::copy(player.join("fonts/DeckleHand-Regular.ttf"), site.join("hand.ttf"))?;
    fs::write(
        site.join("THIRD-PARTY.txt"),
        dist::notices(&format!("--package deckle-play --target {}", WEB.triple))?,
    )?;
    // GitHub Pages would leave out a blob whose name starts with an underscore.
    fs::write(site.join(".nojekyll"), "")?;

    let [wasm, script] = ["player_bg.wasm", "page.js"].map(|file| fs::read(site.join(file)));
    let (wasm, script) = (wasm?, script?);
    let mut gzip = GzEncoder::new(fs::File::create(site.join("player_bg.gzip"))?, Compression::best());
    gzip.write_all(&wasm)?;
    gzip.finish()?;
    // In the address of each script, so that a browser's cache never pairs those of two builds.
    let build = BuildHasherDefault::<DefaultHasher>::default().hash_one((&wasm, script));
    let (build, bytes) = (format!("{build:016x}"), wasm.len().to_string());
    let mut page = fs::read_to_string(player.join("web/index.html"))?;
    for (key, value) in [("title", title), ("blob", name), ("build", &build), ("bytes", &bytes)] {
        let escape = |c: char| if "&<>\"{".contains(c) { format!("&#{};", c as u8) } else { c.into() };
        page = page.replace(&format!("{{{{{key}}}}}"), &value.chars().map(escape).collect::<String>());
    }
    fs::write(site.join("index.html"), page)?;
    Ok(site)
}

fn sample_path() -> Result<PathBuf> {
    Ok(target()?.join("lossy/sample.deckle"))
}

fn lossy_sample() -> Result<PathBuf> {
    let blob = sample_path()?;
    let (config, settings) =
        (blob.with_extension("toml"), fs::read_to_string(root().join("content/deckle.toml"))?);
    fs::create_dir_all(blob.with_file_name(""))?;
    fs::write(&config, format!("atlas.compression = 'lossy'\n{settings}"))?;
    run(deckle("build content --config").arg(config).arg("--output").arg(&blob))?;
    Ok(blob)
}

/// Writes the example's site, and returns its folder. As an example of the player's, it needs no libraries of its own.
fn example() -> Result<PathBuf> {
    run(&mut for_browser("build --package deckle-play --profile browser --example web_game"))?;
    let site = target()?.join("web-example");
    bind(&WEB.binary("browser", "examples/web_game")?, &site, "web_game")?;
    fs::copy(root().join(EXAMPLE).join("index.html"), site.join("index.html"))?;
    fs::copy(sample_path()?, site.join("art.deckle"))?;
    Ok(site)
}

/// Writes `NAME.js` and `NAME_bg.wasm`.
fn bind(wasm: &Path, site: &Path, name: &str) -> Result<()> {
    run(cargo("run --quiet --package xtask --bin bindings --all-features --").args([wasm, site]).arg(name))
}

fn deckle(words: &str) -> Command {
    cargo(&format!("run --release --package deckle -- {words}"))
}

/// Cargo, with a C compiler that can build zstd for a browser, unless the user has named one.
fn for_browser(words: &str) -> Command {
    let (verb, rest) = words.split_once(' ').unwrap_or_default();
    let mut command = WEB.command(env!("CARGO"));
    command.args([verb, "--target", WEB.triple]).args(rest.split(' '));
    for (tool, program) in ["CC", "AR"].into_iter().zip(system::llvm()) {
        let named = std::env::var_os(format!("{tool}_wasm32_unknown_unknown"));
        command.env(format!("{tool}_{}", WEB.triple), named.unwrap_or(OsString::from(program)));
    }
    command
}
