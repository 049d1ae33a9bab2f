//! Plain sprites: one job for each picture that nothing else consumed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::Filter;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::sequences::Numbering;
use super::sheets::{Cutter, Run, Taken};
use super::{Plan, sequences};
use crate::config::SpriteSettings;
use crate::discover::File;
use crate::faults::{Fault, Level, Note};
use crate::formats::reel::Frame;
use crate::formats::template::Template;
use crate::formats::{self, Format, is_picture, svg};
use crate::job::{Content, Context, Job, OnFault};
use crate::picture::grid::Grid;
use crate::picture::{Bitmap, pixel_art};

/// The memo of a job.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Found {
    /// Whether the file may have further frames, which are left to a later job.
    is_animated: bool,
    /// Whether it looks like pixel art, and is sampled smoothly all the same.
    is_blurred: bool,
    runs: Vec<Run>,
}

/// What the rounds so far have found.
#[derive(Default)]
struct Tally<'a> {
    animated: Vec<&'a File>,
    files: usize,
    blurred: usize,
}

/// Runs the jobs of pictures, and then those of the files that get only the names which are left.
pub fn run<'a>(content: &'a Content, plan: &mut Plan<'a>) -> Result<(), Fault> {
    let (used, mut tally) = (plan.used(), Tally::default());
    let wanted = |file: &'a File, is_used: bool| {
        Some(content.config.settings(file))
            .filter(|settings| !settings.ignore && (settings.asked_for || !is_used))
    };
    let job = |file: &'a File| {
        let is_used = used.contains(file.path.as_str());
        let settings = wanted(file, is_used)?;
        // A rule for all files matches templates too, which may be no picture until they are filled in.
        let is_template = is_used && Format::Svg.has(file) && Template::is_one(file);
        Some(picture_job(file, settings, if is_template { OnFault::Pass } else { OnFault::Fail }))
    };
    let pictures = content.folder.files().iter().filter(|file| is_picture(file));
    let (late, early): (Vec<_>, Vec<_>) = pictures.partition(|file| formats::gives_way(file));
    round(content, early.into_par_iter().filter_map(job).collect(), plan, &mut tally)?;

    let used = if late.is_empty() { Default::default() } else { plan.used() };
    let late = late.into_iter().map(|file| (file, used.contains(file.path.as_str())));
    // Files that could give the same name are in different rounds.
    let (mut rounds, mut namesakes) = (BTreeMap::<_, Vec<_>>::new(), FxHashMap::<_, usize>::default());
    for (file, is_used) in late.chain(tally.animated.iter().map(|&file| (file, false))) {
        let Some(settings) = wanted(file, is_used) else { continue };
        let (precedence, depth) = (formats::precedence(file), file.path.matches('/').count());
        let turn = namesakes.entry((precedence, file.name())).or_default();
        *turn += 1;
        rounds.entry((precedence, Reverse(depth), *turn)).or_default().push((file, settings));
    }
    let mut names = Names::default();
    for files in rounds.into_values() {
        names.catch_up(plan);
        let jobs =
            files.into_par_iter().map(|(file, settings)| reel_job(file, settings, names.under(file.name())));
        round(content, jobs.collect(), plan, &mut tally)?;
    }

    if content.config.atlas.filter.is_none() && tally.blurred * 2 > tally.files {
        let message =
            "most pictures look like pixel art; `filter = \"nearest\"` under `[atlas]` keeps them crisp";
        plan.notes.push(Note {
            level: Level::Hint,
            message: message.into(),
            file: content.config.file.clone(),
        });
    }
    Ok(())
}

fn round<'a>(
    content: &'a Content,
    jobs: Vec<(Job<'a>, Numbering)>,
    plan: &mut Plan<'a>,
    tally: &mut Tally<'a>,
) -> Result<(), Fault> {
    let before = plan.runner.done().count();
    tally.files += jobs.len();
    jobs.iter().for_each(|(job, numbering)| plan.sequences.number(job, *numbering));
    plan.runner.run(jobs.into_iter().map(|(job, _)| job).collect())?;
    for done in plan.runner.done().skip(before).filter(|done| !done.product.memo.is_empty()) {
        let found: Found = done.memo();
        tally.animated.extend(found.is_animated.then(|| content.folder.get(done.job.origin)).flatten());
        tally.blurred += usize::from(found.is_blurred);
        let gives_way = plan.sequences.numbering(&done.job).gives_way;
        plan.sequences.listed.extend(found.runs.into_iter().map(|run| run.listed(done, gives_way)));
    }
    Ok(())
}

/// The names that are given so far.
#[derive(Default)]
struct Names {
    taken: Taken,
    /// How many jobs, and how many of the plan's sequences, they are from.
    jobs: usize,
    sequences: usize,
}

