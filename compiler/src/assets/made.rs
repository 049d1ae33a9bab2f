//! Puts what all the jobs made in the order of its names, and finds names that collide.

use deckle_runtime::Id;

use super::sequences::Sequences;
use crate::faults::Fault;
use crate::job::{Done, Job};
use crate::store::{BakedSprite, Encoded};

/// A sprite, and the job that made it.
pub type Made<'a> = (&'a BakedSprite, &'a Job<'a>);

pub struct Assets<'a> {
    /// Sorted by name.
    pub sprites: Vec<Made<'a>>,
    /// Sorted by section, then by name.
    pub records: Vec<(&'a Encoded, &'a Job<'a>)>,
    pub sequences: &'a Sequences,
}

impl<'a> Assets<'a> {
    pub fn new(done: &[&'a Done<'a>], sequences: &'a Sequences, faults: &mut Vec<Fault>) -> Self {
        let (mut sprites, mut records) = (Vec::new(), Vec::new());
        for done in done {
            sprites.extend(done.product.sprites.iter().map(|sprite| (sprite, &done.job)));
            records.extend(done.product.records.iter().map(|record| (record, &done.job)));
        }
        sprites.sort_by_key(|(sprite, _)| &sprite.name);
        records.sort_by_key(|(record, _)| (record.tag, &record.name));

        let names = sprites.iter().map(|(sprite, job)| (&sprite.name, job));
        for (name, job) in
            names.filter(|(name, _)| name.starts_with('/') || name.split('/').any(|part| part == ".."))
        {
            faults.push(
                job.fault(format!("makes `{name}`, but a name is a path within the folder"))
                    .help("leave out the `..` or the first `/`"),
            );
        }
        // Where parts collide, so do the assets that they serve.
        let is_glyph_or_blank =
            |pair: &[Made<'_>]| pair.iter().all(|made| deckle_runtime::is_part(&made.0.name));
        for pair in
            sprites.windows(2).filter(|pair| pair[0].0.name == pair[1].0.name && !is_glyph_or_blank(pair))
        {
            faults.push(collision(&pair[0].0.name, pair[0].1, pair[1].1));
        }
        for pair in records
            .windows(2)
            .filter(|pair| (pair[0].0.tag, &pair[0].0.name) == (pair[1].0.tag, &pair[1].0.name))
        {
            faults.push(collision(&pair[0].0.name, pair[0].1, pair[1].1));
        }
        let assets = Self { sprites, records, sequences };
        super::sequences::check(&assets, faults);
        super::maps::check(&assets, faults);
        assets
    }

    /// The id of the sprite `name`; if there is none, that of the next.
    pub fn sprite_id(&self, name: &str) -> Id {
        self.sprites.partition_point(|(sprite, _)| *sprite.name < *name) as Id
    }
}

fn collision(name: &str, first: &Job<'_>, second: &Job<'_>) -> Fault {
    let place = first.place.as_ref().map(|place| format!(", {place}")).unwrap_or_default();
    second
        .fault(format!("makes `{name}`, and so does {}{place}", first.origin))
        .help("rename one, or leave a file out with a rule that says `ignore = true`")
}
