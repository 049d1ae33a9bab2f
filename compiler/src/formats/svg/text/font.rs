//! A TrueType font with a glyph for each cluster, and with the metrics of one face.

use std::sync::Arc;

use kurbo::{Affine, BezPath, CubicBez, Diagonal2, Join, PathEl, Point};
use resvg::usvg::FontData;
use skrifa::GlyphId;
use skrifa::raw::types::F48Dot16;

use super::Face;
use super::shape::Cluster;
use super::style::Style;

/// How far each edge moves to make a bold, in ems.
const THICKENING: f64 = 1.0 / 56.0;

/// The slope of an italic that is made from an upright face.
const SLANT: f64 = 0.25;

/// A glyph's character is its number after one of these. They are in planes that give a character no
/// direction or shape of its own; usvg turns those of the first two in vertical text, and not the last.
const BLANK: u32 = 0x4_0000;
const SIDEWAYS: u32 = 0x5_0000;
const UPRIGHT: u32 = 0xf_0000;

/// Whether a character of a text that has been set draws nothing, as a space.
pub fn is_blank(character: char) -> bool {
    (BLANK..SIDEWAYS).contains(&character.into())
}

/// The units to the em of a font for the glyphs of `face`: a multiple of its own, so that outlines stay exact
/// and spacing is fine.
fn em(face: &Face) -> f32 {
    let own = face.font.units_per_em().clamp(1, 4096);
    f32::from(4096 / own * own)
}

/// What tells a cluster's glyph from the others.
#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    faces: [usize; 2],
    glyphs: Vec<(GlyphId, [i32; 2])>,
    advance: u16,
    shape: ([u32; 2], bool, bool),
}

impl Key {
    /// With the advance that the glyph has, which is the cluster's as nearly as a font can hold it.
    pub fn new(cluster: &Cluster<'_>, style: &Style<'_>) -> (Self, f32) {
        let em = em(cluster.face);
        let advance = (cluster.advance / style.look.size * em).round() as u16;
        let key = Self {
            faces: [style.first, Arc::as_ptr(&cluster.instance).addr()],
            glyphs: cluster.glyphs.clone(),
            advance,
            shape: (cluster.scale.map(f32::to_bits), cluster.is_thickened, cluster.is_slanted),
        };
        (key, f32::from(advance) * style.look.size / em)
    }
}

pub struct Font {
    /// The face whose metrics it has.
    face: Arc<Face>,
    em: f32,
    /// The tables `glyf`, `loca` and `hmtx`.
    outlines: Vec<u8>,
    starts: Vec<u8>,
    advances: Vec<u8>,
    /// The glyphs in colour, as SVG.
    pictures: Vec<(u16, String)>,
}

impl Font {
    /// Its first glyph is the one for a missing character.
    pub fn new(face: Arc<Face>, cluster: &Cluster<'_>) -> Self {
        let em = em(cluster.face);
        Self {
            face,
            em,
            outlines: Vec::new(),
            starts: vec![0; 8],
            advances: vec![0; 4],
            pictures: Vec::new(),
        }
    }

    fn len(&self) -> u16 {
        (self.advances.len() / 4) as u16
    }

    /// Whether it can hold a cluster that is to have the metrics of `face`.
    pub fn takes(&self, face: &Arc<Face>, cluster: &Cluster<'_>) -> bool {
        Arc::ptr_eq(&self.face, face) && self.em == em(cluster.face) && self.len() < 0xfff0
    }

    /// Adds the glyph of a cluster with this `text`, and gives its character.
    pub fn add(&mut self, key: &Key, cluster: &Cluster<'_>, text: &str) -> char {
        let (glyph, before) = (self.len(), self.outlines.len());
        let units = f64::from(cluster.face.font.units_per_em());
        let [across, up] = cluster.scale.map(|scale| f64::from(scale * self.em) / units);
        let lean = if cluster.is_slanted { SLANT * across } else { 0.0 };
        let is_picture = cluster.glyphs.iter().any(|&(glyph, _)| cluster.face.is_picture(glyph));
        if is_picture {
            let (lean, picture) = (-lean, cluster.face.picture(text));
            let start = "<svg xmlns='http://www.w3.org/2000/svg' width='1' height='1'>";
            self.pictures.push((
                glyph,
                format!("{start}<g transform='matrix({across} 0 {lean} {up} 0 0)'>{picture}</g></svg>"),
            ));
        } else {
            let mut path = BezPath::new();
            for &(glyph, [x, y]) in &cluster.glyphs {
                let mut outline = cluster.instance.outline(glyph);
                if cluster.is_thickened {
                    let by = Diagonal2::new(THICKENING * units, THICKENING * units);
                    outline = kurbo::expand_path(&outline, by, Join::Miter, 4.0, units / 4096.0);
                }
                let place = Affine::new([across, 0.0, lean, up, 0.0, 0.0])
                    * Affine::translate((f64::from(x), f64::from(y)));
                path.extend(outline.iter().map(|element| place * element));
            }
            write_outline(&path, &mut self.outlines);
        }
        self.starts.extend((self.outlines.len() as u32).to_be_bytes());
        self.advances.extend(words([key.advance, 0]));
        let is_upright =
            text.starts_with(|c| unicode_vo::char_orientation(c) == unicode_vo::Orientation::Upright);
        let plane = match is_picture || self.outlines.len() > before {
            false => BLANK,
            true if is_upright => UPRIGHT,
            true => SIDEWAYS,
        };
        char::from_u32(plane + u32::from(glyph)).expect("those planes have no surrogates")
    }

