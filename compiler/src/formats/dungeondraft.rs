//! Dungeondraft maps: the caves and materials that are painted on each level.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::format::{Grid, checksum};
use deckle_runtime::paint::Bits;
use serde::Deserialize;

use super::shape::Shape;
use crate::discover::{File, nfc, text, without_extension};
use crate::faults::Fault;
use crate::formats::json;
use crate::limits::MAP_SQUARES;

/// Samples along a square of the map, in a cave and in a material.
const CAVE_SAMPLES: u32 = 4;
const MATERIAL_SAMPLES: u32 = 2;
/// The pixels in a cave's cell.
const CAVE_CELL: f32 = 64.0;
/// Where Dungeondraft draws caves, between "Below Ground" and "Below Water". Files do not say.
const CAVE_LAYER: i32 = -300;

#[derive(Default)]
pub struct Map {
    pub levels: Vec<Level>,
    pub faults: Vec<Fault>,
}

pub struct Level {
    pub number: i32,
    pub label: String,
    /// Those that are not blank: the cave, then the materials by layer.
    pub paintings: Vec<Painting>,
}

pub struct Painting {
    /// `cave`, or the heart of the texture's name: `lava` for `res://textures/materials/lava_tile.png`.
    pub kind: String,
    /// That, with a number if the level has it more than once.
    pub name: String,
    /// Where it is in the file, for messages.
    pub place: String,
    pub layer: i32,
    pub texture: Option<String>,
    /// A cave's floor and wall, as RGBA.
    pub colors: [Option<[u8; 4]>; 2],
    /// Its cell, in a cave's cells.
    pub coarseness: f32,
    bits: Bits,
    entrances: Option<Bits>,
    seed: u32,
    smooth: bool,
}

impl Painting {
    /// What a rule's `texture` may call it.
    pub fn names(&self) -> Vec<&str> {
        let texture =
            self.texture.iter().flat_map(|texture| [texture, file_name(texture), file_stem(texture)]);
        texture.chain([self.kind.as_str()]).collect()
    }

    /// `cave_cell` scales the whole map.
    pub fn shape(&self, cave_cell: Option<f32>) -> Shape {
        let cell = cave_cell.unwrap_or(CAVE_CELL) * self.coarseness;
        let grid = Grid { size: self.bits.size(), origin: [-cell; 2], cell };
        Shape {
            layer: self.layer,
            grid,
            bits: self.bits.clone(),
            entrances: self.entrances.clone(),
            seed: self.seed,
            smooth: self.smooth,
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn file_stem(path: &str) -> &str {
    without_extension(file_name(path))
}

/// The parts of the file that are read. It has many more.
#[derive(Deserialize)]
struct Saved<'a> {
    #[serde(borrow)]
    world: World<'a>,
}

#[derive(Deserialize)]
struct World<'a> {
    width: f64,
    height: f64,
    #[serde(default)]
    msi: serde_json::Value,
    #[serde(borrow)]
    levels: BTreeMap<i32, SavedLevel<'a>>,
}

#[derive(Deserialize)]
struct SavedLevel<'a> {
    label: Option<String>,
    #[serde(borrow)]
    cave: Option<Entry<'a>>,
    materials: Option<BTreeMap<i32, Option<Vec<Entry<'a>>>>>,
}

/// A cave or a material.
#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    bitmap: Option<Text<'a>>,
    entrance_bitmap: Option<Text<'a>>,
    texture: Option<String>,
    smooth: Option<bool>,
    ground_color: Option<String>,
    wall_color: Option<String>,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

pub fn read(file: &File) -> Map {
    let mut map = Map::default();
    let read = file.read().and_then(|bytes| parse(file, &bytes, &mut map));
    map.faults.extend(read.err());
    map
}

