//! Prints figures as they come, each beside its target.

use std::process::ExitCode;

#[derive(Default)]
pub struct Report {
    met: usize,
    missed: Vec<String>,
}

impl Report {
    /// A figure that has no target.
    pub fn figure(&self, what: &str, value: f64, unit: &str) {
        println!("  {what:<66} {:>14}", amount(value, unit));
    }

    pub fn at_least(&mut self, what: &str, value: f64, target: f64, unit: &str) {
        self.judge(what, amount(value, unit), format!("at least {}", amount(target, unit)), value >= target);
    }

    pub fn at_most(&mut self, what: &str, value: f64, target: f64, unit: &str) {
        self.judge(what, amount(value, unit), format!("at most {}", amount(target, unit)), value <= target);
    }

    /// Fails if any target was missed.
    pub fn finish(self) -> ExitCode {
        println!("\n{} targets met, {} missed", self.met, self.missed.len());
        self.missed.iter().for_each(|line| println!("{line}"));
        if self.missed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    fn judge(&mut self, what: &str, value: String, target: String, met: bool) {
        let line = format!("  {what:<66} {value:>14}   {} {target}", if met { "met:   " } else { "MISSED:" });
        println!("{line}");
        if met { self.met += 1 } else { self.missed.push(line) }
    }
}

/// Three significant digits, or all the whole ones.
fn amount(value: f64, unit: &str) -> String {
    let decimals =
        if value.fract() == 0.0 { 0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize };
    let space = if matches!(unit, "" | "x" | "%") { "" } else { " " };
    format!("{value:.decimals$}{space}{unit}")
}
