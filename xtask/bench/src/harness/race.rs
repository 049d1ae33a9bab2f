//! The one method of comparing times: the sides take turns, each as often as the others, and the median run counts.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::peers::Peer;
use super::{Bench, measure, megabytes};

/// One run of a side.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub seconds: f64,
    pub peak_mb: f64,
    pub output_mb: f64,
}

type Run<'a> = Box<dyn FnMut(&Bench) -> Result<Outcome> + 'a>;

pub struct Side<'a> {
    name: String,
    run: Run<'a>,
}

impl<'a> Side<'a> {
    /// One that times itself.
    pub fn timed(name: &str, mut seconds: impl FnMut(&Bench) -> Result<f64> + 'a) -> Self {
        Self::new(name, move |bench| Ok(Outcome { seconds: seconds(bench)?, ..Outcome::default() }))
    }

    /// A whole process, which finds [`Bench::out`] empty.
    pub fn cold(name: &str, command: Command) -> Self {
        Self::new(name, move |bench| {
            let (out, usage) = (bench.scratch(OUT)?, measure::process(&command)?);
            Ok(Outcome { seconds: usage.seconds, peak_mb: usage.peak_mb, output_mb: megabytes(&out)? })
        })
    }

    /// `deckle VERB dir`, from cold.
    pub fn deckle(bench: &Bench, verb: &str, dir: &Path) -> Self {
        let mut command = bench.binary("deckle");
        command.arg(verb).arg(dir).arg("-o").arg(bench.out().join(verb));
        Self::cold(verb, command)
    }

    /// Only reads and decodes or rasterises the files in `dir`.
    pub fn floor(bench: &Bench, dir: &Path) -> Self {
        let mut command = bench.binary("deckle-floor");
        command.arg(dir);
        Self::cold("floor", command)
    }

    pub fn peer(peer: Peer, dir: &'a Path) -> Self {
        Self::new(&format!("{peer:?}"), move |bench| peer.pack(bench, dir))
    }

    fn new(name: &str, run: impl FnMut(&Bench) -> Result<Outcome> + 'a) -> Self {
        Self { name: name.into(), run: Box::new(run) }
    }
}

const OUT: &str = "out";

impl Bench {
    /// The folder that a [cold](Side::cold) side writes to.
    pub fn out(&self) -> PathBuf {
        self.work.join("scratch").join(OUT)
    }

    /// Prints and returns the median run of each of `ours`, and of each of `theirs` if peers are to run.
    pub fn race<'a, const N: usize>(
        &self,
        what: &str,
        runs: usize,
        ours: [Side<'a>; N],
        theirs: impl IntoIterator<Item = Result<Side<'a>>>,
    ) -> Result<([Outcome; N], Vec<Outcome>)> {
        let theirs = theirs.into_iter().take(if self.peers { usize::MAX } else { 0 });
        let mut sides = ours.into_iter().map(Ok).chain(theirs).collect::<Result<Vec<_>>>()?;
        let mut outcomes = vec![Vec::new(); sides.len()];
        for _ in 0..runs {
            for (Side { name, run }, outcomes) in sides.iter_mut().zip(&mut outcomes) {
                outcomes.push(run(self).with_context(|| format!("{what}: {name}"))?);
            }
        }
        let mut medians = sides.iter().zip(outcomes).map(|(Side { name, .. }, mut outcomes)| {
            outcomes.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            let median @ Outcome { seconds, output_mb, .. } = outcomes[runs / 2];
            let size = if output_mb > 0.0 { format!(", which writes {output_mb:.1} MB") } else { "".into() };
            self.report.figure(&format!("{what}: {name}{size}"), seconds, "s");
            median
        });
        Ok((std::array::from_fn(|_| medians.next().unwrap_or_default()), medians.collect()))
    }
}
