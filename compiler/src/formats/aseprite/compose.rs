//! Lays the cels of a frame over each other.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use aseprite::{AsepriteFile, BlendMode, Cel, CelKind, ColorMode, Layer, LayerKind, TilesetData};

use super::blend;
use super::chunks::{Document, damaged};
use crate::limits;
use crate::picture::blend::{Pixel, times};
use crate::picture::{Alpha, Bitmap};

/// In the header: whether layers have an opacity.
const HAS_OPACITY: u32 = 1;
/// Whether a group is drawn by itself, and then laid on with its own opacity and blend mode.
const HAS_GROUP_BLENDING: u32 = 2;

pub struct Composer<'d> {
    sprite: &'d AsepriteFile,
    palettes: &'d BTreeMap<usize, [Pixel; 256]>,
    /// The visible layers that are drawn into each group; under `None`, into the frame.
    members: BTreeMap<Option<usize>, Vec<usize>>,
    /// Pixels that have been laid on so far. Linked cels and tiles repeat those of the file.
    work: u64,
}

impl<'d> Composer<'d> {
    /// The error is a cause.
    pub fn new(Document { sprite, palettes }: &'d Document) -> Result<Self, String> {
        let (mut members, mut is_shown) = (BTreeMap::<_, Vec<_>>::new(), Vec::<bool>::new());
        // How many groups hold a canvas while each layer is drawn.
        let mut levels = Vec::<usize>::new();
        let has_groups = sprite.flags() & HAS_GROUP_BLENDING != 0;
        for (index, layer) in sprite.layers().iter().enumerate() {
            is_shown
                .push(layer.visible && !layer.reference_layer && layer.parent.is_none_or(|it| is_shown[it]));
            let has_canvas = has_groups && is_shown[index] && layer.kind == LayerKind::Group;
            levels.push(layer.parent.map_or(0, |it| levels[it]) + usize::from(has_canvas));
            if is_shown[index] && (has_groups || layer.kind != LayerKind::Group) {
                members.entry(layer.parent.filter(|_| has_groups)).or_default().push(index);
            }
        }
        let depth = levels.into_iter().max().unwrap_or(0);
        if depth > limits::ASEPRITE_DEPTH {
            return Err(format!("has groups more than {} levels deep", limits::ASEPRITE_DEPTH));
        }
        if depth as u64 * u64::from(sprite.width()) * u64::from(sprite.height()) > limits::GROUP_PIXELS {
            return Err(format!("has more than {} pixels in groups inside each other", limits::GROUP_PIXELS));
        }
        Ok(Self { sprite, palettes, members, work: 0 })
    }

    /// The error is a cause.
    pub fn frame(&mut self, frame: usize) -> Result<Bitmap, String> {
        self.group(None, frame)
    }

    fn group(&mut self, group: Option<usize>, frame: usize) -> Result<Bitmap, String> {
        let sprite = self.sprite;
        let mut canvas = Bitmap::clear([sprite.width().into(), sprite.height().into()], Alpha::Straight);
        let mut order = self.members.get(&group).cloned().unwrap_or_default();
        order.sort_by_cached_key(|&index| {
            let cel = sprite.layer_ref(index).and_then(|layer| sprite.cel(layer, frame));
            let lift = cel.map_or(0, |cel| isize::from(cel.z_index));
            (index as isize + lift, lift)
        });
        for index in order {
            let layer = &sprite.layers()[index];
            let opacity = if sprite.flags() & HAS_OPACITY == 0 { 255 } else { layer.opacity };
            match sprite.layer_ref(index).map(|layer| sprite.resolve_cel(layer, frame)) {
                Some(Some(cel)) => self.cel(&mut canvas, layer, cel, times(opacity, cel.opacity), frame)?,
                Some(None) => {}
                None => {
                    self.spend(canvas.pixels.len() / 4)?;
                    let inner = self.group(Some(index), frame)?;
                    blend::row(
                        canvas.pixels.as_chunks_mut().0,
                        inner.pixels.as_chunks().0,
                        layer.blend_mode,
                        opacity,
                    );
                }
            }
        }
        Ok(canvas)
    }

