//! Gives every image a place on a sheet. It sees sizes, never pixels.

mod estimate;
mod fill;
mod groups;
pub mod pages;
mod placer;
mod search;

use deckle_runtime::format::wire::Sheet;
use deckle_runtime::format::{Encoding, Id, Rect, SheetFormat};
use fill::{Layout, Set};
use groups::{Group, groups};
use placer::{MaxRects, Placer, RectanglePack};
use rustc_hash::FxHashMap;

use crate::assets::Made;
use crate::config::{Atlas, Config, Packer};
use crate::faults::Fault;
use crate::picture::cut;
use crate::store::{BakedImage, BakedSprite};

type Size = [u32; 2];

fn area(size: Size) -> u64 {
    u64::from(size[0]) * u64::from(size[1])
}

/// The most cells for which the default also tries rectangle-pack, whose time is quadratic.
const SMALL_SET: usize = 256;

/// Where one image lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub sheet: Id,
    pub rect: Rect,
    pub border: [u8; 4],
}

/// The sheets of a blob, with no images listed yet, and the place of every image.
#[derive(Default)]
pub struct Packing<'a> {
    pub sheets: Vec<Sheet>,
    /// The pixels of the shared sheets that images and their borders fill.
    pub filled: u64,
    /// By image and group. Without a group, it is the first place that the image has.
    shared: FxHashMap<(BakedImage, Option<&'a str>), Place>,
    streamed: FxHashMap<BakedImage, Place>,
    /// The groups that no rule asked for and that fit no page. Their sprites are packed as loose ones.
    dissolved: Vec<&'a str>,
}

