//! Grids to test on, and measures of their geometry that owe nothing to the mesher.

use deckle_runtime::format::{Edge, Grid, Tile};
use deckle_runtime::paint::{Bits, Surface};
use fastrand::Rng;

pub type Point = [f64; 2];

/// A surface whose sample (x, y) is at pixel (x, y).
pub fn surface(bits: Bits, edge: Edge) -> Surface {
    Surface::new(Grid { size: bits.size(), origin: [0.0; 2], cell: 1.0 }, edge, bits)
}

/// Rows of text, in which `#` is set.
pub fn drawn(rows: &[&str]) -> Bits {
    Bits::from_fn([rows[0].len() as u32, rows.len() as u32], |x, y| {
        rows[y as usize].as_bytes()[x as usize] == b'#'
    })
}

/// Noise, waves or both, on a grid that often ends on or beside a tile's seam.
pub fn random_bits(rng: &mut Rng) -> Bits {
    let size =
        [(); 2].map(|()| if rng.bool() { rng.u32(1..90) } else { 32 * rng.u32(1..3) - 2 + rng.u32(..4) });
    let noise = rng.choice([0.0, 0.0, 0.003, 0.03, 0.3, 0.5]).unwrap();
    let [a, b, c, level] = [0.3, 0.3, 6.0, 4.0].map(|most| rng.f32() * most);
    Bits::from_fn(size, |x, y| {
        let (x, y) = (x as f32, y as f32);
        ((x * a + c).sin() + (y * b + (x * 0.1).sin() * c).sin() > 1.5 - level) != (rng.f32() < noise)
    })
}

pub fn random_edge(rng: &mut Rng) -> Edge {
    Edge { jitter: rng.choice([0.0, 0.2, 0.2, 0.5]).unwrap(), seed: rng.u32(..), smooth: rng.u8(..3) == 0 }
}

pub fn triangles(tiles: &[Tile]) -> Vec<[Point; 3]> {
    let of = |tile: &Tile| -> Vec<_> {
        let corner = |at: u16| tile.position(tile.vertices[usize::from(at)]).map(f64::from);
        tile.triangles.iter().map(|triangle| triangle.map(corner)).collect()
    };
    tiles.iter().flat_map(of).collect()
}

pub fn loops(surface: &Surface) -> Vec<Vec<Point>> {
    surface
        .outlines()
        .iter()
        .map(|outline| outline.points.iter().map(|point| point.map(f64::from)).collect())
        .collect()
}

pub fn sides(polygon: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    (0..polygon.len()).map(|at| [polygon[at], polygon[(at + 1) % polygon.len()]])
}

/// Positive if the polygon runs clockwise on a screen.
pub fn area(polygon: &[Point]) -> f64 {
    sides(polygon).map(|[a, b]| a[0] * b[1] - a[1] * b[0]).sum::<f64>() / 2.0
}

pub fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// How many times the loops run clockwise round a point.
pub fn winding(loops: &[Vec<Point>], point: Point) -> i32 {
    let crossing = |[a, b]: [Point; 2]| {
        let down = i32::from(b[1] > point[1]) - i32::from(a[1] > point[1]);
        if area(&[a, b, point]) * f64::from(down) > 0.0 { down } else { 0 }
    };
    loops.iter().flat_map(|points| sides(points)).map(crossing).sum()
}
