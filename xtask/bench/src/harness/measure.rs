//! Wall time and peak memory.

use std::env;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

const SERVE: &str = "--measure-process";

/// The exit status of `deckle diff` when it has found changes.
const BLOBS_DIFFER: i32 = 3;

/// What one process took.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub seconds: f64,
    pub peak_mb: f64,
}

/// Runs `command` to its end.
///
/// A process's peak memory starts from its parent's, so a fresh, small copy of this program is the
/// parent; see [`serve`].
pub fn process(command: &Command) -> Result<Usage> {
    let mut parent = Command::new(env::current_exe()?);
    parent.arg(SERVE).arg(command.get_program()).args(command.get_args());
    parent.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if let Some(dir) = command.get_current_dir() {
        parent.current_dir(dir);
    }
    let (seconds, peak_mb) = serde_json::from_str(&super::run(&mut parent)?)?;
    Ok(Usage { seconds, peak_mb })
}

/// Acts as the parent for [`process`], if this program was started for that.
pub fn serve() -> Option<Result<()>> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|first| first == SERVE).map(|_| {
        let mut command = Command::new(arguments.next().context("no command to measure")?);
        command.args(arguments).stdout(Stdio::null());
        let started = Instant::now();
        let usage = command.spawn()?.wait4()?;
        println!("[{}, {}]", started.elapsed().as_secs_f64(), usage.rusage.maxrss as f64 / 1e6);
        ensure!(matches!(usage.status.code(), Some(0 | BLOBS_DIFFER)), "it ended with {}", usage.status);
        Ok(())
    })
}

/// The anonymous memory of a running process, where the system tells.
pub fn anonymous_mb(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(kilobytes.trim_end_matches("kB").trim().parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// The seconds that `work` takes, and its result.
pub fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = std::hint::black_box(work());
    (started.elapsed().as_secs_f64(), result)
}

/// The median of `runs` results of `sample`.
pub fn median_of(runs: usize, mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    Ok(median((0..runs).map(|_| sample()).collect::<Result<_>>()?))
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