impl<'a> Packing<'a> {
    /// Packs `sprites`, which are sorted by name.
    pub fn new(sprites: &[Made<'a>], config: &Config) -> Result<Self, Vec<Fault>> {
        let (streamed, shared): (Vec<Made<'a>>, Vec<Made<'a>>) = sprites
            .iter()
            .filter(|(sprite, _)| !sprite.tiers.is_empty())
            .partition(|(sprite, _)| sprite.stand_in.is_some());
        let mut packing = Self::default();
        let groups = groups(&shared, config)?;
        for encoding in [Encoding::Straight, Encoding::Bc7] {
            let here = |sprite: &&BakedSprite| sheet_format(sprite) == encoding.format();
            let sprites: Vec<_> = shared.iter().map(|(sprite, _)| *sprite).filter(here).collect();
            let groups: Vec<_> = groups.iter().filter(|group| here(&group.sprites[0])).collect();
            if !sprites.is_empty() {
                packing.add_shared(&sprites, &groups, encoding, config)?;
            }
        }
        for image in streamed.iter().flat_map(|(sprite, _)| sprite.pieces()).map(|piece| piece.image) {
            if !packing.streamed.contains_key(&image) {
                packing.streamed.insert(image, place(image, packing.sheets.len(), [0, 0], &config.atlas));
                let size = cell(image.size, image.encoding, &config.atlas);
                packing.sheets.push(Sheet {
                    size,
                    format: image.encoding.format(),
                    streamed: true,
                    images: Vec::new(),
                });
            }
        }
        Ok(packing)
    }

    /// Where `image`, a piece of `sprite`, lies.
    pub fn place(&self, sprite: &'a BakedSprite, image: BakedImage) -> Place {
        match sprite.stand_in {
            Some(_) => self.streamed[&image],
            None => self.shared[&(image, self.group(sprite))],
        }
    }

    /// The group that `sprite` shares its sheet with.
    pub fn group(&self, sprite: &'a BakedSprite) -> Option<&'a str> {
        sprite.group.as_deref().filter(|group| !self.dissolved.contains(group))
    }

    /// Adds the shared sheets of one format, which `encoding` stands for.
    fn add_shared(
        &mut self,
        sprites: &[&'a BakedSprite],
        groups: &[&Group<'a>],
        encoding: Encoding,
        config: &Config,
    ) -> Result<(), Vec<Fault>> {
        let atlas = &config.atlas;
        let (mut images, mut indices) = (Vec::new(), FxHashMap::default());
        indices.reserve(sprites.len());
        self.shared.reserve(sprites.len());
        for image in sprites.iter().flat_map(|sprite| sprite.pieces()).map(|piece| piece.image) {
            indices.entry(image).or_insert_with(|| {
                images.push(image);
                images.len() - 1
            });
        }
        let cells_of = |group: &Group<'a>| -> Vec<usize> {
            group
                .sprites
                .iter()
                .flat_map(|sprite| sprite.pieces())
                .map(|piece| indices[&piece.image])
                .collect()
        };
        let page = cut::page(atlas, encoding);
        let placers = placers(atlas.packer, images.len());
        let set_of = |groups: &[&Group<'a>]| {
            Set::new(
                images.iter().map(|image| cell(image.size, encoding, atlas)).collect(),
                groups.iter().map(|group| cells_of(group)).collect(),
            )
        };
        let (mut set, mut kept) = (set_of(groups), Vec::new());
        for (index, &group) in groups.iter().enumerate() {
            match group.is_asked_for() || set.group_fits(index, [page; 2], placers[0]) {
                true => kept.push(group),
                false => self.dissolved.push(group.name),
            }
        }
        if kept.len() < groups.len() {
            set = set_of(&kept);
        }
        let groups = kept;
        let layouts = placers.iter().filter_map(|&placer| search::tightest(&set, page, placer));
        let rank = |layout: &Layout| {
            (if groups.is_empty() { 0 } else { layout.sheets.len() }, layout.shape().cost())
        };
        let Some(layout) = layouts.min_by_key(rank) else {
            let unfit =
                groups.iter().enumerate().filter(|(index, _)| !set.group_fits(*index, [page; 2], placers[0]));
            return Err(unfit.map(|(_, group)| group.too_large(encoding, config, placers[0])).collect());
        };

        let mut places = FxHashMap::default();
        for (sheet, cells) in layout.sheets.iter().enumerate() {
            for &(index, corner) in cells {
                let place = place(images[index], self.sheets.len(), corner, atlas);
                self.filled += area(cell(images[index].size, encoding, atlas));
                self.shared.entry((images[index], None)).or_insert(place);
                if !groups.is_empty() {
                    places.insert((index, sheet), place);
                }
            }
            self.sheets.push(Sheet {
                size: layout.size,
                format: encoding.format(),
                streamed: false,
                images: Vec::new(),
            });
        }
        for (group, &sheet) in groups.iter().zip(&layout.group_sheets) {
            let entry = |index: usize| ((images[index], Some(group.name)), places[&(index, sheet)]);
            self.shared.extend(cells_of(group).into_iter().map(entry));
        }
        Ok(())
    }
}

fn placers(packer: Packer, cells: usize) -> &'static [&'static dyn Placer] {
    match packer {
        Packer::Auto if cells <= SMALL_SET => &[&MaxRects, &RectanglePack],
        Packer::Auto | Packer::MaxRects => &[&MaxRects],
        Packer::RectanglePack => &[&RectanglePack],
    }
}

/// The format of the sheets that a sprite with tiers goes on.
fn sheet_format(sprite: &BakedSprite) -> SheetFormat {
    sprite.tiers[0].pieces[0].image.encoding.format()
}

/// The size of an image with its border.
fn cell(size: Size, encoding: Encoding, atlas: &Atlas) -> Size {
    with_border(size, cut::border(size, encoding, atlas))
}

fn with_border(size: Size, border: [u8; 4]) -> Size {
    let [left, top, right, bottom] = border.map(u32::from);
    [left + size[0] + right, top + size[1] + bottom]
}

fn place(image: BakedImage, sheet: usize, corner: [u32; 2], atlas: &Atlas) -> Place {
    let border = cut::border(image.size, image.encoding, atlas);
    let rect = Rect::new([0, 1].map(|axis| corner[axis] + u32::from(border[axis])), image.size);
    Place { sheet: sheet as Id, rect, border }
}
