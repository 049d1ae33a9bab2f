//! Skins: what each slot of an armature can show.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::rig::once;
use super::{
    Armature, Blend, DEFAULT_SKIN, Fitting, MAX_DEPTH, MAX_NESTED, Matrix, Mesh, Rig, Swap, key_of,
    member_name,
};
use crate::{Blob, Error, NameOf, Result};

/// A skin as it is stored: only how it differs from its base. The fields apply in their order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SkinRecord {
    /// The [name of its record](member_name).
    pub name: String,
    /// The skin of the same armature that it starts from. Without one, it lists every slot.
    pub base: Option<String>,
    /// The slots that it fills.
    #[serde(with = "super::outfits")]
    pub outfits: Vec<Outfit>,
    /// Other armatures' skins that replace slots.
    pub swaps: Vec<Fitting>,
    /// Sprites that replace pictures.
    pub folder: Option<Folder>,
}

/// All that one slot can show.
#[derive(Clone, Debug)]
pub struct Outfit {
    /// The slot.
    pub slot: u16,
    /// The bone that it hangs on.
    pub bone: u16,
    /// How it is drawn over what is behind.
    pub blend: Blend,
    /// What it shows, by display index.
    pub parts: Vec<Part>,
}

/// One thing that a slot can show. Its matrix leads to the space of the slot's bone.
#[derive(Clone, Debug)]
pub enum Part {
    /// Nothing.
    Empty,
    /// A picture that fills the unit square.
    Image(Matrix, Picture),
    /// A picture on a mesh. One with bindings takes no notice of the matrix.
    Mesh(Matrix, Picture, Box<Mesh>),
    /// Another armature.
    Armature(Matrix, Box<Nested>),
}

/// The sprite that a part shows.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The sprite's name.
    pub sprite: String,
    /// Where the name of its region starts in that.
    pub(crate) region_start: u32,
    /// If the rig's exporter trimmed the region: x, y, width and height of the whole, in fractions
    /// of what was left.
    pub(crate) untrimmed: Option<[f32; 4]>,
    /// Its place among [`Skin::pictures`].
    pub index: u32,
}

impl Picture {
    /// The name of its region.
    pub fn region(&self) -> &str {
        self.sprite.get(self.region_start as usize..).unwrap_or_default()
    }
}

/// The picture of a `sprite` whose region's name starts so far into its own.
pub fn picture(sprite: String, region_start: u32, untrimmed: Option<[f32; 4]>) -> Picture {
    Picture { sprite, region_start, untrimmed, index: 0 }
}

/// An armature that a slot shows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Nested {
    /// Its name.
    pub armature: String,
    /// The clip that it starts on appearing, if not its default.
    pub clip: Option<String>,
    /// Stands for those two.
    #[serde(skip)]
    pub(super) key: u32,
    #[serde(skip)]
    pub(super) skin: Skin,
    /// Read when a clip first needs it; a pose never does.
    #[serde(skip)]
    rig: OnceLock<Box<Rig>>,
}

impl Nested {
    /// The `armature` of this name, starting on `clip` or else on its default.
    pub fn new(armature: String, clip: Option<String>) -> Self {
        Self { armature, clip, ..Self::default() }
    }

    /// Its rig, from the blob of its `host`.
    #[inline]
    pub(super) fn rig(&self, host: &Rig) -> Result<&Rig> {
        once(&self.rig, || Rig::load(&host.blob, &self.armature).map(Box::new)).map(|rig| &**rig)
    }
}

/// Sprites that are named after the regions that they replace.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Folder {
    /// What comes before the region in their names.
    pub prefix: String,
    /// A bit for each of [`Skin::pictures`], lowest first: whether it is replaced.
    pub replaced: Vec<u8>,
}

/// A skin, ready to be worn by any pose or frame of its armature.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    armature: String,
    pub(super) key: u32,
    /// By slot.
    pub(super) outfits: Vec<Outfit>,
    /// The slots that can show an armature.
    pub(super) nesting: Vec<u16>,
}

impl Skin {
    /// Reads the skin `name` of an armature. Every armature has [`DEFAULT_SKIN`].
    pub fn load(blob: &Blob, armature: impl NameOf<Armature>, name: &str) -> Result<Self> {
        Loader { blob, nested: 0 }.skin(armature.text(), name, 0)
    }

    /// Puts other armatures' default skins on, in order. Meshes bind to the bones of the same names.
    pub fn swap(&mut self, blob: &Blob, swaps: &[Swap]) -> Result<()> {
        let wearer: Armature = blob.require(&self.armature)?;
        let fit = |swap: &Swap| Ok(Fitting::new(swap, &blob.require(&swap.armature)?, &wearer));
        let fittings = swaps.iter().map(fit).collect::<Result<Vec<_>>>()?;
        let swapped = Loader { blob, nested: 0 }.swap(self, &fittings, 0);
        self.finish();
        swapped
    }

    /// The name of the armature that wears it.
    pub fn armature(&self) -> &str {
        &self.armature
    }

