//! `deckle build` and `deckle export` beside the fastest native packer.

use anyhow::Result;

use crate::harness::measure::{self, median};
use crate::harness::peers::Peer;
use crate::harness::{self, Bench};

const SETS: [&str; 4] = ["cards", "emoji", "sprites", "fluent-modern"];
const RUNS: usize = 5;

/// The three take turns, each as whole processes from the source folder to an empty one.
pub fn run(bench: &mut Bench) -> Result<()> {
    for set in SETS {
        let dir = bench.set(set)?;
        let mut rows = ["tex-packer", "build", "export"].map(|what| (what, Vec::new(), 0.0));
        for _ in 0..RUNS {
            for (what, times, megabytes) in &mut rows[usize::from(!bench.peers)..] {
                let out = bench.scratch("native")?;
                let mut command = bench.binary("deckle");
                command.arg(*what).arg(&dir).arg("-o").arg(out.join("set.deckle"));
                let (seconds, size) = match *what {
                    "tex-packer" => Peer::TexPacker.pack(bench, &dir).map(|it| (it.seconds, it.output_mb))?,
                    _ => (measure::process(&command)?.seconds, harness::megabytes(&out)?),
                };
                times.push(seconds);
                *megabytes = size;
            }
        }
        let mut peer = None;
        for (what, times, megabytes) in rows.into_iter().filter(|(_, times, _)| !times.is_empty()) {
            let seconds = median(times);
            bench.report.figure(&format!("{set}: {what}, which writes {megabytes:.1} MB"), seconds, "s");
            match peer {
                Some(peer) => {
                    bench.report.figure(&format!("{set}: {what}, as fast as tex-packer"), peer / seconds, "x")
                }
                None => peer = bench.peers.then_some(seconds),
            }
        }
    }
    Ok(())
}
