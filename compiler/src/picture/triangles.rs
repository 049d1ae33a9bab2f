//! Draws textured triangles on the CPU, by the rules that the runtime's GPU does.
//!
//! Corners snap to a grid of 256ths of a pixel, and a pixel belongs to a triangle if its centre
//! does, in whole-number arithmetic. An edge that two triangles share so gives each pixel on it to
//! exactly one of them: no seam shows, and nothing is blended twice.

use deckle_runtime::armature::{Blend, Tint};

use super::{Alpha, Bitmap};

/// Grid steps in a pixel.
const GRID: i64 = 256;
/// The most samples along each axis of a pixel, where a picture is shrunk; each covers two texels.
pub const MAX_TAPS: f32 = 4.0;

/// What triangles are filled with.
pub struct Brush<'a> {
    /// Premultiplied.
    pub texture: &'a Bitmap,
    pub nearest: bool,
    pub tint: Tint,
    pub blend: Blend,
}

/// A picture that starts clear.
pub struct Canvas(Bitmap);

/// The pixels that a whole picture would cover, at the mean scale that `triangles` show it.
pub fn shown_area(vertices: &[[f32; 2]], uvs: &[[f32; 2]], triangles: &[u16]) -> f32 {
    let area = |points: &[[f32; 2]]| -> f32 {
        let corners = triangles
            .as_chunks::<3>()
            .0
            .iter()
            .map(|corners| corners.map(|corner| points[usize::from(corner)]));
        corners.map(|[a, b, c]| ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs()).sum()
    };
    area(vertices) / area(uvs).max(f32::MIN_POSITIVE)
}

impl Canvas {
    pub fn new(size: [u32; 2]) -> Self {
        Self(Bitmap::clear(size, Alpha::Premultiplied))
    }

    /// `vertices` are in pixels, and `uvs` in fractions of the texture. Further than a texel from the
    /// texture, nothing is drawn.
    pub fn fill(&mut self, vertices: &[[f32; 2]], uvs: &[[f32; 2]], triangles: &[u16], brush: &Brush<'_>) {
        let texels = |[u, v]: [f32; 2]| [u * brush.texture.size[0] as f32, v * brush.texture.size[1] as f32];
        for corners in triangles.as_chunks::<3>().0 {
            let corners = corners.map(usize::from);
            self.triangle(
                corners.map(|corner| vertices[corner]),
                corners.map(|corner| texels(uvs[corner])),
                brush,
            );
        }
    }

    pub fn finish(mut self) -> Bitmap {
        deckle_runtime::pixels::cover_light(&mut self.0.pixels);
        self.0
    }

    fn triangle(&mut self, corners: [[f32; 2]; 3], texels: [[f32; 2]; 3], brush: &Brush<'_>) {
        /// Far outside any picture, and small enough for products not to overflow.
        const FAR: f32 = (1 << 20) as f32;
        let mut snapped =
            corners.map(|corner| corner.map(|n| (n.clamp(-FAR, FAR) * GRID as f32).round() as i64));
        let [a, b, c] = snapped;
        match ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).signum() {
            0 => return,
            -1 => snapped.swap(1, 2),
            _ => {}
        }
        // How far the texture moves for a step across, and for one down.
        let [[bx, by], [cx, cy]] = [1, 2].map(|i| [0, 1].map(|axis| corners[i][axis] - corners[0][axis]));
        let [to_b, to_c] =
            [1, 2].map(|i| [0, 1].map(|axis| (texels[i][axis] - texels[0][axis]) / (bx * cy - by * cx)));
        let across = [0, 1].map(|axis| to_b[axis] * cy - to_c[axis] * by);
        let down = [0, 1].map(|axis| to_c[axis] * bx - to_b[axis] * cx);
        let taps = taps(across, down, brush.nearest);

        let [width, height] = self.0.size.map(i64::from);
        let (top, bottom) = (a[1].min(b[1]).min(c[1]) / GRID, a[1].max(b[1]).max(c[1]) / GRID + 1);
        for y in top.max(0)..bottom.min(height) {
            let columns = span(snapped, y, width);
            let row = &mut self.0.pixels.as_chunks_mut::<4>().0[(y * width) as usize..][columns.clone()];
            for (pixel, x) in row.iter_mut().zip(columns) {
                let [dx, dy] = [x as f32 + 0.5 - corners[0][0], y as f32 + 0.5 - corners[0][1]];
                let at = [0, 1].map(|axis| texels[0][axis] + across[axis] * dx + down[axis] * dy);
                if at
                    .iter()
                    .zip(brush.texture.size)
                    .any(|(at, side)| !(-1.0..=side as f32 + 1.0).contains(at))
                {
                    continue;
                }
                let mut sum = [0.0; 4];
                for tap in &taps {
                    let texel = brush.sample([at[0] + tap[0], at[1] + tap[1]]);
                    sum = std::array::from_fn(|i| sum[i] + texel[i]);
                }
                if sum[3] > 0.0 {
                    brush.paint(pixel, sum.map(|n| n / (255 * taps.len()) as f32));
                }
            }
        }
    }
}

