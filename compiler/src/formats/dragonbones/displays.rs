//! Skins, and the images, meshes and armatures that they give to slots.

use std::collections::BTreeMap;

use deckle_runtime::armature::{DEFAULT_SKIN, Matrix, Picture};
use deckle_runtime::stored::{self, Binding, Mesh, Nested, Outfit, Packed, Part, SkinRecord, member_name};

use super::json::Json;
use super::skeleton::{Skeleton, transform};
use super::{File, actions};
use crate::formats::rig::Region;
use crate::limits::MESH_ITEMS;

/// An armature's meshes, by the name that deform timelines give them.
pub type Meshes = BTreeMap<String, Vec<MeshPlace>>;

pub struct MeshPlace {
    pub id: u16,
    pub skin: String,
    pub slot: u16,
    pub vertices: u16,
}

/// The records of an armature's skins, whose names it is given, and its meshes.
pub fn skins(json: Json<'_>, skeleton: &mut Skeleton, file: &mut File<'_>) -> (Vec<SkinRecord>, Meshes) {
    let mut raw: Vec<(String, Option<Json<'_>>)> = Vec::new();
    for skin in json.list("skin") {
        let name = skin.name_or_default("name");
        if raw.iter().all(|(other, _)| *other != name) {
            raw.push((name, Some(skin)));
        }
    }
    raw.sort_by_key(|(name, _)| name != DEFAULT_SKIN);
    raw.extend(raw.is_empty().then(|| (DEFAULT_SKIN.into(), None)));
    skeleton.armature.skins = raw.iter().map(|(name, _)| name.clone()).collect();

    let armature = &skeleton.armature;
    let mut reader =
        Reader { skeleton, slots: json.list("slot").collect(), file, meshes: Meshes::new(), mesh_count: 0 };
    let mut records = Vec::new();
    for (name, skin) in &raw {
        let base = (!records.is_empty()).then(|| raw[0].0.clone());
        let mut parts = BTreeMap::<u16, Vec<Part>>::new();
        if base.is_none() {
            parts.extend((0..armature.slots.len() as u16).map(|slot| (slot, Vec::new())));
        }
        for entry in skin.iter().flat_map(|skin| skin.list("slot")) {
            let Some(&slot) = skeleton.slots.get(&entry.text("name")) else { continue };
            // A display index reaches no further.
            for display in entry.list("display").take(i16::MAX as usize) {
                let parts = parts.entry(slot).or_default();
                let place = format_args!("slot `{}`, display `{}`", entry.text("name"), display.text("name"));
                parts.push(
                    json.log
                        .within(place, || reader.part(display, name, slot, parts.len()))
                        .unwrap_or(Part::Empty),
                );
            }
        }
        let outfit = |(slot, parts): (u16, Vec<Part>)| Outfit {
            slot,
            bone: armature.slots[usize::from(slot)].bone,
            blend: skeleton.blends[usize::from(slot)],
            parts,
        };
        let outfits = parts.into_iter().map(outfit).collect();
        records.push(SkinRecord {
            name: member_name(&armature.name, name),
            base,
            outfits,
            ..SkinRecord::default()
        });
    }
    if raw[0].0 != DEFAULT_SKIN {
        let name = member_name(&armature.name, DEFAULT_SKIN);
        records.push(SkinRecord { name, base: Some(raw[0].0.clone()), ..SkinRecord::default() });
    }
    (records, reader.meshes)
}

struct Reader<'r, 'f> {
    skeleton: &'r Skeleton,
    slots: Vec<Json<'r>>,
    file: &'r mut File<'f>,
    meshes: Meshes,
    mesh_count: usize,
}

impl<'f> Reader<'_, 'f> {
    /// The display that is `index` in its list; `None` if it draws nothing.
    fn part(&mut self, json: Json<'_>, skin: &str, slot: u16, index: usize) -> Option<Part> {
        if json.is_null() {
            return None;
        }
        let path =
            Some(json.text("path")).filter(|path| !path.is_empty()).unwrap_or_else(|| json.text("name"));
        let matrix = transform(json.get("transform")).matrix();
        match json.word("type", &["image", "armature", "mesh", "boundingbox", "path"]).as_str() {
            "image" => {
                let region = self.region(path)?;
                let pivot = json.get("pivot");
                let [x, y] =
                    if pivot.is_null() { [0.5; 2] } else { ["x", "y"].map(|key| pivot.number(key, 0.0)) };
                let [left, top, width, height] = region.frame;
                Some(Part::Image(
                    single(matrix * Matrix::placing([-x * width - left, -y * height - top], region.size)),
                    picture(region),
                ))
            }
            "mesh" => {
                let mut mesh = mesh(json, self.skeleton)?;
                if self.mesh_count == MESH_ITEMS {
                    json.log.fault(
                        format!("has more than {MESH_ITEMS} meshes"),
                        "split it into several armatures",
                    );
                    return None;
                }
                let id = self.mesh_count as u16;
                (mesh.id, self.mesh_count) = (Some(id), self.mesh_count + 1);
                self.meshes.entry(json.text("name")).or_default().push(MeshPlace {
                    id,
                    skin: skin.into(),
                    slot,
                    vertices: mesh.positions.len() as u16,
                });
                Some(Part::Mesh(single(matrix), picture(self.region(path)?), Box::new(mesh.into())))
            }
            "armature" if self.file.armatures.contains(&path) => {
                // A slot's own actions are for the display that it starts with.
                let slot = self.slots[usize::from(slot)];
                let from_slot =
                    json.get("actions").is_null() && slot.number("displayIndex", 0.0) == index as f64;
                let clip = actions::clip_names(if from_slot { slot } else { json }.get("actions")).last();
                Some(Part::Armature(
                    single(matrix),
                    Box::new(Nested::new(format!("{}/{path}", self.file.name), clip)),
                ))
            }
            "armature" => {
                json.log.warn(format!(
                    "a slot shows the armature `{path}`, which is not in this file, so nothing is drawn there"
                ));
                None
            }
            "boundingbox" | "path" => None,
            other => {
                json.log.unsupported(
                    &format!("displays of the type `{other}`"),
                    "use an image, a mesh or an armature",
                );
                None
            }
        }
    }

    fn region(&mut self, name: String) -> Option<&'f Region> {
        let region = self.file.regions.get(name.as_str()).copied();
        match region {
            Some(_) => self.file.used = true,
            None => drop(self.file.missing.insert(name)),
        }
        region
    }
}

