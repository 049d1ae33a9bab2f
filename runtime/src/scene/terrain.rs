//! Draws painted materials: the tiles of their meshes that are in view, in the sprites' draw call.

use super::catalog::PatchSpec;
use super::list::{Item, is_smooth};
use super::{Affine, Backend, Bounds, Color, Paint, Scene, SpriteId, Vertex};
use crate::format::{Grid, Level, Material, PackedTile, Pattern, Rib, Tile, union};
use crate::{Error, Result};

/// A border narrower than this, in pixels of the target, cannot be seen and is left out.
const THINNEST_BORDER: f32 = 0.25;

/// Where a material lies and what covers it: all that drawing needs but its tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coating {
    grid: Grid,
    fill: Coat,
    border: Option<Coat>,
}

/// A [`Pattern`] whose sprite has been looked up.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Coat {
    sprite: SpriteId,
    size: [f32; 2],
    color: Color,
}

/// A level, or one material, that is ready to draw. It follows its name when the blobs change.
#[derive(Debug)]
pub struct Terrain {
    name: String,
    is_level: bool,
    generation: u32,
    bounds: Option<[f32; 4]>,
    layers: Vec<Layer>,
}

impl Terrain {
    /// Its grids and all that it draws, in pixels; `None` for a level with no materials.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds.map(to_bounds)
    }
}

#[derive(Debug)]
struct Layer {
    coating: Coating,
    tiles: Vec<Stored>,
}

/// A tile as it is stored, and decoded once it has been in view.
#[derive(Debug)]
struct Stored {
    bounds: [f32; 4],
    bytes: Vec<u8>,
    tile: Option<Tile>,
}

impl<B: Backend> Scene<B> {
    /// The level with this name. None of its meshes is decoded yet.
    pub fn level(&mut self, name: impl crate::NameOf<Level<'static>>) -> Result<Terrain> {
        let name = name.text();
        let level: Level = self.require_blob_of::<Level>(name)?.require(name)?;
        let materials: Vec<String> = level.materials.into_iter().map(String::from).collect();
        self.terrain(name, true, &materials)
    }

    /// The material with this name, alone.
    pub fn material(&mut self, name: impl crate::NameOf<Material<'static>>) -> Result<Terrain> {
        let name = name.text();
        self.terrain(name, false, &[name.into()])
    }

    /// How to draw tiles as this material's, such as those of a canvas.
    pub fn coating(&mut self, material: &Material<'_>) -> Result<Coating> {
        let mut coat = |Pattern { sprite, size, color }| {
            Ok::<_, Error>(Coat { sprite: self.sprite(sprite)?, size, color: Color(color) })
        };
        Ok(Coating {
            grid: material.grid,
            fill: coat(material.fill)?,
            border: material.border.map(coat).transpose()?,
        })
    }

    /// Draws the part of a terrain that is in view, through the current camera or transform. It
    /// starts no draw call, and meshes nothing.
    ///
    /// # Errors
    ///
    /// If a tile is damaged, or the blobs have changed and no longer have its name.
    pub fn draw_terrain(&mut self, terrain: &mut Terrain) -> Result<()> {
        if terrain.generation != self.generation() {
            *terrain =
                if terrain.is_level { self.level(&terrain.name)? } else { self.material(&terrain.name)? };
        }
        for Layer { coating, tiles } in &mut terrain.layers {
            let view = self.view_in_cells(coating.grid);
            let in_view = |stored: &Stored| to_bounds(stored.bounds).overlaps(&view);
            for stored in tiles.iter_mut().filter(|stored| in_view(stored) && stored.tile.is_none()) {
                let bytes = &stored.bytes;
                stored.tile = Some(PackedTile { bounds: stored.bounds, bytes }.unpack()?);
            }
            self.draw_tiles(
                coating,
                tiles.iter().filter(|stored| in_view(stored)).flat_map(|stored| &stored.tile),
            );
        }
        Ok(())
    }

