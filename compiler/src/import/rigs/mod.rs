//! Rigged characters, whatever format they came in.
//!
//! An importer hands over [`Export`]s. `skins` adds the skins that the settings declare, `poses`
//! takes snapshots, and `parts` makes the sprites that they all show. A `figure` is a pose in a skin
//! as a picture, for flattening and for cards. The records are tried out through the runtime's own
//! calls, in a blob that has nothing else, so that the maths of a pose is written once.

mod figure;
mod ik;
mod parts;
mod poses;
pub mod reduce;
mod skins;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use deckle_runtime::Blob;
use deckle_runtime::armature::{Armature, Clip};
use deckle_runtime::format::Rect;
use deckle_runtime::format::rig::SkinRecord;
pub use figure::load as figure;
pub use ik::{Constraint, Solver};

use self::parts::Sources;
use super::{Plan, dragonbones};
use crate::discover::{File, nfc};
use crate::fault::Fault;
use crate::job::{Content, Context, Encoded, Job};
use crate::limits;

/// One file of armatures, with the atlases that they draw from.
pub struct Export<'a> {
    pub file: &'a File,
    /// What the names of its armatures start with.
    pub name: String,
    pub atlases: Vec<Atlas<'a>>,
    pub models: Vec<Model>,
}

pub struct Model {
    pub armature: Armature,
    pub solver: Solver,
    pub clips: Vec<Clip>,
    pub skins: Vec<SkinRecord>,
}

pub struct Atlas<'a> {
    pub file: &'a File,
    pub name: String,
    pub picture: &'a File,
    pub regions: Vec<Region>,
}

pub struct Region {
    /// The name of its sprite.
    pub sprite: String,
    /// Where its own name starts in that.
    pub name_start: usize,
    /// Where it lies on the atlas's picture.
    pub rect: Rect,
    /// Whether it lies there turned a quarter clockwise.
    pub rotated: bool,
    /// Its size, the right way up and in the armature's pixels.
    pub size: [f64; 2],
    /// Its x, y, width and height before the exporter trimmed it, from its own corner.
    pub frame: [f64; 4],
}

impl Region {
    pub fn name(&self) -> &str {
        &self.sprite[self.name_start..]
    }
}

/// What jobs need in order to draw any pose in any skin.
pub struct Rigs {
    /// Armatures, clips, skins and poses.
    blob: Blob,
    sources: Sources,
    /// In order, whatever their letter case. Only a misspelt pose needs them.
    pose_names: OnceLock<Vec<String>>,
}

/// The armatures by name, while the settings are applied to them.
struct Cast<'a> {
    content: &'a Content,
    models: BTreeMap<String, (&'a File, Model)>,
    /// What the names start with of armatures whose files are at fault.
    broken: Vec<String>,
    faults: Vec<Fault>,
}

pub fn plan<'a>(content: &'a Content, plan: &mut Plan<'a>) {
    let mut exports = dragonbones::import(content, plan);
    let mut cast = Cast { content, models: BTreeMap::new(), broken: Vec::new(), faults: Vec::new() };
    for export in &mut exports {
        cast.broken.extend(export.models.is_empty().then(|| format!("{}/", export.name)));
        for model in export.models.drain(..) {
            let name = model.armature.name.clone();
            if let Some((other, _)) = cast.models.insert(name.clone(), (export.file, model)) {
                cast.faults.push(
                    export
                        .file
                        .fault(format!("makes `{name}`, and so does {}", other.path))
                        .help("rename one"),
                );
            }
        }
    }
    let mut sources = Sources::of(content, &exports);
    let mut declared = skins::declared(&mut cast);
    let wanted = poses::wanted(&mut cast, &mut declared);

    let mut by_file = BTreeMap::<&str, Vec<Encoded>>::new();
    for (file, Model { armature, clips, skins, .. }) in cast.models.values() {
        let records = [Encoded::new(armature)]
            .into_iter()
            .chain(clips.iter().map(Encoded::new))
            .chain(skins.iter().map(Encoded::new));
        by_file.entry(&file.path).or_default().extend(records);
    }
    let blob_with = |more: &[Encoded]| crate::write::blob_of(by_file.values().flatten().chain(more));
    let unfinished: Vec<Encoded> = declared.iter().map(|skin| Encoded::new(&skin.record)).collect();
    let blob = blob_with(&unfinished);
    parts::plan(&cast, &exports, &blob, plan);
    let mut records = skins::plan(&mut cast, declared, &blob, &mut sources, plan);
    records.extend(poses::plan(&mut cast, wanted, &blob, plan));
    _ = content.rigs.set(Rigs { blob: blob_with(&records), sources, pose_names: OnceLock::new() });

    for (path, records) in by_file {
        plan.jobs.push(records_job(path, path, records));
    }
    plan.faults.append(&mut cast.faults);
}

/// A job that only hands in `records`.
fn records_job<'a>(name: &str, origin: &'a str, records: Vec<Encoded>) -> Job<'a> {
    let recipe = crate::hash::of_value(
        &records.iter().map(|record| crate::hash::of_bytes(&record.bytes)).collect::<Vec<_>>(),
    );
    Job::new(name, origin, &recipe, move |cx: &Context<'_>| {
        records.iter().for_each(|record| cx.encoded(record.clone()));
        Ok(())
    })
}

impl Cast<'_> {
    /// The armature that line `line` of the settings names. If there is none, that has been reported.
    fn armature(&mut self, line: usize, name: &str) -> Option<&mut Armature> {
        let name = nfc(name);
        if !self.models.contains_key(&*name) && !self.broken.iter().any(|start| name.starts_with(start)) {
            let searched = if self.faults.len() < limits::SUGGESTIONS { usize::MAX } else { 0 };
            let known = self.models.keys().take(searched).map(String::as_str);
            let inside = known
                .clone()
                .find(|known| known.starts_with(name.trim_end_matches(".json").trim_end_matches("_ske")));
            let help = format!(
                "name it by its file and then itself, as in `{}`",
                inside.or(known.clone().next()).unwrap_or("rigs/knight/body")
            );
            self.faults.push(
                self.fault(line, format!("there is no armature `{name}`")).help(help).suggest(&name, known),
            );
        }
        self.models.get_mut(&*name).map(|(_, model)| &mut model.armature)
    }

    fn fault(&self, line: usize, cause: impl std::fmt::Display) -> Fault {
        Fault::new(&self.content.config.file, cause).at(format!("line {line}"))
    }

    /// Reports that `armature` has no `kind` of member that is `wanted`, among those `known`.
    fn lacks(&mut self, line: usize, armature: &str, kind: &str, wanted: &str, known: &[String]) {
        let fault = self.fault(line, format!("`{armature}` has no {kind} `{wanted}`"));
        self.faults.push(if self.faults.len() < limits::SUGGESTIONS {
            fault.among(wanted, known)
        } else {
            fault
        });
    }
}
