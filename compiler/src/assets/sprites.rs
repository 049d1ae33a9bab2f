//! Plain sprites: one job for each picture that nothing else consumed.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Plan;
use crate::discover::File;
use crate::formats::{self, Format, is_picture, svg};
use crate::job::{Content, Context, Job};

pub fn jobs<'a>(content: &'a Content, consumed: &FxHashSet<&str>) -> Vec<Job<'a>> {
    jobs_of(content, consumed, is_picture)
}

/// The same for JFIF files, once all other jobs are done: each gives way to any sprite of its name.
pub fn late_jobs<'a>(content: &'a Content, plan: &Plan<'_>) -> Vec<Job<'a>> {
    if !content.folder.files().iter().any(|file| Format::Jfif.has(file)) {
        return Vec::new();
    }
    let taken: FxHashSet<&str> =
        plan.runner.done().flat_map(|done| &done.product.sprites).map(|sprite| &*sprite.name).collect();
    let mut jobs =
        jobs_of(content, &plan.used(), |file| Format::Jfif.has(file) && !taken.contains(file.name()));
    jobs.iter_mut().for_each(|job| job.gives_way = true);
    jobs
}

fn jobs_of<'a>(
    content: &'a Content,
    consumed: &FxHashSet<&str>,
    is_wanted: impl Fn(&File) -> bool + Sync,
) -> Vec<Job<'a>> {
    let job = |file: &'a File| {
        let settings = content.config.settings(file);
        if settings.ignore || (!settings.asked_for && consumed.contains(file.path.as_str())) {
            return None;
        }
        let recipe = settings.clone();
        let mut job = Job::new(file.name(), &file.path, &recipe, move |cx: &Context<'_>| {
            match settings.elements.filter(|_| Format::Svg.has(file)) {
                Some(patterns) => svg::cut(cx, file, patterns, settings.color, |name, drawing| {
                    cx.sprite(&format!("{}/{name}", file.name()), drawing, &settings)
                }),
                None => {
                    let read = if settings.raw { formats::data } else { formats::picture };
                    cx.sprite(file.name(), &*read(cx, file, settings.color)?, &settings)
                }
            }
        });
        (job.group_line, job.fps) = (recipe.group_line, recipe.fps);
        Some(job)
    };
    content.folder.files().par_iter().filter(|file| is_wanted(file)).filter_map(job).collect()
}
