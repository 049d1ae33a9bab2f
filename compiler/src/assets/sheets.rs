//! Files that make several sprites: a sheet that a grid cuts, and the frames of an animation.

use std::collections::BTreeSet;

use deckle_runtime::format::Timing;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sequences::Listed;
use crate::config::SpriteSettings;
use crate::discover::File;
use crate::faults::{Fault, Level};
use crate::formats::reel::{Frame, Reel, Tag};
use crate::job::{Context, Done, bake};
use crate::limits;
use crate::picture::grid::Grid;
use crate::picture::{Bitmap, Picture};

/// The names at or under a file's own that something else gives.
#[derive(Default, Serialize)]
pub struct Taken {
    pub sprites: BTreeSet<String>,
    pub sequences: BTreeSet<String>,
}

/// A sequence of the frames of one file.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Run {
    name: String,
    /// By their numbers.
    frames: Vec<u32>,
    fps: f32,
    timing: Option<Timing>,
}

impl Run {
    /// With the names that its job gave its frames.
    pub fn listed(self, done: &Done<'_>, gives_way: bool) -> Listed {
        let Done { job, product, .. } = done;
        let is_made =
            |name: &String| product.sprites.binary_search_by(|sprite| sprite.name.cmp(name)).is_ok();
        let name = |number: &u32| {
            let mut names = [&*job.name, job.origin].into_iter().map(|stem| format!("{stem}/{number}"));
            names.find(is_made).unwrap_or_else(|| job.name.clone())
        };
        Listed {
            name: self.name,
            frames: self.frames.iter().map(name).collect(),
            fps: self.fps,
            timing: self.timing,
            origin: job.origin.into(),
            gives_way,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cutter<'c> {
    pub cx: &'c Context<'c>,
    pub file: &'c File,
    pub settings: &'c SpriteSettings<'c>,
    pub taken: &'c Taken,
}

impl Cutter<'_> {
    pub fn grid(&self, grid: Grid, sheet: &Bitmap) -> Result<Vec<Run>, Fault> {
        let ([width, height], [across, down]) = (sheet.size, grid.cell);
        let [columns, rows] = grid.counts(sheet.size).ok_or_else(|| {
            let cause = format!(
                "is {width} by {height} pixels, which a `grid` of {across} by {down} does not divide"
            );
            self.file.fault(cause).help(match grid.alternatives(sheet.size).join(", or ") {
                others if others.is_empty() => "make the `margin` smaller".into(),
                others => format!("it is divided by {others}"),
            })
        })?;
        let count = columns * rows;
        if count as usize > limits::FRAMES {
            let cause = format!("has more than {} cells of {across} by {down}", limits::FRAMES);
            return Err(self
                .file
                .fault(cause)
                .help("`grid` is the size of a cell in pixels, not their number"));
        }
        let runs = self.runs(count, &[], Vec::new())?;
        self.each(self.names(count, &runs), |name, number| {
            self.cx.sprite(name, &sheet.crop(grid.cell(number, columns)), self.settings)
        })?;
        Ok(runs)
    }

    pub fn reel(&self, Reel { frames, plays, mut tags }: Reel) -> Result<Vec<Run>, Fault> {
        let (count, name) = (frames.len() as u32, self.file.name());
        tags.retain(|tag| !tag.name.is_empty());
        tags.iter_mut().for_each(|tag| tag.name = format!("{name}/{}", tag.name));
        if count > 1 {
            tags.push(Tag { name: name.into(), ends: [0, count - 1], bounces: false, passes: plays });
        }
        let durations: Vec<f32> = frames.iter().map(|frame| frame.duration).collect();
        let runs = self.runs(count, &durations, tags)?;
        let first = (!self.taken.sprites.contains(name)).then(|| (name.to_owned(), 0));
        let names = match (count, &first) {
            (1, Some(_)) => Vec::new(),
            (1, None) => runs.first().map(|_| (format!("{}/0", self.file.path), 0)).into_iter().collect(),
            _ => self.names(count, &runs),
        };
        self.each(first.into_iter().chain(names).collect(), |name, number| {
            self.frame(name, &frames[number as usize])
        })?;
        Ok(runs)
    }

    /// What the rules say of pivot and edges comes before what the file says.
    fn frame(&self, name: &str, frame: &Frame) -> Result<(), Fault> {
        let (settings, own) = (self.settings, frame.bitmap.size);
        let resized = |insets: [u32; 4]| {
            let (size, _) = bake::sizes(frame.bitmap.size(), settings).ok()?;
            Some(std::array::from_fn(|side| insets[side] * size[side % 2] / own[side % 2]))
        };
        let settings = SpriteSettings {
            pivot: frame.pivot.filter(|_| !settings.has_pivot).unwrap_or(settings.pivot),
            nine_slice: settings.nine_slice.or_else(|| resized(frame.nine_slice?)),
            ..settings.clone()
        };
        self.cx.sprite(name, &frame.bitmap, &settings)
    }

    /// The name of each frame. One whose own is taken is kept, under the file's whole path, only if a run needs it.
    fn names(&self, count: u32, runs: &[Run]) -> Vec<(String, u32)> {
        let mut is_needed = vec![false; count as usize];
        runs.iter().flat_map(|run| &run.frames).for_each(|&number| is_needed[number as usize] = true);
        let named = |number: u32| match format!("{}/{number}", self.file.name()) {
            name if !self.taken.sprites.contains(&name) => Some((name, number)),
            _ => is_needed[number as usize].then(|| (format!("{}/{number}", self.file.path), number)),
        };
        (0..count).filter_map(named).collect()
    }

    /// Fails with the fault of the first frame that has one, whatever the threads.
    fn each(
        &self,
        names: Vec<(String, u32)>,
        bake: impl Fn(&str, u32) -> Result<(), Fault> + Sync,
    ) -> Result<(), Fault> {
        let results: Vec<_> =
            names.par_iter().with_min_len(16).map(|(name, number)| bake(name, *number)).collect();
        results.into_iter().collect()
    }

    /// The rule's `animations`, and then the `tags` of other names. A grid's cells have no `durations`.
    fn runs(&self, count: u32, durations: &[f32], tags: Vec<Tag>) -> Result<Vec<Run>, Fault> {
        let (file, mut wanted) = (self.file, Vec::new());
        for (key, animation) in self.settings.animations.into_iter().flatten() {
            if animation.frames.iter().any(|&frame| frame >= count) {
                let [first, last] = animation.frames;
                let cause = format!(
                    "has the frames 0 to {}, and the animation `{key}` is of {first} to {last}",
                    count - 1
                );
                return Err(file
                    .fault(cause)
                    .help("`frames` is the first and the last; a `grid` cuts a sheet into them"));
            }
            let fps = animation.fps.or(self.settings.fps.filter(|_| durations.is_empty()));
            if fps.is_none() && durations.is_empty() {
                return Err(file
                    .fault(format!("the animation `{key}` has no `fps`"))
                    .help("give it one, or its rule"));
            }
            let name = format!("{}/{}", file.name(), crate::discover::nfc(key));
            wanted.push((
                Tag { name, ends: animation.frames, bounces: false, passes: (!animation.looping).into() },
                fps,
            ));
        }
        let ruled: BTreeSet<String> = wanted.iter().map(|(tag, _)| tag.name.clone()).collect();
        wanted.extend(tags.into_iter().filter(|tag| !ruled.contains(&tag.name)).map(|tag| (tag, None)));

        let (mut runs, mut names, mut steps) = (Vec::new(), BTreeSet::new(), 0);
        for (tag, fps) in wanted.into_iter().filter(|(tag, _)| !self.taken.sequences.contains(&tag.name)) {
            if !names.insert(tag.name.clone()) {
                let message =
                    format!("several tags would be `{}`, and only the first is; rename the others", tag.name);
                self.cx.note(Level::Hint, &file.path, message);
                continue;
            }
            let (frames, looping) = tag.unrolled();
            steps += frames.len();
            if steps > limits::SEQUENCE_FRAMES {
                let cause = format!("has more than {} frames in its animations", limits::SEQUENCE_FRAMES);
                return Err(file.fault(cause).help("split it"));
            }
            let own: Vec<f32> =
                frames.iter().filter(|_| fps.is_none()).map(|&it| durations[it as usize]).collect();
            let fps = fps.unwrap_or_else(|| 1000.0 * own.len() as f32 / own.iter().sum::<f32>());
            let timing = (!own.is_empty() || !looping).then_some(Timing { durations: own, looping });
            runs.push(Run { name: tag.name, frames, fps, timing });
        }
        Ok(runs)
    }
}
