//! Rigged characters, whatever format they came in.
//!
//! A job for each file reads it, so that a rebuild parses only the rigs that changed. `skins` then adds the
//! skins that the settings declare, `poses` takes snapshots, and `parts` makes the sprites that they all
//! show. A `figure` is a pose in a skin as a picture, for flattening and for cards. The records are tried out
//! through the runtime's own calls, in a blob that has nothing else, so that the maths of a pose is written
//! once.

mod figure;
mod parts;
mod poses;
mod skins;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use deckle_runtime::Blob;
use deckle_runtime::armature::{Armature, Clip};
use deckle_runtime::format::Record;

use self::parts::Sources;
use super::Plan;
use crate::discover::{File, hash, nfc};
use crate::faults::Fault;
use crate::formats::dragonbones;
use crate::formats::rig::{Export, Model};
use crate::job::{Content, Context, Done, Job};
use crate::limits;
use crate::store::{Encoded, blob_of};

/// What jobs need in order to draw any pose in any skin.
pub struct Rigs {
    /// Armatures, skins and poses.
    blob: Blob,
    sources: Sources,
    /// In order, whatever their letter case. Only a misspelt pose needs them.
    pose_names: OnceLock<Vec<String>>,
}

/// The armatures by name, while the settings are applied to them.
struct Armatures<'a> {
    content: &'a Content,
    models: BTreeMap<String, (&'a File, Model)>,
    /// What the names start with of armatures whose files are at fault.
    broken: Vec<String>,
    faults: Vec<Fault>,
}

pub fn plan<'a>(content: &'a Content, plan: &mut Plan<'a>) -> Result<Arc<Rigs>, Fault> {
    let mut exports = read(content, plan)?;
    let mut armatures =
        Armatures { content, models: BTreeMap::new(), broken: Vec::new(), faults: Vec::new() };
    for (file, export) in &mut exports {
        armatures.broken.extend(export.models.is_empty().then(|| format!("{}/", export.name)));
        for model in export.models.drain(..) {
            let name = model.armature.name.clone();
            if let Some((other, _)) = armatures.models.insert(name.clone(), (file, model)) {
                armatures.faults.push(
                    file.fault(format!("makes `{name}`, and so does {}", other.path)).help("rename one"),
                );
            }
        }
    }
    let own_skins = armatures.models.values().map(|(_, model)| model.armature.skins.len()).collect();
    let mut sources = Sources::of(content, &exports);
    let mut declared = skins::declared(&mut armatures);
    let wanted = poses::wanted(&mut armatures, &mut declared);

    // An armature lists the declared skins too, so its record is made only now.
    let mut by_file = BTreeMap::<&str, Vec<Encoded>>::new();
    for (file, model) in armatures.models.values() {
        by_file.entry(&file.path).or_default().push(Encoded::new(&model.armature));
    }
    let blob_with = |plan: &Plan<'_>, more: &[Encoded], has_clips: bool| {
        let read = plan.runner.done().flat_map(|done| &done.product.records);
        let read = read.filter(|record| has_clips || record.tag != Clip::TAG);
        blob_of(read.chain(by_file.values().flatten()).chain(more))
    };
    let unfinished: Vec<Encoded> = declared.iter().map(|skin| Encoded::new(&skin.record)).collect();
    let blob = blob_with(plan, &unfinished, !wanted.is_empty());
    parts::plan(&armatures, own_skins, &exports, &blob, plan);
    let mut records = skins::plan(&mut armatures, declared, &blob, &mut sources, plan);
    records.extend(poses::plan(&mut armatures, &wanted, &blob, plan));

    let rigs =
        Arc::new(Rigs { blob: blob_with(plan, &records, false), sources, pose_names: OnceLock::new() });
    rigs.teach(&mut plan.runner);
    plan.jobs.extend(wanted.iter().filter_map(|pose| poses::flatten(&armatures, pose, &rigs)));
    plan.jobs.extend(by_file.into_iter().map(|(path, records)| records_job(path, path, records)));
    plan.faults.append(&mut armatures.faults);
    Ok(rigs)
}

/// Runs the first jobs of a build: one for each rig, which hands in its clips and its own skins.
fn read<'a>(content: &'a Content, plan: &mut Plan<'a>) -> Result<Vec<(&'a File, Export)>, Fault> {
    let files = dragonbones::Files::new(content, &mut plan.runner);
    let job = |&file: &&'a File| {
        let files = files.clone();
        Job::new(&file.path, &file.path, &"rig", move |cx: &Context<'_>| {
            let export = dragonbones::read(cx, &files, file);
            for model in &export.models {
                model.clips.iter().for_each(|clip| cx.record(clip));
                model.skins.iter().for_each(|skin| cx.record(skin));
            }
            cx.memo(&export);
            Ok(())
        })
    };
    plan.runner.run(files.skeletons.iter().map(job).collect())?;
    let (used, mut faults, mut notes) = (plan.used(), Vec::new(), Vec::new());
    files.report_rest(|path| used.contains(path), &mut faults, &mut notes);
    plan.faults.extend(faults);
    plan.notes.extend(notes);
    plan.consumed.extend(files.binaries.iter().map(|file| file.path.as_str()));
    // A job that has no memo has a fault.
    let exports = plan.runner.done().map(Done::memo);
    Ok(files.skeletons.iter().copied().zip(exports).collect())
}

/// A job that only hands in `records`.
fn records_job<'a>(name: &str, origin: &'a str, records: Vec<Encoded>) -> Job<'a> {
    let recipe =
        hash::of_value(&records.iter().map(|record| hash::of_bytes(&record.bytes)).collect::<Vec<_>>());
    Job::new(name, origin, &recipe, move |cx: &Context<'_>| {
        records.iter().for_each(|record| cx.encoded(record.clone()));
        Ok(())
    })
}

impl Armatures<'_> {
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
