//! The landmarks that lead to other scenes, and what is written over the map.

use deckle_runtime::map::{Map, View};
use egui::{Align2, Color32, CursorIcon, Painter, Pos2, Rect, Shape, Stroke, Ui, Vec2, pos2, vec2};

use crate::look::lettering::Lettering;
use crate::look::widgets::CONTROL;
use crate::look::{HIGHLIGHT, INK, RED, SHEET, mark, pencil};
use crate::shell::Stage;

/// How near the hero must be to a door to go in, in pixels of the map.
pub const REACH: f32 = 24.0;
/// From the edge of the screen to its buttons, in points.
pub const MARGIN: f32 = 14.0;
/// The width of a screen that has room for the hint beside its buttons.
const WIDE: f32 = 1120.0;
/// How far in front of a landmark one stands at it.
const DOORSTEP: f32 = 8.0;

pub struct Door {
    pub scene: &'static str,
    /// Where to stand, on the map.
    pub step: Pos2,
    /// What it and its sign filled of the screen, when it was last shown.
    pub rect: Rect,
    name: String,
    landmark: usize,
}

impl Door {
    /// The landmarks whose links are scenes that suit the blobs.
    pub fn all(map: &Map, stage: &Stage) -> Vec<Self> {
        let scenes = stage.offers();
        let doors = map.landmarks.iter().enumerate().filter_map(|(index, landmark)| {
            let scene = scenes.iter().find(|entry| entry.name == landmark.link)?;
            let name = if landmark.name.is_empty() { scene.title } else { &landmark.name }.into();
            let step = Pos2::from(landmark.at) + vec2(0.0, DOORSTEP);
            Some(Self { scene: scene.name, step, rect: Rect::NOTHING, name, landmark: index })
        });
        doors.collect()
    }

    /// Puts up its sign, which is `lit` while the hero stands there.
    pub fn show(&mut self, ui: &Ui, stage: &mut Stage, view: &View<'_>, lit: bool) {
        let (landmark, time, inside) = (&view.map().landmarks[self.landmark], stage.time(), inside(ui, view));
        let foot = Pos2::from(view.to_screen(landmark.at).position);
        let bounds = stage.runtime(|renderer| renderer.landmark_bounds(view, landmark, time));
        let body = bounds.map_or(Rect::from_pos(foot), |it| Rect::from_min_max(it.min.into(), it.max.into()));
        let (body, painter) = (body / ui.pixels_per_point(), ui.painter().with_clip_rect(inside));
        self.rect = Rect::NOTHING;
        if body.intersects(inside) {
            let size = (inside.height() / 42.0).clamp(11.0, 26.0);
            let tip = pos2(body.center().x, body.top().max(inside.top() + size * 2.6).min(body.bottom()));
            let fill = if lit { HIGHLIGHT } else { SHEET };
            let sign = tag(&painter, tip - vec2(0.0, size * 0.5), &self.name, size, fill);
            let [left, right] = [-0.35, 0.35].map(|side| sign.center_bottom() + vec2(side * size, -1.5));
            painter.add(Shape::convex_polygon(vec![left, right, tip], fill, Stroke::NONE));
            painter.line(vec![left, tip, right], Stroke::new(1.3, INK));
            self.rect = (body | sign).intersect(inside);
            mark(ui.ctx(), format_args!("door:{}", self.scene), self.rect, &self.name);
            if ui.rect_contains_pointer(self.rect) {
                ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            }
        }
    }
}

/// Marks the place that the hero is walking to.
pub fn cross(ui: &Ui, view: &View<'_>, at: Pos2) {
    let painter = ui.painter().with_clip_rect(inside(ui, view));
    for arm in [vec2(4.0, 4.0), vec2(4.0, -4.0)] {
        let ends = [at - arm, at + arm]
            .map(|end| Pos2::from(view.to_screen(end.into()).position) / ui.pixels_per_point());
        painter.line_segment(ends, Stroke::new(3.0, RED));
    }
}

/// Says what can be done, at the bottom of the screen.
pub fn hint(ui: &Ui, screen: Rect, door: Option<&Door>, has_moved: bool) {
    let (text, fill) = match door {
        Some(door) => (format!("{}: press Enter to go in", door.name), HIGHLIGHT),
        None if has_moved => return,
        None => ("Walk with the arrow keys, or click where to go".into(), SHEET),
    };
    let size = (screen.width() / 26.0).clamp(8.0, 19.0);
    let rise = MARGIN + if screen.width() < WIDE { CONTROL + 10.0 } else { 2.0 };
    let rect = tag(ui.painter(), screen.center_bottom() - vec2(0.0, rise), &text, size, fill);
    mark(ui.ctx(), "hint", rect, text);
}

/// A slip of paper with a line of text, by the middle of its bottom edge.
fn tag(painter: &Painter, foot: Pos2, text: &str, size: f32, fill: Color32) -> Rect {
    let lettering = Lettering::new(painter, text, size);
    let rect = Align2::CENTER_BOTTOM.anchor_size(foot, vec2(lettering.width() + size, size * 1.55));
    painter.rect_filled(rect.translate(Vec2::splat(2.5)), 0.0, INK.gamma_multiply(0.2));
    painter.rect_filled(rect, 0.0, fill);
    pencil::outline(painter, rect, 1.3, INK);
    lettering.paint(painter, rect.center(), Align2::CENTER_CENTER, INK);
    rect
}

/// The part of the screen that shows the map, in points.
fn inside(ui: &Ui, view: &View<'_>) -> Rect {
    let [left, top, right, bottom] = view.inside();
    Rect::from_min_max(pos2(left, top), pos2(right, bottom)) / ui.pixels_per_point()
}
