//! Fits few, smooth cubic curves to an outline, such that every sample stays on its own side.
//!
//! Each curve is a least-squares fit between fixed end tangents, after Schneider, "An Algorithm for
//! Automatically Fitting Digitized Curves" (Graphics Gems, 1990). What decides whether it is kept is
//! not its distance from the points but the samples, so the paths give back the bits that made them.

use super::contour::{Contour, Crossing, to_cells};
use super::{Vector, add, bezier, cross, dot, length, scale, sub, unit};

/// How close a curve may come to a sample, in cells: room for rounding, and for a nudge in an editor.
const CLEARANCE: f32 = 0.04;

/// The most vertices that one curve stands for, which keeps the time in step with the outline.
const LONGEST: usize = 64;

/// How many of the longest curves from one vertex are weighed against each other.
const CHOICES: usize = 4;

pub(super) type Curve = [Vector; 4];

struct Vertex {
    at: Vector,
    ahead: Vector,
    /// The set sample and the clear one that it lies between.
    gate: [Vector; 2],
}

/// The curves, in cells, that run once round the outline through `crossings`.
pub(super) fn fit(contour: &Contour<'_>, crossings: &[Crossing]) -> Vec<Curve> {
    let count = crossings.len();
    let gates: Vec<[Vector; 2]> = crossings
        .iter()
        .map(|at| [at.inside(), at.outside()].map(|sample| sample.map(|side| side as f32)))
        .collect();
    let mut points: Vec<Vector> = crossings.iter().map(|&at| to_cells(contour.point(at))).collect();
    for _ in 0..4 {
        relax(&mut points, &gates);
    }
    let vertex = |index: usize| {
        let chord =
            |reach: usize| sub(points[(index + reach) % count], points[(index + count - reach) % count]);
        let gate = gates[index % count];
        let ahead = unit((1..=(count / 6).clamp(1, 3)).map(chord).fold([0.0; 2], add));
        // It must lead through the gate, whatever the outline does further on.
        let through = cross(sub(gate[1], gate[0]), ahead) > 0.2;
        Vertex { at: points[index % count], ahead: if through { ahead } else { unit(chord(1)) }, gate }
    };
    let vertices: Vec<Vertex> = (0..=count).map(vertex).collect();
    let (mut curves, mut start) = (Vec::new(), 0);
    let longest = (count / 2).min(LONGEST);
    let mut choices = fits(&vertices, longest);
    while start < count {
        // The longest curve often ends where no good one starts, so the next is looked at too.
        let onward = |&(len, curve): &(usize, Curve)| (len, curve, fits(&vertices[start + len..], longest));
        let reach =
            |(len, _, next): &(usize, Curve, Vec<(usize, Curve)>)| len + next.last().map_or(1, |next| next.0);
        let Some((len, curve, next)) = choices.iter().rev().take(CHOICES).map(onward).max_by_key(reach)
        else {
            break;
        };
        curves.push(curve);
        (start, choices) = (start + len, next);
    }
    curves
}

/// The curves that start at the first of `vertices`, each with the number of segments that it spans,
/// shortest first. One segment always has a curve: its handles are too short to stray.
fn fits(vertices: &[Vertex], longest: usize) -> Vec<(usize, Curve)> {
    let [from, to, ..] = vertices else { return Vec::new() };
    let handle = (length(sub(to.at, from.at)) / 3.0).min(0.1);
    let mut found = vec![(1, with_handles(from, to, [handle; 2]))];
    for len in 2..vertices.len().min(longest + 1) {
        // A longer curve may fit where a shorter one did not, so the search goes on for a while.
        if found.last().is_some_and(|last| len > last.0 + 8) {
            break;
        }
        found.extend(fit_one(&vertices[..=len]).map(|curve| (len, curve)));
    }
    found
}