    /// Hands every picture that it can show to `visit`, those of nested armatures too, with the mesh
    /// that it is on.
    pub fn pictures<'a>(&'a self, visit: &mut impl FnMut(&'a Picture, Option<&'a Mesh>)) {
        for part in self.outfits.iter().flat_map(|outfit| &outfit.parts) {
            match part {
                Part::Empty => {}
                Part::Image(_, picture) => visit(picture, None),
                Part::Mesh(_, picture, mesh) => visit(picture, Some(mesh)),
                Part::Armature(_, nested) => nested.skin.pictures(visit),
            }
        }
    }

    /// Hands on the parts that [`Self::pictures`] visits, in the same order, with their numbers.
    fn numbered(&mut self, next: &mut u32, visit: &mut impl FnMut(u32, &mut Part)) {
        for part in self.outfits.iter_mut().flat_map(|outfit| &mut outfit.parts) {
            match part {
                Part::Empty => {}
                Part::Armature(_, nested) => nested.skin.numbered(next, visit),
                _ => visit(std::mem::replace(next, *next + 1), part),
            }
        }
    }

    fn finish(&mut self) {
        let nests = |outfit: &Outfit| outfit.parts.iter().any(|part| matches!(part, Part::Armature(..)));
        self.nesting.clear();
        self.nesting.extend(
            (0..=u16::MAX).zip(&self.outfits).filter_map(|(slot, outfit)| nests(outfit).then_some(slot)),
        );
        self.numbered(&mut 0, &mut |index, part| {
            if let Part::Image(_, picture) | Part::Mesh(_, picture, _) = part {
                picture.index = index;
            }
        });
    }

    fn replace_pictures(&mut self, folder: &Folder) {
        self.numbered(&mut 0, &mut |index, part| {
            if folder.replaced.get(index as usize / 8).is_none_or(|bits| bits >> (index % 8) & 1 == 0) {
                return;
            }
            // The new picture is of the whole region, whatever was trimmed from the old.
            let replace = |picture: &mut Picture| {
                picture.sprite = [&folder.prefix, picture.region()].concat();
                picture.region_start = folder.prefix.len() as u32;
                picture.untrimmed.take().unwrap_or([0.0, 0.0, 1.0, 1.0])
            };
            match part {
                Part::Image(matrix, picture) => {
                    let [x, y, width, height] = replace(picture);
                    *matrix = *matrix * Matrix::placing([x, y], [width, height]);
                }
                Part::Mesh(_, picture, mesh) => {
                    let [x, y, width, height] = replace(picture);
                    mesh.uvs.iter_mut().for_each(|[u, v]| (*u, *v) = ((*u - x) / width, (*v - y) / height));
                }
                Part::Empty | Part::Armature(..) => {}
            }
        });
    }
}

/// Whether any slot of a skin can show an armature.
pub fn nests(skin: &Skin) -> bool {
    !skin.nesting.is_empty()
}

/// Reads one skin with all that it refers to, within limits that no sound blob reaches.
struct Loader<'a> {
    blob: &'a Blob,
    nested: usize,
}

impl Loader<'_> {
    fn skin(&mut self, armature: &str, name: &str, depth: usize) -> Result<Skin> {
        let mut record: SkinRecord = self.blob.require(member_name(armature, name))?;
        let damaged = |what: &str| Error::damaged(format!("the skin `{name}` of `{armature}` {what}"));
        self.nested += 1;
        if depth > 4 * MAX_DEPTH || self.nested > 16 * MAX_NESTED {
            return Err(damaged("contains itself"));
        }
        for part in record.outfits.iter_mut().flat_map(|outfit| &mut outfit.parts) {
            match part {
                Part::Mesh(_, _, mesh) if !mesh.is_sound() => return Err(damaged("has a broken mesh")),
                Part::Armature(_, nested) => {
                    nested.skin = self.skin(&nested.armature, DEFAULT_SKIN, depth + 1)?;
                    nested.key = nested.skin.key ^ nested.clip.as_deref().map_or(0, key_of);
                }
                _ => {}
            }
        }
        let mut skin = match &record.base {
            None => Skin {
                armature: armature.into(),
                key: key_of(armature),
                outfits: record.outfits,
                nesting: Vec::new(),
            },
            Some(base) => {
                let mut skin = self.skin(armature, base, depth + 1)?;
                for outfit in record.outfits {
                    let slot = skin.outfits.get_mut(usize::from(outfit.slot));
                    *slot.ok_or_else(|| damaged("fills a slot that is not there"))? = outfit;
                }
                skin
            }
        };
        self.swap(&mut skin, &record.swaps, depth)?;
        record.folder.iter().for_each(|folder| skin.replace_pictures(folder));
        skin.finish();
        Ok(skin)
    }

    fn swap(&mut self, skin: &mut Skin, fittings: &[Fitting], depth: usize) -> Result<()> {
        fittings.iter().try_for_each(|fitting| {
            fitting.put_on(self.skin(&fitting.armature, DEFAULT_SKIN, depth + 1)?, skin, self.blob)
        })
    }
}