impl Names {
    fn catch_up(&mut self, plan: &Plan<'_>) {
        let (mut made, is_first) = (Vec::new(), self.jobs == 0);
        for done in plan.runner.done().skip(self.jobs) {
            made.extend(done.product.sprites.iter().map(|sprite| (sprite, &done.job)));
            self.jobs += 1;
        }
        self.taken.sprites.extend(made.iter().map(|(sprite, _)| sprite.name.clone()));
        if is_first {
            self.taken
                .sequences
                .extend(sequences::numbered_ones(&made, &plan.sequences).iter().map(|it| it.name.to_owned()));
        }
        self.taken
            .sequences
            .extend(plan.sequences.listed[self.sequences..].iter().map(|listed| listed.name.clone()));
        self.sequences = plan.sequences.listed.len();
    }

    fn under(&self, name: &str) -> Taken {
        let [sprites, sequences] =
            [&self.taken.sprites, &self.taken.sequences].map(|names: &BTreeSet<String>| {
                // `0` is the character after `/`.
                names.range(format!("{name}/")..format!("{name}0")).chain(names.get(name)).cloned().collect()
            });
        Taken { sprites, sequences }
    }
}

fn picture_job<'a>(file: &'a File, settings: SpriteSettings<'a>, on_fault: OnFault) -> (Job<'a>, Numbering) {
    job(file, settings, Taken::default(), on_fault, |cutter @ Cutter { cx, file, settings, .. }| {
        if Format::Svg.has(file) {
            match settings.elements {
                Some(patterns) => svg::cut(cx, file, patterns, settings.reading(), |name, drawing| {
                    cx.sprite(&format!("{}/{name}", file.name()), drawing, settings)
                }),
                None => cx.sprite(file.name(), &*formats::picture(cx, file, settings.reading())?, settings),
            }?;
            return Ok(Found::default());
        }
        let (bitmap, is_animated) = formats::still(cx, file, !settings.raw)?;
        let mut found = Found { is_blurred: is_blurred(&bitmap, settings), ..Found::default() };
        match Grid::of(settings) {
            Some(grid) => found.runs = cutter.grid(grid, &bitmap)?,
            None if settings.animations.is_some() && !is_animated => {
                return Err(file.fault("has `animations`, but only one frame").help("give it a `grid`"));
            }
            None => {
                cx.sprite(file.name(), &bitmap, settings)?;
                found.is_animated = is_animated;
            }
        }
        Ok(found)
    })
}

/// Such a file may lie in a folder for no reason of Deckle's, so only a rule that cuts it makes its faults fatal.
fn reel_job<'a>(file: &'a File, settings: SpriteSettings<'a>, taken: Taken) -> (Job<'a>, Numbering) {
    let has_grid = settings.cell.is_some();
    let on_fault = if has_grid || settings.animations.is_some() { OnFault::Fail } else { OnFault::Warn };
    let (job, numbering) =
        job(file, settings, taken, on_fault, |cutter @ Cutter { cx, file, settings, .. }| {
            let reel = formats::reel(cx, file, !settings.raw)?;
            let Some(Frame { bitmap, .. }) = reel.frames.first() else { return Ok(Found::default()) };
            let is_blurred = is_blurred(bitmap, settings);
            let runs = match Grid::of(settings) {
                Some(grid) => cutter.grid(grid, bitmap)?,
                None => cutter.reel(reel)?,
            };
            Ok(Found { is_animated: false, is_blurred, runs })
        });
    (job, Numbering { gives_way: true, is_listed: !has_grid, ..numbering })
}

fn job<'a>(
    file: &'a File,
    settings: SpriteSettings<'a>,
    taken: Taken,
    on_fault: OnFault,
    work: fn(Cutter<'_>) -> Result<Found, Fault>,
) -> (Job<'a>, Numbering) {
    let (group_line, fps) = (settings.group_line, settings.fps);
    let recipe =
        crate::discover::hash::of_value(&(&settings, settings.animations.and(fps), &taken, on_fault));
    let mut job = Job::new(file.name(), &file.path, &recipe, move |cx: &Context<'_>| {
        let found = work(Cutter { cx, file, settings: &settings, taken: &taken })?;
        if found != Found::default() {
            cx.memo(&found);
        }
        Ok(())
    });
    (job.group_line, job.on_fault) = (group_line, on_fault);
    (job, Numbering { fps, ..Numbering::default() })
}

fn is_blurred(bitmap: &Bitmap, settings: &SpriteSettings<'_>) -> bool {
    settings.filter == Filter::Linear && !settings.raw && pixel_art::is_likely(bitmap)
}
