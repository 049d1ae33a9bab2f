//! What lies under a material's looks: its bits, its outline before jitter, and its triangles.

use std::collections::HashSet;

use deckle_runtime::material::Edge;
use deckle_runtime::paint::{Canvas, Outlines, Surface};
use egui::emath::TSTransform;
use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, Vec2, vec2};

use crate::look::{BLUE, INK, RED, SHEET, lettering};

/// The fewest points in a cell at which there is anything to make out.
const SMALLEST_CELL: f32 = 1.5;
/// From this many points in a cell, each sample is a dot of its own.
const DOTTED_CELL: f32 = 7.0;

#[derive(Default)]
pub struct Overlay {
    pub bits: bool,
    pub contour: bool,
    pub mesh: bool,
    /// The raw contour of the canvas with this revision.
    raw: (u64, Outlines),
}

impl Overlay {
    /// `place` takes the world to points.
    pub fn draw(&mut self, painter: &Painter, place: TSTransform, canvas: &Canvas) {
        if !(self.bits || self.contour || self.mesh) {
            return;
        }
        let (surface, screen) = (canvas.surface(), painter.clip_rect());
        let grid = surface.grid();
        let cells = place * TSTransform::new(grid.origin.into(), grid.cell);
        if cells.scaling < SMALLEST_CELL {
            let at = screen.center_bottom() - vec2(0.0, 12.0);
            lettering::letter(painter, at, Align2::CENTER_BOTTOM, "Zoom in to see the cells", 20.0, RED);
            return;
        }
        let view = cells.inverse() * screen;
        // A veil, so that thin lines show on any art.
        painter.rect_filled(screen, 0.0, SHEET.gamma_multiply(0.4));
        if self.mesh {
            mesh(painter, cells, view, canvas);
        }
        if self.bits {
            bits(painter, cells, view, surface);
        }
        if self.contour {
            if self.raw.0 != canvas.revision() {
                self.raw = (
                    canvas.revision(),
                    Surface::new(grid, Edge::default(), surface.bits().clone()).outlines(),
                );
            }
            for outline in self.raw.1.iter() {
                let points = outline.points.iter().map(|&point| place * Pos2::from(point));
                for ends in points.clone().zip(points.cycle().skip(1)).map(<[Pos2; 2]>::from) {
                    if screen.intersects(Rect::from_points(&ends)) {
                        painter.line_segment(ends, Stroke::new(2.0, RED));
                    }
                }
            }
        }
    }
}

fn bits(painter: &Painter, cells: TSTransform, view: Rect, surface: &Surface) {
    let size = surface.grid().size;
    let [columns, rows] =
        [0, 1].map(|axis| view.min[axis].max(0.0) as i32..(view.max[axis] as i32 + 2).min(size[axis] as i32));
    let at = |x: i32, y: i32| cells * Pos2::new(x as f32, y as f32);
    let dot = (cells.scaling * 0.15).clamp(1.5, 5.0);
    let planes = [(Some(surface.bits()), INK, 1.0), (surface.entrances(), BLUE, 1.6)];
    for (bits, color, scale) in
        planes.into_iter().rev().filter_map(|(bits, color, scale)| Some((bits?, color, scale)))
    {
        for y in rows.clone() {
            let mut start = columns.start;
            for x in columns.start..=columns.end {
                let set = x < columns.end && bits.get(x, y);
                if set && cells.scaling >= DOTTED_CELL {
                    painter.circle_filled(at(x, y), dot * scale, color);
                } else if set {
                    continue;
                } else if start < x {
                    let run = Rect::from_min_max(at(start, y), at(x - 1, y))
                        .expand2(Vec2::splat(cells.scaling / 2.0));
                    painter.rect_filled(run, 0.0, color.gamma_multiply(0.35));
                }
                start = x + 1;
            }
        }
    }
}

fn mesh(painter: &Painter, cells: TSTransform, view: Rect, canvas: &Canvas) {
    let line = |ends: [[f32; 2]; 2], color: Color32| {
        painter.line_segment(ends.map(|end| cells * Pos2::from(end)), Stroke::new(0.8, color));
    };
    for tile in canvas.tiles_in([view.min.x, view.min.y, view.max.x, view.max.y]) {
        let mut drawn = HashSet::new();
        for [from, to] in tile.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            if drawn.insert([from.min(to), from.max(to)]) {
                line([from, to].map(|corner| tile.position(tile.vertices[usize::from(corner)])), BLUE);
            }
        }
        for rib in tile.strips.iter().flat_map(|strip| &strip.ribs).filter(|_| cells.scaling >= DOTTED_CELL) {
            let [[x, y, ..], _, [to_x, to_y, ..]] = rib.vertices();
            line([[x, y], [to_x, to_y]], INK.gamma_multiply(0.45));
        }
    }
}
