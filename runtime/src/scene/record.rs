//! Drawing: turns sprites, quads and meshes into the items of the frame's list.

use super::catalog::{Entry, PatchSpec};
use super::list::{Item, is_smooth};
use super::{Affine, Backend, Bounds, Camera, Color, Draw, Paint, Scene, SpriteId, Vertex};

impl<B: Backend> Scene<B> {
    /// Shows what is drawn from here on through a camera.
    pub fn set_camera(&mut self, camera: Camera) {
        self.set_transform(camera.transform(self.list.size));
    }

    /// Sets any transform from the positions of later draws to the target's pixels.
    /// [`Affine::IDENTITY`] takes the camera away, and [`Affine::scale`] suits a scaled window.
    pub fn set_transform(&mut self, transform: Affine) {
        self.list.transform = transform;
    }

    /// The current transform from the positions of draws to the target's pixels.
    pub fn transform(&self) -> Affine {
        self.list.transform
    }

    /// Confines later draws to a rectangle of the target's pixels. It costs no draw call.
    pub fn set_clip(&mut self, clip: Option<Bounds>) {
        self.list.set_clip(clip.unwrap_or(Bounds::EVERYWHERE));
    }

    /// The part of the target that draws can reach: all of it, or the clip rectangle.
    pub fn clip(&self) -> Bounds {
        self.list.clip.intersect(&self.list.target())
    }

    /// Draws a sprite over what has been drawn so far. One that is out of view costs nothing more.
    #[inline(always)]
    pub fn draw(&mut self, sprite: SpriteId, draw: Draw) {
        let Some(entry) = self.entry(sprite) else { return };
        let size = draw.size.unwrap_or(entry.size);
        let insets = draw.size.and_then(|_| draw.nine_slice.or_else(|| self.catalog.nine_slice(sprite)));
        let quad = quad(&entry, &draw, self.list.transform);
        match insets {
            Some(insets) => self.push_slices(&{ entry }, quad, size, insets, &{ draw.paint }),
            None => {
                // Most transforms scale evenly. The size on screen then need not wait for the sine.
                let [a, b, c, d, ..] = self.list.transform.0;
                let detail = if (a, b) == (d, -c) || (a, b) == (-d, c) {
                    [0, 1].map(|i| (size[i] * draw.scale[i]).powi(2) * (a * a + b * b))
                } else {
                    std::hint::cold_path();
                    quad.lengths_squared()
                };
                self.push_whole(&entry, quad, detail, &draw.paint);
            }
        }
    }

    /// The matrix of a draw, as [`draw_affine`](Self::draw_affine) takes one: from the sprite's logical pixels to
    /// positions. `None` if no blob has the sprite any longer.
    pub fn matrix(&self, sprite: SpriteId, draw: Draw) -> Option<Affine> {
        let entry = self.catalog.entry(sprite)?;
        Some(quad(entry, &draw, Affine::IDENTITY) * Affine::scale(entry.size.map(f32::recip)))
    }

    /// Whether `point`, which is a position as the draw's own is, lies in the untrimmed rectangle of a sprite
    /// that is drawn so.
    pub fn hits(&self, sprite: SpriteId, draw: Draw, point: [f32; 2]) -> bool {
        let quad = self.catalog.entry(sprite).map(|entry| quad(entry, &draw, Affine::IDENTITY));
        quad.is_some_and(|quad| quad.covers([0.0, 0.0, 1.0, 1.0], point))
    }

    /// Draws a sprite under any matrix, which takes its logical pixels, counted from its untrimmed
    /// top left corner, to positions.
    #[inline]
    pub fn draw_affine(&mut self, sprite: SpriteId, matrix: Affine, paint: Paint) {
        let Some(entry) = self.entry(sprite) else { return };
        let quad = (self.list.transform * matrix).onto(Bounds { min: [0.0; 2], max: entry.size });
        self.push_quad(&entry, quad, &paint);
    }

    /// Draws the `region` of a sprite, in its logical pixels, under a matrix that takes those
    /// pixels, counted from the region's top left corner, to positions. Nothing outside the region
    /// bleeds in.
    pub fn draw_region(&mut self, sprite: SpriteId, region: Bounds, matrix: Affine, paint: Paint) {
        let Some(entry) = self.entry(sprite) else { return };
        let inside = region.intersect(&Bounds { min: [0.0; 2], max: entry.size });
        let matrix = self.list.transform * matrix * Affine::translate(region.min.map(|n| -n));
        let fraction = |point: [f32; 2]| [0, 1].map(|i| point[i] / entry.size[i]);
        let part = Bounds { min: fraction(inside.min), max: fraction(inside.max) };
        let whole = matrix.onto(Bounds { min: [0.0; 2], max: entry.size }).lengths_squared();
        // The region keeps two texels each way, so that one lies wholly inside it.
        let detail = [0, 1].map(|i| whole[i].max((2.0 / part.size()[i]).powi(2)));
        self.push_part(&entry, matrix.onto(inside), part, detail, &paint);
    }

