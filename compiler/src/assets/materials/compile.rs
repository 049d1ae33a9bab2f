//! One material's job: its source to bits, its bits to meshes, and both to a record.

use std::sync::Arc;

use deckle_runtime::format::wire::Material;
use deckle_runtime::format::{Edge, Grid, PackedTile, Pattern};
use deckle_runtime::paint::{Bits, Surface};
use rayon::prelude::*;
use serde::Serialize;

use super::stand_ins::Look;
use super::textures::{Texture, Textures};
use crate::config::materials::MaterialSettings;
use crate::discover::File;
use crate::discover::hash;
use crate::faults::{Fault, Level};
use crate::formats::dungeondraft::Painting;
use crate::formats::shape::Shape;
use crate::formats::{self, outlines};
use crate::job::{Context, Job};
use crate::limits::OUTLINE_VERTICES;

const JITTER: f32 = 0.2;

/// The pixels that one pixel of a mask stands for, unless a rule says.
const MASK_CELL: f32 = 16.0;

pub enum Source<'a> {
    Mask { entrances: Option<&'a File> },
    Paths,
    Map(Painting),
}

/// A material, as its level's job knows it.
#[derive(Serialize)]
pub struct Member<'a> {
    pub name: String,
    /// What a rule or a map says.
    layer: Option<i32>,
    /// The SVG that it is made from, which may say for itself.
    paths: Option<&'a str>,
}

impl Member<'_> {
    /// Its layer, and its order within that.
    pub fn stacking(&self, cx: &Context<'_>) -> (i32, u32) {
        // The material's own job says what is wrong with its file.
        let own = self.paths.and_then(|path| outlines::stacking(cx, cx.content().folder.get(path)?).ok());
        let (layer, order) = own.unwrap_or_default();
        (self.layer.unwrap_or(layer), order)
    }
}

pub struct Planned<'a> {
    name: String,
    file: &'a File,
    source: Source<'a>,
    settings: MaterialSettings<'a>,
    look: Look,
    fill: Arc<Texture<'a>>,
    border: Option<Arc<Texture<'a>>>,
}

impl<'a> Planned<'a> {
    pub fn new(
        name: String,
        file: &'a File,
        source: Source<'a>,
        settings: MaterialSettings<'a>,
        textures: &mut Textures<'a>,
    ) -> Self {
        let look = match &source {
            Source::Map(painting) => Look::of(&painting.kind).colored(painting.colors),
            _ => Look::of(name.rsplit('/').next().unwrap_or_default()),
        };
        let fill = textures.get(settings.fill, look.fill, file);
        // A map always has borders. Elsewhere a fill of one's own does not ask for one.
        let stands_in = matches!(source, Source::Map(_)) || settings.fill.is_none();
        let bordered = settings.border.map_or(stands_in, |border| border.is_some());
        let border = bordered.then(|| textures.get(settings.border.flatten(), look.border, file));
        Self { name, file, source, settings, look, fill, border }
    }

    pub fn member(&self) -> Member<'a> {
        Member {
            name: self.name.clone(),
            layer: self.settings.layer.or(self.painting().map(|painting| painting.layer)),
            paths: matches!(self.source, Source::Paths).then_some(self.file.path.as_str()),
        }
    }

    pub fn job(self) -> Job<'a> {
        let textures = [Some(&self.fill), self.border.as_ref()]
            .map(|texture| texture.map(|texture| (texture.name.clone(), texture.reading)));
        let entrances = if let Source::Mask { entrances } = self.source { entrances } else { None };
        let recipe = (self.settings.clone(), textures, entrances.map(|file| &file.path));
        let place = self.painting().map(|painting| painting.place.clone());
        let mut job = Job::new(self.name.clone(), &self.file.path, &recipe, move |cx| self.compile(cx));
        job.place = place;
        job
    }

    fn painting(&self) -> Option<&Painting> {
        if let Source::Map(painting) = &self.source { Some(painting) } else { None }
    }

    fn compile(&self, cx: &Context<'_>) -> Result<(), Fault> {
        let (settings, look) = (&self.settings, &self.look);
        let Shape { grid, bits, entrances, seed, smooth, layer } = self.shape(cx)?;
        let edge = Edge {
            jitter: settings.jitter.unwrap_or(JITTER),
            seed: settings.seed.unwrap_or(seed),
            smooth: settings.smooth.unwrap_or(smooth),
        };
        let vertices = deckle_runtime::stored::edge_count(&bits) * if edge.smooth { 4 } else { 1 };
        if vertices > OUTLINE_VERTICES {
            let cause =
                format!("has {vertices} vertices in its outlines, and the most is {OUTLINE_VERTICES}");
            let fault = self.file.fault(cause).help("make it smaller or less noisy, or split it");
            return Err(Fault { place: self.painting().map(|painting| painting.place.clone()), ..fault });
        }

        // A stand-in is sized by the grid; in a map, by the cave's, so that all are to one scale.
        let unit = grid.cell / self.painting().map_or(1.0, |painting| painting.coarseness);
        let fill = self.fill.pattern(cx, 0, settings.fill_size, settings.color, (unit, look.colors[0]))?;
        let border = self.border.as_ref().map(|border| {
            border.pattern(cx, 1, settings.border_width, settings.border_color, (unit, look.colors[1]))
        });
        let border: Option<Pattern<'_>> = border.transpose()?;
        let surface = Surface::new(grid, edge, bits)
            .with_entrances(entrances)
            .with_border(border.map(|border| border.size));
        let tiles: Vec<_> = surface
            .mesh()
            .into_par_iter()
            .filter_map(|tile| Some((tile.bounds()?, hash::encode(&tile))))
            .collect();
        cx.record(&Material {
            name: &self.name,
            grid,
            edge,
            layer: settings.layer.unwrap_or(layer),
            texture: self.painting().and_then(|painting| painting.texture.as_deref()),
            fill,
            border,
            bits: &surface.bits().to_packed(),
            entrances: &surface.entrances().map(Bits::to_packed).unwrap_or_default(),
            tiles: tiles.iter().map(|(bounds, bytes)| PackedTile { bounds: *bounds, bytes }).collect(),
        });
        Ok(())
    }

    fn shape(&self, cx: &Context<'_>) -> Result<Shape, Fault> {
        let (file, cell) = (self.file, self.settings.cell);
        let mask = |file: &File| {
            let (picture, _) = formats::still(cx, file, false)?;
            Ok::<_, Fault>(Bits::from_mask(picture.size, picture.pixels.as_chunks().0))
        };
        match &self.source {
            Source::Map(painting) => {
                cx.depend(&file.path);
                Ok(painting.shape(cell))
            }
            Source::Paths => outlines::read(cx, file, cell, self.settings.allow_unsupported),
            Source::Mask { entrances: beside } => {
                let (bits, entrances) = (mask(file)?, beside.map(mask).transpose()?);
                if let Some(beside) =
                    beside.filter(|_| entrances.iter().any(|open| open.size() != bits.size()))
                {
                    let [width, height] = bits.size();
                    let fault = beside.fault(format!("is not of the size of `{}`", file.path));
                    return Err(fault.help(format!("make it {width} by {height} pixels")));
                }
                if bits.is_blank() {
                    cx.note(
                        Level::Hint,
                        &file.path,
                        "no pixel of this mask is both light and opaque, so it is empty",
                    );
                }
                let grid = Grid::of_mask(bits.size(), cell.unwrap_or(MASK_CELL));
                Ok(Shape { grid, bits, entrances, seed: 0, smooth: false, layer: 0 })
            }
        }
    }
}
