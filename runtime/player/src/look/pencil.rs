//! Graph paper, and lines, boxes and shading that look drawn on it.
//!
//! A shape's wobble comes from its size, not its place, so it holds still while it moves.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, pos2, vec2};

use super::{GRID, INK, SHEET};

/// A number from -1 to 1 that depends only on `seed`.
pub fn noise(seed: u32) -> f32 {
    fastrand::Rng::with_seed(seed.into()).f32() * 2.0 - 1.0
}

/// The lines of graph paper, over whatever is there.
pub fn grid(painter: &Painter, rect: Rect, cell: f32) {
    let pixel = 1.0 / painter.pixels_per_point();
    for axis in 0..2 {
        for index in 1..=(rect.size()[axis] / cell) as u32 {
            let mut line = rect;
            line.min[axis] = ((rect.min[axis] + index as f32 * cell) / pixel).round() * pixel;
            line.max[axis] = line.min[axis] + pixel.max(0.5);
            let mut mesh = egui::Mesh::default();
            mesh.add_colored_rect(line, GRID.gamma_multiply(if index % 5 == 0 { 0.5 } else { 0.24 }));
            painter.add(mesh);
        }
    }
}

/// A line gone over twice, the second time lightly.
pub fn line(painter: &Painter, [from, to]: [Pos2; 2], width: f32, color: Color32) {
    let along = to - from;
    let seed = (along.x * 7.0 + along.y * 13.0).round() as i32 as u32;
    let (across, spans) = (along.normalized().rot90(), (along.length() / 36.0).clamp(2.0, 40.0) as u32);
    for (pass, weight, sway) in [(0u32, 1.0, 0.5), (977, 0.35, 1.3)] {
        let point = |span: u32| {
            from + along * (span as f32 / spans as f32)
                + across * sway * noise(seed.wrapping_add(pass + span))
        };
        painter.line(
            (0..=spans).map(point).collect(),
            Stroke::new(width * (0.6 + 0.4 * weight), color.gamma_multiply(weight)),
        );
    }
}

/// Four lines that run a little past their corners.
pub fn outline(painter: &Painter, rect: Rect, width: f32, color: Color32) {
    for (index, [from, to]) in (0..).zip(sides(rect)) {
        let past =
            |end: u32| (to - from).normalized() * (1.6 + 1.5 * noise(rect.width() as u32 + index * 2 + end));
        line(painter, [from - past(0), to + past(1)], width, color);
    }
}

/// The outline of something that is not there yet.
pub fn dashed(painter: &Painter, rect: Rect, color: Color32) {
    for side in sides(rect) {
        painter.extend(Shape::dashed_line(&side, Stroke::new(1.1, color), 5.0, 4.0));
    }
}

fn sides(rect: Rect) -> [[Pos2; 2]; 4] {
    let corners = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()];
    std::array::from_fn(|index| [corners[index], corners[(index + 1) % 4]])
}

/// Diagonal shading.
pub fn hatch(painter: &Painter, rect: Rect, spacing: f32, color: Color32) {
    let Vec2 { x: width, y: height } = rect.size();
    for index in 1..((width + height) / spacing).ceil() as u32 {
        let reach = (index as f32 + 0.2 * noise(index)) * spacing;
        let low = rect.min + vec2((reach - height).max(0.0), reach.min(height));
        let high = rect.min + vec2(reach.min(width), (reach - width).max(0.0));
        painter.line_segment([low, high], Stroke::new(1.15 + 0.3 * noise(index + 99), color));
    }
}

/// A filled circle, whose outline overlaps where it began.
pub fn ring(painter: &Painter, center: Pos2, radius: f32, fill: Color32, color: Color32) {
    const SPANS: u32 = 22;
    painter.circle_filled(center, radius, fill);
    let point = |span: u32| {
        let turn = span as f32 / SPANS as f32;
        center + Vec2::angled(turn * TAU - 2.0) * radius * (0.97 + 0.07 * turn + 0.012 * noise(span))
    };
    painter.line((0..SPANS + 3).map(point).collect(), Stroke::new(1.3, color));
}

/// A loose sheet of plain paper, taped down at the top.
pub fn sheet(painter: &Painter, rect: Rect) {
    for (drop, strength) in [(5.0, 0.06), (2.5, 0.1)] {
        let shadow = rect.translate(vec2(drop * 0.7, drop));
        for edge in
            [shadow.with_min_y(rect.bottom()), shadow.with_min_x(rect.right()).with_max_y(rect.bottom())]
        {
            painter.rect_filled(edge, 0.0, INK.gamma_multiply(strength));
        }
    }
    painter.rect_filled(rect, 0.0, SHEET);
    outline(painter, rect, 1.3, INK.gamma_multiply(0.8));
    for (corner, angle) in
        [(rect.left_top() + vec2(7.0, 4.0), -0.6), (rect.right_top() + vec2(-7.0, 4.0), 0.66)]
    {
        let turn = egui::emath::Rot2::from_angle(angle);
        let tape = [pos2(-24.0, -8.0), pos2(25.0, -8.0), pos2(23.0, 8.0), pos2(-25.0, 8.0)];
        let tape = tape.map(|point| corner + turn * point.to_vec2());
        let fill = Color32::from_rgba_unmultiplied(226, 198, 128, 170);
        painter.add(Shape::convex_polygon(tape.into(), fill, Stroke::new(0.6, INK.gamma_multiply(0.2))));
    }
}