    fn cel(
        &mut self,
        canvas: &mut Bitmap,
        layer: &Layer,
        cel: &Cel,
        opacity: u8,
        frame: usize,
    ) -> Result<(), String> {
        let (sprite, mode) = (self.sprite, layer.blend_mode);
        let depth = sprite.color_mode().bytes_per_pixel();
        let colors = Colors {
            mode: sprite.color_mode(),
            palette: self.palettes.range(..=frame).next_back().map_or(&[[0; 4]; 256], |(_, palette)| palette),
            clear: (!layer.background).then_some(sprite.transparent_index()),
        };
        match (&cel.kind, layer.kind) {
            (CelKind::Raw { pixels, x, y } | CelKind::Compressed { pixels, x, y, .. }, _) => {
                let size = [pixels.width, pixels.height].map(usize::from);
                self.spend(size[0] * size[1])?;
                let samples = pixels.data.get(..size[0] * size[1] * depth).ok_or_else(damaged)?;
                lay(canvas, [*x, *y].map(i64::from), size, &colors.of(samples), mode, opacity);
            }
            (
                CelKind::Tilemap {
                    width,
                    tiles,
                    x,
                    y,
                    tile_id_bitmask,
                    x_flip_bitmask,
                    y_flip_bitmask,
                    d_flip_bitmask,
                    ..
                },
                LayerKind::Tilemap { tileset_index },
            ) => {
                let set = sprite.tilesets().iter().find(|set| set.id == tileset_index).ok_or_else(damaged)?;
                let TilesetData::Embedded { pixels, .. } = &set.data else {
                    return Err(format!("has a layer, `{}`, whose tiles are in another file", layer.name));
                };
                let size = [set.tile_width, set.tile_height].map(usize::from);
                let (len, columns) = (size[0] * size[1] * depth, usize::from(*width));
                self.spend(tiles.len().saturating_mul((size[0] * size[1]).max(1)))?;
                for (index, tile) in tiles.iter().enumerate() {
                    let id = (tile & tile_id_bitmask) as usize;
                    let samples = pixels.get(id.saturating_mul(len)..).and_then(|rest| rest.get(..len));
                    let Some(samples) = samples.filter(|_| id > 0 || !set.flags.empty_tile_is_zero()) else {
                        continue;
                    };
                    let flips = [x_flip_bitmask, y_flip_bitmask, d_flip_bitmask].map(|mask| tile & mask != 0);
                    let at = [
                        i64::from(*x) + (index % columns * size[0]) as i64,
                        i64::from(*y) + (index / columns * size[1]) as i64,
                    ];
                    lay(canvas, at, size, &flipped(colors.of(samples), size, flips), mode, opacity);
                }
            }
            _ => return Err(damaged()),
        }
        Ok(())
    }

    fn spend(&mut self, pixels: usize) -> Result<(), String> {
        self.work = self.work.saturating_add(pixels as u64);
        if self.work > limits::LAID_PIXELS {
            return Err(format!("has more than {} pixels in the layers of its frames", limits::LAID_PIXELS));
        }
        Ok(())
    }
}

/// What the samples of a layer stand for.
struct Colors<'d> {
    mode: ColorMode,
    palette: &'d [Pixel; 256],
    /// The index of no colour, which a background does not have.
    clear: Option<u8>,
}

impl Colors<'_> {
    fn of<'s>(&self, samples: &'s [u8]) -> Cow<'s, [Pixel]> {
        let indexed =
            |&index: &u8| if Some(index) == self.clear { [0; 4] } else { self.palette[usize::from(index)] };
        match self.mode {
            ColorMode::Indexed => samples.iter().map(indexed).collect(),
            ColorMode::Grayscale => {
                samples.as_chunks::<2>().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
            }
            _ => Cow::Borrowed(samples.as_chunks().0),
        }
    }
}

/// A tile that is mirrored in its diagonal, and then across and down, as far as `flips` say.
fn flipped(tile: Cow<'_, [Pixel]>, [width, height]: [usize; 2], flips: [bool; 3]) -> Cow<'_, [Pixel]> {
    if flips == [false; 3] {
        return tile;
    }
    let [across, down, diagonal] = flips;
    let pixel = |index: usize| {
        let (x, y) = (index % width, index / width);
        let (x, y) = (if across { width - 1 - x } else { x }, if down { height - 1 - y } else { y });
        let (x, y) = if diagonal { (y, x) } else { (x, y) };
        if x < width && y < height { tile[y * width + x] } else { [0; 4] }
    };
    (0..tile.len()).map(pixel).collect()
}

/// Lays on what the canvas shows of `pixels`, whose top left corner is `at`.
fn lay(canvas: &mut Bitmap, at: [i64; 2], size: [usize; 2], pixels: &[Pixel], mode: BlendMode, opacity: u8) {
    let [columns, rows]: [Range<usize>; 2] = [0, 1].map(|axis| {
        let edge = |edge: i64| (edge - at[axis]).clamp(0, size[axis] as i64) as usize;
        edge(0)..edge(canvas.size[axis].into())
    });
    let width = i64::from(canvas.size[0]);
    for row in rows.filter(|_| !columns.is_empty()) {
        let start = (at[1] + row as i64) * width + at[0] + columns.start as i64;
        let target = &mut canvas.pixels.as_chunks_mut().0[start as usize..];
        blend::row(target, &pixels[row * size[0]..][columns.clone()], mode, opacity);
    }
}
