//! Plain sprites: one job for each picture that nothing else consumed.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{bitmap, svg};
use crate::discover::File;
use crate::job::{Content, Context, Job};

/// Whether a file is of a format that makes a sprite.
pub fn is_picture(file: &File) -> bool {
    file.has_extension(bitmap::EXTENSIONS) || file.has_extension(svg::EXTENSIONS)
}

pub fn plan_sprites<'a>(content: &'a Content, consumed: &FxHashSet<&str>) -> Vec<Job<'a>> {
    let job = |file: &'a File| {
        let settings = content.config.settings(file);
        if settings.ignore || (!settings.asked_for && consumed.contains(file.path.as_str())) {
            return None;
        }
        let recipe = settings.clone();
        let mut job = Job::new(file.name(), &file.path, &recipe, move |cx: &Context<'_>| {
            if file.has_extension(svg::EXTENSIONS) {
                svg::sprites(cx, file, &settings)
            } else {
                cx.sprite(file.name(), &bitmap::decode(&file.path, &cx.read(file)?)?, &settings)
            }
        });
        (job.group_line, job.fps) = (recipe.group_line, recipe.fps);
        Some(job)
    };
    content.folder.files().par_iter().filter(|file| is_picture(file)).filter_map(job).collect()
}
