//! Writes a surface as an SVG of smooth paths, which an editor can change and the compiler can read.

use std::fmt::Write;

use super::Surface;
use super::bits::Bits;
use super::contour::Contour;
use super::fit::fit;
use crate::format::{Edge, Grid};

impl Surface {
    /// The outlines, without their jitter, as an SVG of few smooth curves.
    ///
    /// The page is the grid's area. `data-` attributes of its root keep the grid and the seed, and
    /// entrances are a path of their own, so as a source it compiles to the same material.
    pub fn trace(&self) -> String {
        self.trace_in_level(0, 0)
    }

    /// As [`trace`](Self::trace), for a material on this `layer` that is number `order` in its level,
    /// so that the traces of a level are drawn in the same order as it.
    pub fn trace_in_level(&self, layer: i32, order: usize) -> String {
        let Grid { size, cell, .. } = self.grid;
        let [left, top, ..] = self.grid.bounds();
        let [width, height] = size.map(|side| side as f32 * cell);
        let Edge { seed, smooth, .. } = self.edge;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\"\n  data-cell=\"{cell}\" data-left=\"{left}\" data-top=\"{top}\" \
             data-seed=\"{seed}\" data-smooth=\"{smooth}\" data-layer=\"{layer}\" data-order=\"{order}\">\n"
        );
        let paths = [
            ("id=\"material\" fill=\"#6aa84f\"", Some(&self.bits)),
            ("id=\"entrances\" fill=\"#d9503f\" fill-opacity=\"0.5\"", self.entrances()),
        ];
        for (attributes, bits) in paths {
            if let Some(bits) = bits.filter(|bits| !bits.is_blank()) {
                _ = writeln!(
                    svg,
                    "  <path {attributes} fill-rule=\"evenodd\" d=\"{}\"/>",
                    path_data(bits, cell)
                );
            }
        }
        svg + "</svg>\n"
    }
}

/// One closed subpath for each outline, on a line of its own.
fn path_data(bits: &Bits, cell: f32) -> String {
    // Just enough decimals to place a point within a hundredth of a cell or so.
    let steps = (0..8)
        .map(|decimals| 10_f64.powi(decimals))
        .find(|steps| steps * f64::from(cell) >= 50.0)
        .unwrap_or(1e8);
    let rounded =
        |point: [f32; 2]| point.map(|cells| ((f64::from(cells) + 0.5) * f64::from(cell) * steps).round());
    let contour = Contour::new(bits, Edge { smooth: true, ..Edge::default() });
    let mut data = String::new();
    contour.walk(&mut Vec::new(), Vec::push, |crossings, _| {
        for (index, curve) in fit(&contour, crossings).into_iter().enumerate() {
            let [start, rest @ ..] = curve.map(rounded);
            if index == 0 {
                _ = write!(data, "\n    M{},{} c", start[0] / steps, start[1] / steps);
            }
            for [x, y] in rest {
                _ = write!(data, " {},{}", (x - start[0]) / steps, (y - start[1]) / steps);
            }
        }
        data.push_str(" z");
        crossings.clear();
    });
    data
}
