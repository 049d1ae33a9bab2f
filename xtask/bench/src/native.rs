//! `deckle build` and `deckle export` beside the fastest native packer.

use anyhow::Result;

use crate::harness::peers::Peer;
use crate::harness::{Bench, Side, sets};

const RUNS: usize = 5;

/// Each set, how many times as fast as the peer a build and an export must be, and the megabytes that AssetPack
/// writes. Those do not vary from run to run, and `build --slow-peers` measures them.
const TARGETS: [(&str, [f64; 2], Option<f64>); 4] = [
    ("cards", [8.0, 4.0], Some(21.5)),
    ("emoji", [5.5, 3.0], Some(18.4)),
    ("sprites", [4.5, 2.0], Some(9.3)),
    ("fluent-modern", [1.5, 1.5], None),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    for (set, targets, assetpack_mb) in TARGETS {
        let (dir, verbs) = (bench.set(set)?, ["build", "export"]);
        let ours = verbs.map(|verb| Side::deckle(bench, verb, &dir));
        let (ours @ [_, export], theirs) =
            bench.race(set, RUNS, ours, [Ok(Side::peer(Peer::TexPacker, &dir))])?;
        let report = &mut bench.report;
        if let [peer] = theirs[..] {
            for ((verb, ours), target) in verbs.iter().zip(ours).zip(targets) {
                let what = format!("{set}: {verb}, as fast as tex-packer");
                report.at_least(&what, peer.seconds / ours.seconds, target, "x");
            }
            report.at_most(
                &format!("{set}: export's size, against tex-packer's"),
                export.output_mb,
                peer.output_mb,
                "MB",
            );
        }
        if let Some(theirs) = assetpack_mb {
            report.at_most(
                &format!("{set}: export's size, against AssetPack's"),
                export.output_mb,
                theirs,
                "MB",
            );
        }
    }
    Ok(())
}

/// The same on art that no target was set on, where both must be no slower than the peer.
pub fn others(bench: &mut Bench) -> Result<()> {
    for set in sets::OTHERS {
        let (dir, verbs) = (bench.set(set)?, ["build", "export"]);
        let ours = verbs.map(|verb| Side::deckle(bench, verb, &dir));
        let peers = [Peer::TexPacker, Peer::AssetPack, Peer::FreeTexPacker];
        let peers = peers.into_iter().take(if bench.slow_peers { peers.len() } else { 1 });
        let (ours, theirs) = bench.race(set, 3, ours, peers.map(|peer| Ok(Side::peer(peer, &dir))))?;
        let Some((native, node)) = theirs.split_first() else { continue };
        for (verb, ours) in verbs.iter().zip(ours) {
            let what = format!("{set}: {verb}, as fast as tex-packer");
            bench.report.at_least(&what, native.seconds / ours.seconds, 1.0, "x");
        }
        if let Some(fastest) = node.iter().map(|peer| peer.seconds).reduce(f64::min) {
            let what = format!("{set}: build, faster than the Node.js peers");
            bench.report.at_least(&what, fastest / ours[0].seconds, 2.0, "x");
        }
    }
    Ok(())
}
