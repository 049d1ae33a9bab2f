//! Plain sprites: one job for each picture that nothing else consumed.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::discover::File;
use crate::formats::{self, Format, is_picture, svg};
use crate::job::{Content, Context, Job};

pub fn jobs<'a>(content: &'a Content, consumed: &FxHashSet<&str>) -> Vec<Job<'a>> {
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
                None => cx.sprite(file.name(), &*formats::picture(cx, file, settings.color)?, &settings),
            }
        });
        (job.group_line, job.fps) = (recipe.group_line, recipe.fps);
        Some(job)
    };
    content.folder.files().par_iter().filter(|file| is_picture(file)).filter_map(job).collect()
}
