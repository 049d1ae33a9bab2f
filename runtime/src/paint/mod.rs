//! Turns grids of bits into organic meshes, and paints on them.
//!
//! A game that only draws its materials needs none of this: the blob holds their meshes. A
//! [`Surface`] answers questions about a material, and a [`Canvas`] changes it.
//!
//! ```
//! use deckle_runtime::material::{Edge, Grid};
//! use deckle_runtime::paint::{Bits, Brush, Canvas, Mode, Surface};
//!
//! let grid = Grid::of_mask([64, 64], 16.0);
//! let edge = Edge { jitter: 0.2, seed: 7, smooth: false };
//! let mut canvas = Canvas::new(Surface::new(grid, edge, Bits::new(grid.size)));
//!
//! let brush = Brush { radius: 40.0, mode: Mode::Paint };
//! canvas.stroke_to([200.0, 200.0], brush);
//! canvas.stroke_to([600.0, 300.0], brush);
//! canvas.end_stroke();
//! assert!(canvas.surface().contains([400.0, 250.0]));
//! assert_eq!(canvas.surface().outlines().len(), 1);
//!
//! canvas.undo();
//! assert!(!canvas.surface().contains([400.0, 250.0]));
//! ```
//!
//! Every vertex of an outline lies on the line between a set sample and a clear one, and jitter
//! and smoothing only slide it along that line. So each cell's part of the fill stays inside that
//! cell, which is why nothing folds or crosses, and why an edit changes only the cells near it.

pub(crate) mod bits;
mod border;
mod brush;
mod canvas;
mod cell;
mod contour;
mod fill;
mod fit;
mod spans;
mod surface;
mod trace;

pub use bits::Bits;
pub use brush::{Brush, Mode};
pub use canvas::Canvas;
pub use surface::{Outline, Outlines, Surface};

type Vector = [f32; 2];

fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1]]
}

fn sub(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1]]
}

fn scale(a: Vector, by: f32) -> Vector {
    [a[0] * by, a[1] * by]
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

/// Positive if `b` points to the right of `a`, on a screen.
fn cross(a: Vector, b: Vector) -> f32 {
    a[0] * b[1] - a[1] * b[0]
}

fn length(a: Vector) -> f32 {
    dot(a, a).sqrt()
}

/// `a` at length 1; zero stays zero.
fn unit(a: Vector) -> Vector {
    scale(a, 1.0 / length(a).max(1e-12))
}

/// The point at `t`, from 0 to 1, on a cubic Bézier curve.
fn bezier(points: [Vector; 4], t: f32) -> Vector {
    let s = 1.0 - t;
    let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
    points.into_iter().zip(weights).fold([0.0; 2], |sum, (point, weight)| add(sum, scale(point, weight)))
}
