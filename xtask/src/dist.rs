//! Archives of the two programs, for people who have no Rust.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::cross::WINDOWS;
use crate::{binary, cargo, root, run, system, target};

const PROGRAMS: [&str; 2] = ["deckle", "deckle-play"];
const BUILD: &str = "build --release --workspace --bin deckle --bin deckle-play";
const TEXTS: [&str; 5] = ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "docs"];

pub fn dist() -> Result<()> {
    system::prepare_for_archives()?;
    WINDOWS.add()?;
    let programs =
        format!("--package deckle --package deckle-play --target host-tuple --target {}", WINDOWS.triple);
    let (dist, notices) = (target()?.join("dist"), notices(&programs)?);
    _ = fs::remove_dir_all(&dist);
    let archive = |system: &str, programs: &[_], packer: &[&str], extension: &str| {
        let name = format!("deckle-{}-{system}", env!("CARGO_PKG_VERSION"));
        let (folder, file) = (dist.join(&name), format!("{name}.{extension}"));
        fs::create_dir_all(&folder)?;
        run(Command::new("cp").arg("-R").args(programs).args(TEXTS).arg(&folder).current_dir(root()))?;
        fs::write(folder.join("THIRD-PARTY.txt"), &notices)?;
        run(Command::new(packer[0]).args([packer[1], &file, &name]).current_dir(&dist))?;
        println!("wrote {}", dist.join(file).display());
        anyhow::Ok(fs::remove_dir_all(folder)?)
    };

    run(cargo(BUILD).arg("--locked"))?;
    let [deckle, player] = PROGRAMS.map(|name| binary("release", name));
    archive(&format!("linux-{}", std::env::consts::ARCH), &[deckle?, player?], &["tar", "czf"], "tar.gz")?;
    run(&mut WINDOWS.cargo(BUILD))?;
    let [deckle, player] = PROGRAMS.map(|name| WINDOWS.binary("release", name));
    archive("windows-x86_64", &[deckle?, player?], &["zip", "-qr"], "zip")
}

/// The licences of the libraries in the `programs` that these flags of Cargo choose: each text once, under the
/// crates that have it.
pub fn notices(programs: &str) -> Result<String> {
    let tree = format!("tree {programs} --edges normal,no-proc-macro --prefix none");
    let used = String::from_utf8(cargo(&tree).output()?.stdout)?;
    let metadata: serde_json::Value =
        serde_json::from_slice(&cargo("metadata --format-version 1").output()?.stdout)?;
    let mut texts = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("Cargo lists no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if field("source").is_empty() || !used.lines().any(|line| line.trim_end_matches(" (*)") == name) {
            continue;
        }
        let mut found = licence_texts(&Path::new(field("manifest_path")).with_file_name(""))?;
        if found.is_empty() {
            found.push(format!("Licence: {}", field("license")));
        }
        found.into_iter().for_each(|text| texts.entry(text).or_default().push(name.clone()));
    }
    anyhow::ensure!(!texts.is_empty(), "Cargo lists no libraries");
    Ok(texts.iter().map(|(text, names)| format!("==== {}\n\n{text}\n\n", names.join(", "))).collect())
}

/// Those of fonts and of C code lie in folders of their own.
fn licence_texts(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        if path.is_dir() {
            texts.extend(licence_texts(&path)?);
        } else if ["LICEN", "COPYRIGHT", "NOTICE", "OFL", "UFL"].iter().any(|start| name.starts_with(start))
            && !name.ends_with(".RS")
        {
            texts.push(String::from_utf8_lossy(&fs::read(path)?).trim().into());
        }
    }
    Ok(texts)
}
