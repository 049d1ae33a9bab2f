//! Scribbles: each rule, each of its rooms and each stroke or erase sheet is a job.

mod pencil;
mod room;
mod schedule;
mod sheet;

use std::collections::BTreeMap;

use deckle_runtime::scribble::{Origin, Sides};
use deckle_runtime::stored;
use serde::Serialize;

use self::schedule::Rhythm;
use self::sheet::Sheet;
use super::{Plan, named_picture};
use crate::config::Reading;
use crate::discover::nfc;
use crate::faults::Fault;
use crate::job::{Content, Context, Job};

const DEFAULT_CELLS: [u16; 2] = [10, 10];

/// The grid of a rule that has a `cell_size`: fine enough to be stretched over art of any size.
const STRETCHED_CELLS: [u16; 2] = [32, 32];

pub fn plan<'a>(content: &'a Content, plan: &mut Plan<'a>) {
    let config = &content.config;
    let mut sheets = BTreeMap::new();
    for rule in &config.scribbles {
        let mut check = |wrong: bool, cause: &str, help: &str| {
            plan.faults.extend(wrong.then(|| config.fault(rule, cause).help(help)));
        };
        check(rule.name.trim().is_empty(), "this scribble's `name` is empty", "name it, as \"pencil\"");
        let two_grids = rule.cells.is_some() && rule.cell_size.is_some();
        check(two_grids, "this rule gives both `cells` and `cell_size`", "keep one of them");
        let idle_count = rule.stroke_frames.is_some() && rule.strokes.is_none();
        check(idle_count, "`stroke_frames` counts the frames of `strokes`", "name a sheet, or take it out");

        let mut sheet = |path: &Option<String>| {
            named_picture(content, rule, path.as_deref()?).map_err(|fault| plan.faults.push(fault)).ok()
        };
        let style = Style {
            cells: rule.cells.unwrap_or(if rule.cell_size.is_some() {
                STRETCHED_CELLS
            } else {
                DEFAULT_CELLS
            }),
            cell_size: rule.cell_size,
            rhythm: Rhythm { timing: rule.timing, irregularity: rule.irregularity, seed: rule.seed },
            strokes: sheet(&rule.strokes).map_or(Sheet::Strokes, Sheet::File),
            stroke_frames: rule.stroke_frames.unwrap_or(pencil::STROKE_FRAMES),
            erase: sheet(&rule.erase).map_or(Sheet::Eraser, Sheet::File),
            reading: Reading::allowing(rule.allow_unsupported),
        };
        sheets.extend([style.strokes, style.erase].map(|sheet| (sheet.name(), (sheet, style.reading))));
        room::plan(content, rule, style, plan);
        let name = nfc(&rule.name);
        let mut job =
            Job::new(name.clone(), &config.file, &style, move |cx| style.record(cx, &name, Sides::NONE, []));
        job.place = Some(rule.place());
        plan.jobs.push(job);
    }
    for (name, (sheet, reading)) in sheets {
        let origin = if let Sheet::File(_) = sheet { name } else { &config.file };
        plan.jobs
            .push(Job::new(name, origin, &("scribble sheet", reading), move |cx| sheet.record(cx, reading)));
    }
}

/// What a rule's own scribble and those of its rooms have in common.
#[derive(Clone, Copy, Serialize)]
struct Style<'a> {
    cells: [u16; 2],
    cell_size: Option<f32>,
    rhythm: Rhythm,
    strokes: Sheet<'a>,
    stroke_frames: u8,
    erase: Sheet<'a>,
    reading: Reading,
}

impl Style<'_> {
    /// Adds a scribble with a schedule for each origin, and then those of its `doors`.
    fn record(
        &self,
        cx: &Context<'_>,
        name: &str,
        doors: Sides,
        from_doors: impl IntoIterator<Item = Vec<u16>>,
    ) -> Result<(), Fault> {
        let strokes = self.strokes.frames(cx, Some(self.stroke_frames), self.reading);
        let erase = self.erase.frames(cx, None, self.reading).inspect_err(|fault| cx.fault(fault.clone()));
        let from_origins = Origin::ALL.into_iter().map(|origin| self.rhythm.spreading(origin, self.cells));
        let schedules: Vec<u8> =
            from_origins.chain(from_doors).flatten().flat_map(u16::to_le_bytes).collect();
        cx.record(&stored::Scribble {
            name,
            cells: self.cells,
            cell_size: self.cell_size,
            step_ms: self.rhythm.timing.step,
            erase_ms: self.rhythm.timing.erase,
            strokes: (self.strokes.name(), strokes?),
            erase: (self.erase.name(), erase?),
            doors,
            schedules: &schedules,
        });
        Ok(())
    }
}