fn single(matrix: Matrix<f64>) -> Matrix {
    Matrix(matrix.0.map(|n| n as f32))
}

fn picture(region: &Region) -> Picture {
    let untrimmed = [0, 1, 2, 3].map(|i| (region.frame[i] / region.size[i % 2]) as f32);
    let is_trimmed = untrimmed != [0.0, 0.0, 1.0, 1.0] && untrimmed.iter().all(|n| n.is_finite());
    stored::picture(region.sprite.clone(), region.name_start as u32, is_trimmed.then_some(untrimmed))
}

fn mesh(json: Json<'_>, skeleton: &Skeleton) -> Option<Mesh> {
    if !json.text("share").is_empty() {
        json.log.unsupported("shared meshes (`share`)", "give the display a mesh of its own");
        return None;
    }
    if json.list("glueWeights").len() > 0 {
        json.log.unsupported("glued meshes (`glueWeights`)", "bind both meshes to the same bones instead");
        return None;
    }
    let points = |key| {
        Packed(json.numbers(key).as_chunks::<2>().0.iter().map(|point| point.map(|n| n as f32)).collect())
    };
    let (positions, uvs, triangles): (Packed<[f32; 2]>, _, _) =
        (points("vertices"), points("uvs"), json.numbers("triangles"));
    let count = positions.len();
    if count > MESH_ITEMS {
        json.log.fault(format!("has {count} vertices, and a mesh may have {MESH_ITEMS}"), "split the mesh");
        return None;
    }
    if uvs.len() != count
        || triangles.len() % 3 != 0
        || triangles.iter().any(|corner| !(0.0..count as f64).contains(corner))
    {
        json.log.broken(format!("the `uvs` or `triangles` of this mesh do not fit its {count} vertices"));
        return None;
    }
    let triangles = Packed(triangles.into_iter().map(|corner| corner as u16).collect());
    let mut mesh = Mesh {
        id: None,
        positions,
        uvs,
        triangles,
        bindings: Vec::new(),
        pulled: Packed::default(),
        weights: Packed::default(),
    };
    if json.list("weights").len() > 0 && bind(&mut mesh, json, skeleton).is_none() {
        json.log.broken(
            "the `weights`, `bonePose` and `slotPose` of this mesh do not fit its vertices and bones",
        );
        return None;
    }
    Some(mesh)
}

/// Sorts a mesh's weights by bone.
fn bind(mesh: &mut Mesh, json: Json<'_>, skeleton: &Skeleton) -> Option<()> {
    let mut numbers = json.numbers("weights").into_iter();
    let mut pulls = BTreeMap::<usize, Vec<(u16, f32)>>::new();
    for vertex in 0..mesh.positions.len() as u16 {
        for _ in 0..numbers.next()? as usize {
            let (bone, weight) = (numbers.next().filter(|&bone| bone >= 0.0)?, numbers.next()?);
            pulls.entry(bone as usize).or_default().push((vertex, weight as f32));
        }
    }
    let slot_pose = Matrix(*json.numbers("slotPose").first_chunk()?);
    let poses = json.numbers("bonePose");
    let poses: BTreeMap<usize, _> = poses
        .as_chunks::<7>()
        .0
        .iter()
        .rev()
        .map(|[bone, pose @ ..]| (*bone as usize, Matrix(*pose)))
        .collect();
    for (bone, pulls) in pulls {
        let bind =
            single(poses.get(&bone)?.inverse().unwrap_or(Matrix::placing([0.0; 2], [0.0; 2])) * slot_pose);
        mesh.bindings.push(Binding { bone: *skeleton.indices.get(bone)?, bind, count: pulls.len() as u32 });
        mesh.pulled.0.extend(pulls.iter().map(|pull| pull.0));
        mesh.weights.0.extend(pulls.iter().map(|pull| pull.1));
    }
    Some(())
}