    /// Draws the part of a canvas that is in view, as [`draw_terrain`](Self::draw_terrain) does.
    #[cfg(feature = "paint")]
    pub fn draw_canvas(&mut self, canvas: &crate::paint::Canvas, coating: &Coating) {
        let coating = Coating { grid: canvas.surface().grid(), ..*coating };
        let view = self.view_in_cells(coating.grid);
        self.draw_tiles(&coating, canvas.tiles_in(view.to_array()));
    }

    fn terrain(&mut self, name: &str, is_level: bool, materials: &[String]) -> Result<Terrain> {
        let generation = self.generation();
        let mut terrain =
            Terrain { name: name.into(), is_level, generation, bounds: None, layers: Vec::new() };
        for name in materials {
            let blob = self.require_blob_of::<Material>(name)?.clone();
            let material: Material = blob.require(name)?;
            let stored =
                |tile: &PackedTile<'_>| Stored { bounds: tile.bounds, bytes: tile.bytes.into(), tile: None };
            let (coating, tiles) = (self.coating(&material)?, material.tiles.iter().map(stored).collect());
            terrain.bounds = terrain.bounds.into_iter().chain([material.bounds()]).reduce(union);
            terrain.layers.push(Layer { coating, tiles });
        }
        Ok(terrain)
    }

    fn cells_to_target(&self, grid: Grid) -> Affine {
        self.list.transform * Affine::translate(grid.origin) * Affine::scale([grid.cell; 2])
    }

    /// The box around what the target shows of a grid.
    fn view_in_cells(&self, grid: Grid) -> Bounds {
        let to_cells = self.cells_to_target(grid).inverse();
        to_cells.map_or(Bounds::around([]), |to_cells| to_cells.onto(self.list.visible).bounds())
    }