/// Where to sample, from the texel at a pixel's centre.
fn taps(across: [f32; 2], down: [f32; 2], nearest: bool) -> Vec<[f32; 2]> {
    let steps = |[x, y]: [f32; 2]| {
        let count = if nearest { 1.0 } else { (libm::hypotf(x, y) / 2.0 - 0.01).ceil().clamp(1.0, MAX_TAPS) };
        (0..count as u32).map(move |step| [x, y].map(|n| n * ((step as f32 + 0.5) / count - 0.5)))
    };
    steps(down)
        .flat_map(|down| steps(across).map(move |across| [across[0] + down[0], across[1] + down[1]]))
        .collect()
}

/// The pixels of row `y` whose centres are in a clockwise triangle, or on its top or left edge.
fn span(corners: [[i64; 2]; 3], y: i64, width: i64) -> std::ops::Range<usize> {
    let (mut start, mut end) = (0, width);
    for (from, to) in [0, 1, 2].map(|i| (corners[i], corners[(i + 1) % 3])) {
        let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
        let owns_edge = dy < 0 || (dy == 0 && dx > 0);
        // Column x is inside if `inside - x * step` is not negative.
        let inside = dx * (y * GRID + GRID / 2 - from[1]) - dy * (GRID / 2 - from[0]) - i64::from(!owns_edge);
        match dy * GRID {
            0 if inside < 0 => end = 0,
            0 => {}
            step if step > 0 => end = end.min(inside.div_euclid(step) + 1),
            step => start = start.max(-inside.div_euclid(-step)),
        }
    }
    let start = start.min(width);
    start as usize..end.max(start) as usize
}

impl Brush<'_> {
    /// The colour at a point, in texels. Beyond the texture its edge repeats.
    #[inline]
    fn sample(&self, at: [f32; 2]) -> [f32; 4] {
        let [(left, right, across), (top, bottom, down)] = [0, 1].map(|axis| {
            let last = self.texture.size[axis] as usize - 1;
            let centred =
                if self.nearest { (at[axis] + 1.0 / 256.0).floor() } else { at[axis] - 0.5 }.max(0.0);
            let before = (centred as u32 as usize).min(last);
            (before, (before + 1).min(last), (centred - before as f32).min(1.0))
        });
        let (texels, width) = (self.texture.pixels.as_chunks::<4>().0, self.texture.size[0] as usize);
        let mix =
            |from: [f32; 4], to: [f32; 4], p: f32| std::array::from_fn(|i| from[i] + (to[i] - from[i]) * p);
        let [upper, lower] = [top, bottom].map(|y| {
            mix(texels[y * width + left].map(f32::from), texels[y * width + right].map(f32::from), across)
        });
        mix(upper, lower, down)
    }

    /// Tints a premultiplied `texel`, and blends it into `pixel`.
    #[inline]
    fn paint(&self, pixel: &mut [u8; 4], texel: [f32; 4]) {
        let opacity = (self.tint[3].clamp(0.0, 1.0) + self.tint[7]).clamp(0.0, 1.0);
        let colour = |i: usize| {
            (texel[i] * self.tint[i].min(1.0) + self.tint[4 + i] * texel[3]).max(0.0).min(texel[3])
        };
        let over = [colour(0), colour(1), colour(2), texel[3]].map(|n| n * opacity);
        let under = pixel.map(|n| f32::from(n) / 255.0);
        let blended: [f32; 4] = match self.blend {
            Blend::Normal => std::array::from_fn(|i| over[i] + under[i] * (1.0 - over[3])),
            Blend::Add => [over[0] + under[0], over[1] + under[1], over[2] + under[2], under[3]],
            Blend::Multiply => {
                std::array::from_fn(|i| over[i] * (under[i] + 1.0 - under[3]) + under[i] * (1.0 - over[3]))
            }
            Blend::Screen => std::array::from_fn(|i| over[i] + under[i] * (1.0 - over[i])),
        };
        *pixel = blended.map(|n| (n * 255.0 + 0.5) as u8);
    }
}
