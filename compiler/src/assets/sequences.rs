//! Sequences: those that a file or a rule lists, and the sprites whose names differ only in a number at the end.

use deckle_runtime::Id;
use deckle_runtime::format::Timing;
use deckle_runtime::format::wire::Sequence;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assets, Made};
use crate::discover::hash::Hash;
use crate::faults::Fault;
use crate::job::Job;

/// What may stand between a name and its number.
const SEPARATORS: [char; 6] = ['_', '-', '.', ' ', '/', '('];

/// What planning knows of sequences.
#[derive(Default)]
pub struct Sequences {
    /// Those that files and rules list; numbered names make the others.
    pub listed: Vec<Listed>,
    /// By the recipes of their jobs.
    numberings: FxHashMap<Hash, Numbering>,
}

/// How the sprites of one job take part in the sequences that numbered names make.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Numbering {
    pub fps: Option<f32>,
    /// Whether they stay out of the sequences that other sprites make without them.
    pub gives_way: bool,
    /// Whether the job lists the sequences of its frames itself, so that their numbers make none.
    pub is_listed: bool,
}

impl Sequences {
    pub fn number(&mut self, job: &Job<'_>, numbering: Numbering) {
        self.numberings.extend((numbering != Numbering::default()).then_some((job.recipe(), numbering)));
    }

    pub fn numbering(&self, job: &Job<'_>) -> Numbering {
        self.numberings.get(&job.recipe()).copied().unwrap_or_default()
    }
}

/// A sequence that a file or a rule lists.
pub struct Listed {
    pub name: String,
    pub frames: Vec<String>,
    pub fps: f32,
    pub timing: Option<Timing>,
    /// The file that has its frames.
    pub origin: String,
    /// Whether its job has seen to it that the name is free.
    pub gives_way: bool,
}

/// What comes before the number at the end of a name, and the number.
fn numbered(name: &str) -> Option<(&str, &str)> {
    let name = name.strip_suffix(')').unwrap_or(name);
    let prefix = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some(name.split_at(prefix.len())).filter(|(_, digits)| !digits.is_empty())
}

/// Reports each frame whose `fps` is not that of the first in its sequence to have one, and each of a
/// rule's animations whose name something else gives.
pub fn check(assets: &Assets<'_>, faults: &mut Vec<Fault>) {
    let Assets { sprites, sequences, .. } = assets;
    let mut origins = FxHashMap::default();
    for Listed { name, origin, .. } in sequences.listed.iter().filter(|listed| !listed.gives_way) {
        let alike = sprites[assets.sprite_id(name) as usize..].iter();
        let frame = alike.take_while(|(sprite, _)| sprite.name.starts_with(name)).find(|(sprite, job)| {
            !sequences.numbering(job).gives_way
                && numbered(&sprite.name).is_some_and(|it| it.0.trim_end_matches(SEPARATORS) == name)
        });
        if let Some(other) = origins.insert(name, origin.as_str()).or(frame.map(|(_, job)| job.origin)) {
            faults.push(
                Fault::new(origin, format!("makes the sequence `{name}`, and so does {other}"))
                    .help("rename one"),
            );
        }
    }
    let mut firsts = FxHashMap::default();
    for (sprite, job) in sprites {
        let Numbering { fps: Some(fps), gives_way: false, .. } = sequences.numbering(job) else { continue };
        let Some((prefix, _)) = numbered(&sprite.name) else { continue };
        let (first, own) = *firsts.entry(prefix).or_insert((&sprite.name, fps));
        if own != fps {
            let fault =
                job.fault(format!("has an `fps` of {fps}, but `{first}` in the same sequence has {own}"));
            faults.push(fault.help("a sequence has one rate; to hold a frame, repeat it"));
        }
    }
}

/// Sorted by name.
pub fn all<'a>(assets: &Assets<'a>) -> Vec<Sequence<'a>> {
    let sequence = |Listed { name, frames, fps, timing, .. }: &'a Listed| Sequence {
        name,
        fps: Some(*fps),
        frames: frames.iter().map(|name| assets.sprite_id(name)).collect(),
        timing: timing.clone(),
    };
    let mut all: Vec<_> = assets.sequences.listed.iter().map(sequence).collect();
    all.extend(numbered_ones(&assets.sprites, assets.sequences));
    all.sort_by_key(|sequence| sequence.name);
    all.dedup_by_key(|sequence| sequence.name);
    all
}

/// The sequences that the names of `sprites` make, in no order.
pub fn numbered_ones<'a>(sprites: &[Made<'a>], sequences: &Sequences) -> Vec<Sequence<'a>> {
    let numbering = |id: Id| sequences.numbering(sprites[id as usize].1);
    let mut by_prefix: FxHashMap<&str, Vec<(&str, Id)>> = FxHashMap::default();
    for (id, (sprite, job)) in sprites.iter().enumerate() {
        if let Some((prefix, digits)) = numbered(&sprite.name)
            && !deckle_runtime::is_part(&sprite.name)
            && (!sequences.numbering(job).is_listed || sprite.name == job.name)
        {
            by_prefix.entry(prefix).or_default().push((digits.trim_start_matches('0'), id as Id));
        }
    }
    let fps = |frames: &[(&str, Id)]| frames.iter().find_map(|&(_, id)| numbering(id).fps);
    let is_sequence = |frames: &[(&str, Id)]| frames.len() > 1 || fps(frames).is_some();
    if sequences.numberings.values().any(|numbering| numbering.gives_way) {
        let stays = |&(_, id): &(&str, Id)| !numbering(id).gives_way;
        let stands =
            |frames: &[(&str, Id)]| is_sequence(&frames.iter().copied().filter(stays).collect::<Vec<_>>());
        let taken = by_prefix.iter().filter(|(_, frames)| stands(frames));
        let taken: FxHashSet<&str> = taken.map(|(prefix, _)| prefix.trim_end_matches(SEPARATORS)).collect();
        for (prefix, frames) in &mut by_prefix {
            frames.retain(|frame| stays(frame) || !taken.contains(prefix.trim_end_matches(SEPARATORS)));
        }
    }
    by_prefix.retain(|_, frames| is_sequence(frames));

    let mut claims: FxHashMap<&str, usize> = FxHashMap::default();
    for prefix in by_prefix.keys() {
        *claims.entry(prefix.trim_end_matches(SEPARATORS)).or_default() += 1;
    }
    let sequence = |(prefix, mut frames): (&'a str, Vec<(&str, Id)>)| {
        frames.sort_by_key(|&(digits, id)| (digits.len(), digits, id));
        // `walk_1` and `walk-1` are two sequences, and then each keeps its separator.
        let short = prefix.trim_end_matches(SEPARATORS);
        let name = if claims[short] == 1 { short } else { prefix };
        let name = if name.is_empty() { "." } else { name };
        Sequence { name, fps: fps(&frames), frames: frames.iter().map(|&(_, id)| id).collect(), timing: None }
    };
    by_prefix.into_iter().map(sequence).collect()
}