    /// All the fills come first, since a border lies over its neighbours' fills too.
    fn draw_tiles<'t>(&mut self, coating: &Coating, tiles: impl Iterator<Item = &'t Tile> + Clone) {
        let Coating { grid, fill, border } = *coating;
        let (matrix, view) = (self.cells_to_target(grid), self.view_in_cells(grid));
        let Some(scale) = tiles.clone().next().map(|_| self.list.transform.lengths_squared()) else { return };
        let scale = scale[0].max(scale[1]).sqrt();
        let border = border.filter(|border| border.size[1] * scale >= THINNEST_BORDER);

        if let Some(item) = self.coat_item(fill, scale, [true; 2]) {
            let to_uv = Affine::scale(fill.size.map(f32::recip))
                * Affine::translate(grid.origin)
                * Affine::scale([grid.cell; 2]);
            for tile in tiles.clone().filter(|tile| to_bounds(tile.square()).overlaps(&view)) {
                if !self.list.admit(tile.vertices.len()) {
                    continue;
                }
                let first = self.list.push_rows(tile.vertices.iter().map(|&vertex| {
                    let cells = tile.position(vertex);
                    Vertex { position: matrix.apply(cells), uv: to_uv.apply(cells) }
                }));
                // An odd triangle is paired with one that has no area.
                let (pairs, odd) = tile.triangles.as_chunks::<2>();
                let pairs = pairs.iter().copied().chain(odd.iter().map(|&triangle| [triangle, [0; 3]]));
                self.list.items.extend(pairs.map(|pair| {
                    let corners = pair.map(|triangle| triangle.map(|corner| first + u32::from(corner)));
                    Item { shape: bytemuck::cast(corners), ..item }
                }));
                if coating.border.is_none() {
                    // A speck would swell visibly by a whole pixel.
                    let width = (grid.cell * scale / 2.0).min(1.0) / (grid.cell * scale);
                    self.push_fringe(tile, first, item, width, [matrix, to_uv]);
                }
            }
        }

        let Some(item) = border.and_then(|border| self.coat_item(border, scale, [true, false])) else {
            return;
        };
        for strip in
            tiles.flat_map(|tile| &tile.strips).filter(|strip| to_bounds(strip.bounds).overlaps(&view))
        {
            if !self.list.admit(3 * strip.ribs.len()) {
                continue;
            }
            let vertex = |[x, y, u, v]: [f32; 4]| Vertex { position: matrix.apply([x, y]), uv: [u, v] };
            let first = self.list.push_rows(strip.ribs.iter().flat_map(|rib| rib.vertices().map(vertex)));
            let halves: [[u32; 6]; 2] = bytemuck::cast(Rib::TRIANGLES);
            self.list.items.extend((1..strip.ribs.len() as u32).flat_map(|rib| {
                halves.map(|half| Item { shape: half.map(|corner| first + 3 * (rib - 1) + corner), ..item })
            }));
        }
    }

    /// Smooths the outline of a tile's fill, whose vertices start at the row `first`, with a strip outside it
    /// that fades over `width` cells. The matrices take cells to the target, and to the texture.
    fn push_fringe(&mut self, tile: &Tile, first: u32, item: Item, width: f32, [matrix, to_uv]: [Affine; 2]) {
        // The outline has no vertex on a sample, and each of its edges is in only one triangle.
        let on_outline =
            |at: &u16| tile.vertices[usize::from(*at)].iter().any(|&n| i32::from(n) % Tile::UNIT != 0);
        let mut edges = std::mem::take(&mut self.list.edges);
        edges.clear();
        let sides = tile.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        edges.extend(sides.filter(|edge| edge.iter().all(on_outline)));
        edges.sort_unstable();
        let outline = || edges.iter().filter(|&&[a, b]| edges.binary_search(&[b, a]).is_err());
        if !edges.is_empty() && self.list.admit(tile.vertices.len()) {
            // Each vertex gets a second, which first gathers the normals of the edges that meet there.
            let outer = self.list.push_rows(tile.vertices.iter().map(|_| Vertex::default()));
            let beyond: &mut [Vertex] = bytemuck::cast_slice_mut(&mut self.list.rows[outer as usize..]);
            for &ends in outline() {
                let [from, to] = ends.map(|at| tile.position(tile.vertices[usize::from(at)]));
                let out = [to[1] - from[1], from[0] - to[0]];
                let length = (out[0] * out[0] + out[1] * out[1]).sqrt().max(1e-6);
                for at in ends.map(usize::from) {
                    beyond[at].position = [0, 1].map(|i| beyond[at].position[i] + out[i] / length);
                }
                let [a, b] = ends.map(u32::from);
                let shape = [first + a, first + b, outer + b, first + a, outer + b, outer + a];
                self.list.items.push(Item { shape, word: item.word | Item::FRINGE, ..item });
            }
            for (beyond, &vertex) in beyond.iter_mut().zip(&tile.vertices) {
                // Where the outline leaves the tile, it has one edge, and both tiles mitre along their seam.
                let on_seam = vertex.map(|n| i32::from(n) % (Tile::SIDE * Tile::UNIT) == 0);
                let count = if on_seam.contains(&true) { 1.0 } else { 2.0 };
                let mean = [0, 1].map(|i| if on_seam[i] { 0.0 } else { beyond.position[i] / count });
                let reach = width / (mean[0] * mean[0] + mean[1] * mean[1]).max(0.25);
                let at = [0, 1].map(|i| tile.position(vertex)[i] + mean[i] * reach);
                *beyond = Vertex { position: matrix.apply(at), uv: to_uv.apply(at) };
            }
        }
        self.list.edges = edges;
    }

    /// An item for triangles in `coat`, but for their corners, at `scale` pixels of the target to one.
    fn coat_item(&mut self, coat: Coat, scale: f32, repeat: [bool; 2]) -> Option<Item> {
        let (entry, paint) = (self.entry(coat.sprite)?, Paint { tint: coat.color, ..Paint::PLAIN });
        let detail = coat.size.map(|side| (side * scale).powi(2));
        let (tier, halvings) = self.catalog.tier_for(&entry, detail, is_smooth(&entry, &paint))?;
        let spec = PatchSpec { piece: tier.pieces().next()?, halvings, repeat };
        let flags = (0..2).map(|i| u32::from(repeat[i]) * Item::REPEAT[i]).sum::<u32>() | Item::TRIANGLES;
        Some(Item {
            shape: [0; 6],
            tint: coat.color.0,
            word: self.extra(&entry, spec, Bounds::UNIT, &paint)? | flags,
        })
    }
}

fn to_bounds([left, top, right, bottom]: [f32; 4]) -> Bounds {
    Bounds { min: [left, top], max: [right, bottom] }
}