/// Slides each point along its gate towards a smoother outline. Blurring would shrink a bend, so
/// what a second blur takes from the first is added back.
fn relax(points: &mut [Vector], gates: &[[Vector; 2]]) {
    let (count, reach) = (points.len(), (points.len() / 8).min(5));
    let blur = |points: &[Vector]| -> Vec<Vector> {
        let around = |at: usize| {
            let pulls = (0..=2 * reach).map(|step| {
                let weight = (reach + 1 - step.abs_diff(reach)) as f32 / (reach + 1).pow(2) as f32;
                scale(sub(points[(at + count + step - reach) % count], points[at]), weight)
            });
            add(points[at], pulls.fold([0.0; 2], add))
        };
        (0..count).map(around).collect()
    };
    let once = blur(points);
    let smooth: Vec<Vector> =
        once.iter().zip(blur(&once)).map(|(&once, twice)| add(once, sub(once, twice))).collect();
    for (at, &[inside, outside]) in gates.iter().enumerate() {
        let (gate, ahead) =
            (sub(outside, inside), unit(sub(smooth[(at + 1) % count], smooth[(at + count - 1) % count])));
        let slide = cross(sub(smooth[at], points[at]), ahead) / cross(gate, ahead).max(0.5);
        let across =
            (dot(sub(points[at], inside), gate) + slide).clamp(3.0 * CLEARANCE, 1.0 - 3.0 * CLEARANCE);
        points[at] = add(inside, scale(gate, across));
    }
}

fn with_handles(from: &Vertex, to: &Vertex, handles: [f32; 2]) -> Curve {
    [from.at, add(from.at, scale(from.ahead, handles[0])), sub(to.at, scale(to.ahead, handles[1])), to.at]
}

fn fit_one(vertices: &[Vertex]) -> Option<Curve> {
    let (from, to) = (&vertices[0], &vertices[vertices.len() - 1]);
    let mut total = 0.0;
    let mut times = vec![0.0];
    times.extend(vertices.windows(2).map(|pair| {
        total += length(sub(pair[1].at, pair[0].at));
        total
    }));
    times.iter_mut().for_each(|time| *time /= total);
    let bare = with_handles(from, to, [0.0; 2]);
    for _ in 0..3 {
        let (mut matrix, mut wanted) = ([0.0; 3], [0.0; 2]);
        for (vertex, &t) in vertices.iter().zip(&times) {
            let first = scale(from.ahead, 3.0 * t * (1.0 - t) * (1.0 - t));
            let last = scale(to.ahead, -3.0 * t * t * (1.0 - t));
            let miss = sub(vertex.at, bezier(bare, t));
            matrix =
                [matrix[0] + dot(first, first), matrix[1] + dot(first, last), matrix[2] + dot(last, last)];
            wanted = add(wanted, [dot(first, miss), dot(last, miss)]);
        }
        let solved = [cross(wanted, [matrix[1], matrix[2]]), cross([matrix[0], matrix[1]], wanted)]
            .map(|handle| handle / (matrix[0] * matrix[2] - matrix[1] * matrix[1]));
        let usable = solved.iter().all(|handle| (total * 0.08..total * 0.8).contains(handle));
        let curve = with_handles(from, to, if usable { solved } else { [total / 3.0; 2] });
        if passes(curve, vertices) {
            return Some(curve);
        }
        for (vertex, time) in vertices.iter().zip(&mut times) {
            let slope = scale(sub(bezier(curve, *time + 0.01), bezier(curve, *time - 0.01)), 50.0);
            let step = dot(sub(vertex.at, bezier(curve, *time)), slope) / dot(slope, slope).max(1e-6);
            *time = (*time + step).clamp(0.0, 1.0);
        }
    }
    None
}

/// Whether `curve` goes through each gate in turn, clear of its samples, and keeps near the outline.
fn passes(curve: Curve, vertices: &[Vertex]) -> bool {
    let steps = 4 * vertices.len();
    let (mut next, mut last) = (1, curve[0]);
    for step in 1..=steps {
        let point = bezier(curve, step as f32 / steps as f32);
        let segment = sub(point, last);
        while next < vertices.len() - 1 {
            let [inside, outside] = vertices[next].gate;
            let gate = sub(outside, inside);
            let [before, after] = [last, point].map(|point| cross(gate, sub(point, inside)));
            if before > 0.0 || after <= 0.0 {
                break;
            }
            let across = dot(gate, sub(add(last, scale(segment, before / (before - after))), inside));
            if (0.5 - (across - 0.5).abs()) * cross(gate, unit(segment)) < CLEARANCE {
                return false;
            }
            next += 1;
        }
        // Between two gates, the curve may not stray out of the cell that has both.
        let corners = [vertices[next - 1].gate, vertices[next].gate];
        let strays = |axis: usize| {
            let sides = corners.as_flattened().iter().map(|corner| corner[axis] - point[axis]);
            sides.clone().all(|side| side > 1e-2) || sides.clone().all(|side| side < -1e-2)
        };
        if strays(0) || strays(1) {
            return false;
        }
        last = point;
    }
    next == vertices.len() - 1
}
