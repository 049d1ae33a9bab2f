//! How a skin's outfits are stored: as columns of numbers and one text. Reading a skin is most of the
//! way to the first picture of a character, and columns are read several times faster than rows.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::packed::View;
use super::{Blend, Matrix, Mesh, Nested, Outfit, Part, Picture};

const BLENDS: [Blend; 4] = [Blend::Normal, Blend::Add, Blend::Multiply, Blend::Screen];

/// The kinds of part.
const EMPTY: u32 = 0;
const IMAGE: u32 = 1;
const MESH: u32 = 2;
const ARMATURE: u32 = 3;
/// Is added to the kind of a part whose picture has a row in `untrimmed`.
const TRIMMED: u32 = 4;

/// Each column has a row for each part that needs one, in order.
#[derive(Serialize, Deserialize)]
struct Columns<'a, M, N> {
    /// For each outfit: its slot, bone, blend mode and number of parts.
    #[serde(borrow)]
    outfits: View<'a, [u16; 4]>,
    /// The kind, the length of the sprite's name, and the start of the region's name in that.
    #[serde(borrow)]
    parts: View<'a, [u32; 3]>,
    #[serde(borrow)]
    matrices: View<'a, [f32; 6]>,
    #[serde(borrow)]
    untrimmed: View<'a, [f32; 4]>,
    sprites: &'a str,
    meshes: Vec<M>,
    nested: Vec<N>,
}

pub(super) fn serialize<S: Serializer>(all: &[Outfit], serializer: S) -> Result<S::Ok, S::Error> {
    let (mut parts, mut matrices, mut untrimmed) = (Vec::new(), Vec::new(), Vec::new());
    let (mut sprites, mut meshes, mut nested) = (String::new(), Vec::new(), Vec::new());
    for part in all.iter().flat_map(|outfit| &outfit.parts) {
        let mut shows = |kind: u32, picture: &Picture| {
            sprites += &picture.sprite;
            untrimmed.extend(picture.untrimmed);
            [
                kind + picture.untrimmed.map_or(0, |_| TRIMMED),
                picture.sprite.len() as u32,
                picture.region_start,
            ]
        };
        let (row, matrix) = match part {
            Part::Empty => ([EMPTY, 0, 0], None),
            Part::Image(matrix, picture) => (shows(IMAGE, picture), Some(matrix.0)),
            Part::Mesh(matrix, picture, mesh) => {
                meshes.push(mesh);
                (shows(MESH, picture), Some(matrix.0))
            }
            Part::Armature(matrix, armature) => {
                nested.push(armature);
                ([ARMATURE, 0, 0], Some(matrix.0))
            }
        };
        parts.push(row);
        matrices.extend(matrix);
    }
    let row = |outfit: &Outfit| [outfit.slot, outfit.bone, outfit.blend as u16, outfit.parts.len() as u16];
    let outfits: Vec<[u16; 4]> = all.iter().map(row).collect();
    let (outfits, parts) = (View::of(&outfits), View::of(&parts));
    let (matrices, untrimmed) = (View::of(&matrices), View::of(&untrimmed));
    Columns { outfits, parts, matrices, untrimmed, sprites: &sprites, meshes, nested }.serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Outfit>, D::Error> {
    rows(Columns::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("a column is too short"))
}

fn rows(columns: Columns<'_, Box<Mesh>, Box<Nested>>) -> Option<Vec<Outfit>> {
    let (mut rows, mut matrices) = (columns.parts.iter(), columns.matrices.iter().map(Matrix));
    let (mut untrimmed, mut sprites) = (columns.untrimmed.iter(), columns.sprites);
    let (mut meshes, mut nested) = (columns.meshes.into_iter(), columns.nested.into_iter());
    let mut outfits = Vec::with_capacity(columns.outfits.iter().len());
    for [slot, bone, blend, count] in columns.outfits.iter() {
        let mut parts = Vec::with_capacity(rows.len().min(count.into()));
        for _ in 0..count {
            let [kind, len, region_start] = rows.next()?;
            let sprite;
            (sprite, sprites) = sprites.split_at_checked(len as usize)?;
            let untrimmed = if kind >= TRIMMED { untrimmed.next() } else { None };
            let picture = || super::picture(sprite.into(), region_start, untrimmed);
            match kind % TRIMMED {
                EMPTY => parts.push(Part::Empty),
                IMAGE => parts.push(Part::Image(matrices.next()?, picture())),
                MESH => parts.push(Part::Mesh(matrices.next()?, picture(), meshes.next()?)),
                _ => parts.push(Part::Armature(matrices.next()?, nested.next()?)),
            }
        }
        outfits.push(Outfit { slot, bone, blend: *BLENDS.get(usize::from(blend))?, parts });
    }
    Some(outfits)
}
