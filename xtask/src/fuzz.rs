//! Runs the targets of `tests/fuzz` under cargo-fuzz.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{cargo, root, run, target};

/// Each with the most bytes in an input. The smaller those are, the more get run.
const TARGETS: [(&str, u32); 9] = [
    ("blob", 16384),
    ("ranges", 400),
    ("rigs", 16384),
    ("materials", 16384),
    ("cards", 16384),
    ("settings", 16384),
    ("css", 1000),
    ("conditions", 160),
    ("grids", 300),
];

/// Each input gets five seconds and 2 GiB, and a finding does not end the run.
const FLAGS: &str = "-fork=1 -ignore_crashes=1 -ignore_timeouts=1 -ignore_ooms=1 -timeout=5 -rss_limit_mb=2048 \
    -entropic=0 -len_control=0 -dict=dictionary -artifact_prefix=findings/";

#[derive(clap::Args)]
pub struct Arguments {
    /// What to fuzz [default: each in turn]
    #[arg(value_parser = TARGETS.map(|(name, _)| name))]
    target: Option<String>,
    /// How long each target runs
    #[arg(long, default_value_t = 600, value_name = "N")]
    seconds: u32,
}

pub fn fuzz(arguments: &Arguments) -> Result<()> {
    let home = target()?.join("fuzz");
    let tool = home.join("bin").join(format!("cargo-fuzz{}", std::env::consts::EXE_SUFFIX));
    if !tool.exists() {
        run(cargo("install cargo-fuzz --locked --debug --root").arg(&home))?;
    }
    let host = String::from_utf8(Command::new("rustc").args(["--print", "host-tuple"]).output()?.stdout)?;
    // Stable Rust has no sanitizers. Overflow checks and debug assertions are on.
    run(Command::new(tool)
        .args("build --fuzz-dir tests/fuzz --sanitizer none --codegen-units 16 --target".split(' '))
        .args([host.trim(), "--target-dir"])
        .arg(&home)
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")
        .current_dir(root()))?;
    let program = home.join(host.trim()).join("release/deckle-fuzz");

    let mut found = 0;
    let is_wanted = |(name, _): &(&str, u32)| arguments.target.as_ref().is_none_or(|wanted| wanted == name);
    for (name, max_len) in TARGETS.into_iter().filter(is_wanted) {
        // A fuzzer that crashes cannot remove its own temporary files.
        let (folder, scratch) = (home.join(name), tempfile::tempdir()?);
        let findings = folder.join("findings");
        fs::create_dir_all(&findings)?;
        let fuzzer = || {
            let mut command = Command::new(&program);
            command.env("DECKLE_FUZZ_TARGET", name).env("TMPDIR", scratch.path()).current_dir(&folder);
            command
        };
        run(fuzzer().env("DECKLE_FUZZ_SEEDS", ".").arg("-runs=0"))?;
        let flags = format!("{FLAGS} -max_len={max_len} -max_total_time={} corpus", arguments.seconds);
        let tally = scratch.path().join("tally");
        fs::write(&tally, [])?;
        let status = fuzzer().env("DECKLE_FUZZ_TALLY", &tally).args(flags.split(' ')).status()?;
        let count = fs::read_dir(&findings)?.count();
        ensure!(status.success() || count > 0, "the fuzzer ended with {status}");
        let tally = fs::read(tally)?;
        let share = 100 * tally.iter().filter(|&&is_taken| is_taken == 1).count() / tally.len().max(1);
        println!(
            "{name}: {} inputs, {share}% past the parsers; {count} in {}",
            tally.len(),
            findings.display()
        );
        found += count;
    }
    ensure!(found == 0, "to run a finding: DECKLE_FUZZ_TARGET=TARGET cargo run -p deckle-fuzz FILE");
    Ok(())
}