    /// Fills a rectangle with a colour.
    pub fn fill(&mut self, rect: Bounds, color: Color) {
        self.draw(SpriteId::WHITE, Draw::rect(rect.min, rect.size()).tint(color));
    }

    /// Draws triangles, textured with a sprite, in the same draw call as sprites. `indices` names
    /// three of the `vertices` for each, and `matrix` takes the vertices to positions. A triangle
    /// that names a vertex that is not there is left out.
    pub fn draw_mesh<I: Copy + Into<u32>>(
        &mut self,
        sprite: SpriteId,
        vertices: impl IntoIterator<Item = Vertex>,
        indices: &[I],
        matrix: Affine,
        paint: Paint,
    ) {
        let Some(entry) = self.entry(sprite) else { return };
        let (matrix, first) = (self.list.transform * matrix, self.list.rows.len());
        let place = |vertex: Vertex| Vertex { position: matrix.apply(vertex.position), ..vertex };
        self.list.push_rows(vertices.into_iter().map(place));
        let placed: &[Vertex] = bytemuck::cast_slice(&self.list.rows[first..]);
        let count = placed.len() as u32;
        let bounds = Bounds::around(placed.iter().map(|vertex| vertex.position));
        let triangles = indices.as_chunks::<3>().0;
        let sound =
            |triangle: &[I; 3]| Some(triangle.map(I::into)).filter(|all| all.iter().all(|&i| i < count));

        let detail = mesh_detail(
            triangles.iter().filter_map(sound).map(|all| all.map(|i| placed[i as usize])),
            &entry,
        );
        let tier = self.catalog.tier_for(&entry, detail, is_smooth(&entry, &paint));
        let shown = tier.filter(|_| bounds.overlaps(&self.list.visible) && self.list.admit(0));
        let Some((tier, halvings)) = shown else { return self.list.rows.truncate(first) };
        for piece in tier.pieces() {
            let Some(word) = self.extra(&entry, PatchSpec::new(piece, halvings), Bounds::UNIT, &paint) else {
                return;
            };
            // What is left out, or left over, becomes a triangle without area.
            let corners = |triangle: Option<&[I; 3]>| {
                triangle.and_then(sound).unwrap_or_default().map(|index| first as u32 + index)
            };
            self.list.items.extend(triangles.chunks(2).map(|pair| Item {
                shape: bytemuck::cast([corners(pair.first()), corners(pair.get(1))]),
                tint: paint.tint.0,
                word: word | Item::TRIANGLES,
            }));
        }
    }

    #[inline(always)]
    pub(super) fn entry(&mut self, sprite: SpriteId) -> Option<Entry> {
        let entry = self.catalog.entry(sprite).copied();
        if entry.is_none() {
            self.list.missing += 1;
        }
        entry
    }

    /// The word of an item that shows the `part` of a sprite that a piece has; `None` if there is no room.
    #[inline]
    pub(super) fn extra(
        &mut self,
        entry: &Entry,
        spec: PatchSpec,
        part: Bounds,
        paint: &Paint,
    ) -> Option<u32> {
        let row = self.list.place(spec, &mut self.catalog);
        Some(self.list.push_extra(row, part, paint)? | self.list.style(entry, paint))
    }

    /// Draws a whole sprite where `quad` takes the unit square.
    #[inline(always)]
    pub(super) fn push_quad(&mut self, entry: &Entry, quad: Affine, paint: &Paint) {
        self.push_whole(entry, quad, quad.lengths_squared(), paint);
    }

    #[inline(always)]
    pub(super) fn push_whole(&mut self, entry: &Entry, quad: Affine, detail: [f32; 2], paint: &Paint) {
        if !quad.bounds().overlaps(&self.list.visible) {
            return;
        }
        let plain =
            paint.offset == [0; 4] && (!self.list.clipping || self.list.clip.contains(&quad.bounds()));
        match self.catalog.sole_piece(entry, detail, is_smooth(entry, paint)) {
            Some(spec) if plain => {
                let word = self.list.style(entry, paint) | self.list.place(spec, &mut self.catalog);
                self.list.items.push(Item::quad(quad, paint, word));
            }
            _ => self.push_part(&{ *entry }, quad, Bounds::UNIT, detail, &{ *paint }),
        }
    }