    pub fn file(&self) -> FontData {
        let face = &self.face;
        let metrics = face.font.metrics();
        let scaled = |length: Option<F48Dot16>, usual: f32| {
            let ems = length.map(|length| length.to_f32() / f32::from(face.font.units_per_em()));
            (ems.unwrap_or(usual) * self.em).round() as i16 as u16
        };
        let (line, len) = (metrics.h_line(), self.len());
        let [above, below] =
            [scaled(line.map(|line| line.ascender), 0.8), scaled(line.map(|line| line.descender), -0.2)];
        // Only the fields that usvg reads are set, by their offsets.
        // Lines and scripts lie where Chromium puts them, whatever the face says.
        let script = ((f32::from(above as i16) - f32::from(below as i16)) / 2.0) as u16;
        let os2 = [(0, 2), (16, script), (24, script), (28, above / 3), (86, scaled(metrics.x_height, 0.0))];
        let post = [(0, 3), (8, scaled(None, -0.1)), (10, scaled(None, 0.1))];
        let planes = [BLANK, SIDEWAYS, UPRIGHT].map(|plane| [plane + 1, plane + 0xfff0, 1]);
        let cmap = words([0, 1, 3, 10, 0, 12, 12, 0]).chain(longs([52, 0, 3])).chain(longs(planes.concat()));
        let tables: [(&[u8; 4], &[u8]); 10] = [
            (b"OS/2", &table(96, &os2)),
            (b"SVG ", &self.picture_table()),
            (b"cmap", &cmap.collect::<Vec<_>>()),
            (b"glyf", &self.outlines),
            (b"head", &table(54, &[(0, 1), (12, 0x5f0f), (14, 0x3cf5), (18, self.em as u16), (50, 1)])),
            (b"hhea", &table(36, &[(0, 1), (4, above), (6, below), (34, len)])),
            (b"hmtx", &self.advances),
            (b"loca", &self.starts),
            (b"maxp", &table(32, &[(0, 1), (4, len)])),
            (b"post", &table(32, &post)),
        ];
        let mut file: Vec<u8> = words([1, 0, tables.len() as u16, 128, 3, 32]).collect();
        let mut start = file.len() + 16 * tables.len();
        for (tag, table) in tables {
            file.extend(tag.iter().copied().chain(longs([0, start as u32, table.len() as u32])));
            start += table.len();
        }
        tables.iter().for_each(|(_, table)| file.extend_from_slice(table));
        FontData::new(file, 0)
    }

    fn picture_table(&self) -> Vec<u8> {
        let mut table: Vec<u8> = words([0, 0, 10, 0, 0, self.pictures.len() as u16]).collect();
        let mut start = 2 + 12 * self.pictures.len();
        for (glyph, picture) in &self.pictures {
            table.extend(words([*glyph; 2]).chain(longs([start as u32, picture.len() as u32])));
            start += picture.len();
        }
        self.pictures.iter().for_each(|(_, picture)| table.extend(picture.as_bytes()));
        table
    }
}

fn words(numbers: impl IntoIterator<Item = u16>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(u16::to_be_bytes)
}

fn longs(numbers: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(u32::to_be_bytes)
}

/// `len` bytes of zeros, but for these words at their offsets.
fn table(len: usize, fields: &[(usize, u16)]) -> Vec<u8> {
    let mut table = vec![0; len];
    fields.iter().for_each(|&(at, word)| table[at..at + 2].copy_from_slice(&word.to_be_bytes()));
    table
}

/// Appends an entry of `glyf`, unless the path is empty.
fn write_outline(path: &BezPath, out: &mut Vec<u8>) {
    // With each point is whether it lies on the outline.
    let (mut points, mut ends) = (Vec::<(Point, bool)>::new(), Vec::new());
    for element in path.iter() {
        match element {
            PathEl::MoveTo(end) | PathEl::LineTo(end) => points.push((end, true)),
            PathEl::QuadTo(control, end) => points.extend([(control, false), (end, true)]),
            PathEl::CurveTo(first, second, end) => {
                let curve = CubicBez::new(points.last().map_or(first, |last| last.0), first, second, end);
                points
                    .extend(curve.to_quads(1.0).flat_map(|(_, _, part)| [(part.p1, false), (part.p2, true)]));
            }
            PathEl::ClosePath => {
                ends.extend(points.len().checked_sub(1).and_then(|end| i16::try_from(end).ok()))
            }
        }
    }
    ends.dedup();
    let Some(&last) = ends.last() else { return };
    points.truncate(last as usize + 1);
    out.extend(
        words([ends.len() as u16, 0, 0, 0, 0]).chain(words(ends.iter().map(|&end| end as u16))).chain([0, 0]),
    );
    out.extend(points.iter().map(|&(_, is_on)| u8::from(is_on)));
    for axis in [|point: Point| point.x, |point: Point| point.y] {
        let mut at = 0.0;
        out.extend(words(points.iter().map(|&(point, _)| {
            let step = (axis(point) - at).round() as i16;
            at += f64::from(step);
            step as u16
        })));
    }
}