fn parse(file: &File, bytes: &[u8], map: &mut Map) -> Result<(), Fault> {
    let text = text(&file.path, bytes)?;
    let Saved { world } = serde_json::from_str(&text).map_err(|error| {
        json::unreadable(file, "a Dungeondraft map", &error).help("save it from Dungeondraft again")
    })?;
    let squares = [world.width, world.height];
    if !squares.iter().all(|side| side.fract() == 0.0 && (1.0..=f64::from(MAP_SQUARES)).contains(side)) {
        let fault = file.fault(format!("is {} by {} squares", world.width, world.height));
        return Err(fault.help(format!(
            "`world.width` and `world.height` must be whole numbers from 1 to {MAP_SQUARES}"
        )));
    }
    let seed = checksum(world.msi["seed"].to_string().as_bytes()) as u32;

    for (number, level) in world.levels {
        let label = level.label.as_deref().map(str::trim).filter(|label| !label.is_empty());
        let label = label.map_or(number.to_string(), |label| nfc(label).into());
        let cave = level.cave.iter().map(|cave| (CAVE_LAYER, None, cave));
        let materials = level.materials.iter().flatten().flat_map(|(&layer, entries)| {
            entries.iter().flatten().enumerate().map(move |(index, entry)| (layer, Some(index), entry))
        });
        let mut paintings = Vec::new();
        let (mut names, mut counts) = (BTreeSet::new(), BTreeMap::new());
        for (layer, index, entry) in cave.chain(materials) {
            let (part, samples, kind) = match index {
                Some(index) => (format!("layer {layer}, material {index}"), MATERIAL_SAMPLES, kind(entry)),
                None => ("cave".into(), CAVE_SAMPLES, "cave".into()),
            };
            let place = format!("level {number} (`{label}`), {part}");
            let size = squares.map(|side| side as u32 * samples + 3);
            let mut bitmap = |key: &str, text: &Option<Text<'_>>| {
                let fault = |cause| {
                    file.fault(format!("`{key}` {cause}")).at(&place).help("save it from Dungeondraft again")
                };
                let bits = bits(&text.as_ref()?.0, size).map_err(|cause| map.faults.push(fault(cause)));
                bits.ok().filter(|bits| !bits.is_blank())
            };
            let (bits, entrances) =
                (bitmap("bitmap", &entry.bitmap), bitmap("entrance_bitmap", &entry.entrance_bitmap));
            if bits.is_none() && entrances.is_none() {
                continue;
            }
            let count = counts.entry(kind.clone()).or_insert(0);
            let numbered = || {
                *count += 1;
                if *count == 1 { kind.clone() } else { format!("{kind}_{count}") }
            };
            paintings.push(Painting {
                name: std::iter::repeat_with(numbered)
                    .find(|name| names.insert(name.clone()))
                    .unwrap_or_default(),
                kind,
                place,
                layer,
                texture: entry.texture.clone(),
                colors: [&entry.ground_color, &entry.wall_color].map(|text| color(text.as_deref()?)),
                coarseness: (CAVE_SAMPLES / samples) as f32,
                bits: bits.unwrap_or_else(|| Bits::new(size)),
                entrances,
                seed,
                smooth: entry.smooth.unwrap_or(false),
            });
        }
        map.levels.push(Level { number, label, paintings });
    }
    Ok(())
}

/// A material's [`Painting::kind`], which is fit to be part of a file's name.
fn kind(entry: &Entry<'_>) -> String {
    let stem = nfc(file_stem(entry.texture.as_deref().unwrap_or_default())).to_lowercase();
    let words = stem.trim_end_matches("_tile").split(|letter: char| !letter.is_alphanumeric());
    let kind = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    if kind.is_empty() { "material".into() } else { kind }
}

/// Reads `PoolByteArray( 0, 255, 3 )`; the error is what is wrong with it.
fn bits(text: &str, size: [u32; 2]) -> Result<Bits, String> {
    let list = text.trim().strip_suffix(')').and_then(|text| text.split_once("ByteArray("));
    let list = list.ok_or("is not a `PoolByteArray( … )`")?.1.trim();
    let byte = |number: &str| {
        number.trim().parse::<u8>().map_err(|_| format!("holds `{:.20}`, which is no byte", number.trim()))
    };
    let bytes = list.split_terminator(',').map(byte).collect::<Result<Vec<u8>, _>>()?;
    Bits::from_packed(size, &bytes).ok_or_else(|| {
        let ([width, height], found) = (size, bytes.len());
        format!(
            "has {found} bytes, but its {width} by {height} samples take {}",
            (width * height).div_ceil(8)
        )
    })
}

/// Reads hexadecimal with alpha first, or with none.
fn color(text: &str) -> Option<[u8; 4]> {
    let digits = text.trim_start_matches('#');
    let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue, if digits.len() > 6 { alpha } else { u8::MAX }])
}