    /// Draws the `part` of a sprite, in fractions of its size, where `quad` takes the unit square.
    /// `detail` is the squared size on screen that chooses the tier.
    #[inline(never)]
    fn push_part(&mut self, entry: &Entry, quad: Affine, part: Bounds, detail: [f32; 2], paint: &Paint) {
        let tier = self.catalog.tier_for(entry, detail, is_smooth(entry, paint));
        let Some((tier, halvings)) = tier.filter(|_| quad.bounds().overlaps(&self.list.visible)) else {
            return;
        };
        let from_sprite = Affine::IDENTITY.onto(part).inverse();
        let Some(whole) = from_sprite.map(|from_sprite| quad * from_sprite) else { return };
        for spec in tier.pieces().map(|piece| PatchSpec::new(piece, halvings)) {
            if tier.piece_count > 1 {
                let reach = self.catalog.reach(spec);
                if !reach.overlaps(&part) || !whole.onto(reach).bounds().overlaps(&self.list.visible) {
                    continue;
                }
            }
            let word = self.extra(entry, spec, part, paint);
            self.list.items.extend(word.map(|word| Item::quad(quad, paint, word)));
        }
    }

    /// Draws a sprite stretched to `size`, but for its `insets`, where `quad` takes the unit square.
    #[inline(never)]
    fn push_slices(&mut self, entry: &Entry, quad: Affine, size: [f32; 2], insets: [f32; 4], paint: &Paint) {
        // Edges that do not fit shrink together.
        let cuts = |size: [f32; 2]| {
            [0, 1].map(|i| {
                let (before, after) = (insets[i].max(0.0), insets[i + 2].max(0.0));
                let length = size[i].abs().max(before + after);
                [0.0, before / length, 1.0 - after / length, 1.0]
            })
        };
        let (mut from, to) = (cuts(entry.size), cuts(size));
        let cell = |[xs, ys]: &[[f32; 4]; 2], x: usize, y: usize| Bounds {
            min: [xs[x], ys[y]],
            max: [xs[x + 1], ys[y + 1]],
        };
        // Edges that meet in the sprite leave no middle, so the line where they meet is stretched.
        for (cuts, side) in from.iter_mut().zip(entry.size) {
            if (cuts[2] - cuts[1]) * side < 0.1 {
                (cuts[1], cuts[2]) = (cuts[1] - 0.05 / side, cuts[2] + 0.05 / side);
            }
        }
        // The edges set the tier: they are what stays sharp.
        let unit = quad.lengths_squared();
        let detail = match insets == [0.0; 4] {
            true => unit,
            false => [0, 1].map(|i| unit[i] * (entry.size[i] / size[i]).powi(2)),
        };
        for (x, y) in (0..9).map(|slice| (slice % 3, slice / 3)) {
            if cell(&to, x, y).size().iter().all(|&side| side > 1e-6) {
                self.push_part(entry, quad.onto(cell(&to, x, y)), cell(&from, x, y), detail, paint);
            }
        }
    }
}

/// Where a draw, and then `transform`, take the unit square.
#[inline(always)]
fn quad(entry: &Entry, draw: &Draw, transform: Affine) -> Affine {
    let (size, pivot) = (draw.size.unwrap_or(entry.size), draw.pivot.unwrap_or(entry.pivot));
    let span = [0, 1].map(|i| size[i] * if draw.flip[i] { -draw.scale[i] } else { draw.scale[i] });
    let turn = if draw.rotation == 0.0 { Affine::IDENTITY } else { Affine::rotate(draw.rotation) };
    let [a, b, c, d, ..] = turn.0;
    let placed = Affine([a * span[0], b * span[0], c * span[1], d * span[1], 0.0, 0.0]);
    let quad = transform * placed.with_origin(draw.position);
    quad.with_origin(quad.apply(pivot.map(|n| -n)))
}

/// The squared size on screen of a whole sprite, at the average scale that `triangles` show it.
fn mesh_detail(triangles: impl Iterator<Item = [Vertex; 3]>, entry: &Entry) -> [f32; 2] {
    let area =
        |[a, b, c]: [[f32; 2]; 3]| ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs();
    let (on_screen, of_sprite) = triangles.fold((0.0, 0.0), |(on_screen, of_sprite), corners| {
        (on_screen + area(corners.map(|v| v.position)), of_sprite + area(corners.map(|v| v.uv)))
    });
    let scale_squared = on_screen / (of_sprite * entry.size[0] * entry.size[1]);
    entry.size.map(|side| side * side * scale_squared)
}
