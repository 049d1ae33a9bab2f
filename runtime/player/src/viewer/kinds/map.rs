//! A map, as a player first sees it, or whole from above.

use anyhow::Result;
use deckle_runtime::map::{self, Map, Mode, Perspective};
use egui::{Rect, Slider, Ui, Vec2};

use super::view::{Kind, View, facts};
use crate::look::widgets::Button;
use crate::shell::Stage;

pub const KIND: Kind = Kind {
    title: "Maps",
    names: |stage| stage.names::<Map>(),
    open: |stage, name| {
        let view = |map: Map| MapView { camera: map.start, map, mode: Mode::default(), whole: false };
        Ok(stage.find(name)?.map(|map| Box::new(view(map)) as _))
    },
};

pub const MODES: [(Mode, &str); 3] =
    [(Mode::Smooth, "Smooth"), (Mode::Classic, "Classic"), (Mode::Flat, "Flat")];

struct MapView {
    map: Map,
    mode: Mode,
    camera: [f32; 2],
    whole: bool,
}

/// A button for each mode, in the same order whichever way `ui` runs.
pub fn choose_mode(ui: &mut Ui, chosen: &mut Mode) {
    let mut modes = MODES;
    if ui.layout().prefer_right_to_left() {
        modes.reverse();
    }
    for (mode, label) in modes {
        if Button::new(&format!("mode:{}", label.to_lowercase()), label)
            .lit(mode == *chosen)
            .show(ui)
            .clicked()
        {
            *chosen = mode;
        }
    }
}

/// A rectangle of points as the window of a view.
pub fn in_pixels(rect: Rect, pixels_per_point: f32) -> [f32; 4] {
    [rect.left(), rect.top(), rect.right(), rect.bottom()].map(|side| (side * pixels_per_point).round())
}

impl View for MapView {
    fn resume(&mut self, before: &dyn std::any::Any, _: &mut Stage) -> Result<()> {
        let Some(before) = before.downcast_ref::<Self>() else { return Ok(()) };
        (self.mode, self.whole) = (before.mode, before.whole);
        if before.camera != before.map.start {
            self.camera = [0, 1].map(|axis| before.camera[axis].min(self.map.size[axis] as f32));
        }
        Ok(())
    }

    fn size(&self) -> Vec2 {
        let Perspective { columns, rows, .. } = self.map.perspective;
        if self.whole { self.map.size } else { [columns, rows] }.map(|side| side as f32).into()
    }

    fn draw(&mut self, stage: &mut Stage, rect: Rect, clip: Rect) -> Result<()> {
        let time = stage.time();
        Ok(stage.paint(clip, |renderer| {
            let window = in_pixels(rect, renderer.transform().0[0]);
            let view = match self.whole {
                true => map::View::overview(&self.map, window),
                false => map::View::new(&self.map, self.mode, window, self.camera),
            };
            renderer.draw_map(&view, time)
        })?)
    }

    fn is_animated(&self) -> bool {
        let frames =
            self.map.tiled().map(|tiled| &tiled.frames).chain(self.map.landmarks.iter().map(|it| &it.frames));
        let scrolls =
            self.map.layers.iter().map(|it| it.scroll).chain(self.map.mist.iter().map(|it| it.scroll));
        frames
            .map(|frames| frames.sprites.len() > 1)
            .chain(scrolls.map(|scroll| scroll != [0.0; 2]))
            .any(|moves| moves)
    }

    fn inspect(&mut self, ui: &mut Ui, _: &mut Stage) -> Result<()> {
        let Map { size, perspective, layers, landmarks, mist, collision, .. } = &self.map;
        ui.horizontal_wrapped(|ui| {
            self.whole ^= Button::new("whole", "Whole map").lit(self.whole).show(ui).clicked();
            if !self.whole {
                choose_mode(ui, &mut self.mode);
            }
        });
        for (axis, name) in ["camera x", "camera y"].into_iter().enumerate().filter(|_| !self.whole) {
            ui.add(Slider::new(&mut self.camera[axis], 0.0..=size[axis] as f32).max_decimals(1).text(name));
        }
        let Perspective { columns, rows, near_step, far_step, spread } = perspective;
        let mut lines = vec![
            ("Size", format!("{} × {}", size[0], size[1])),
            ("View", format!("{columns} × {rows}")),
            ("Steps", format!("{near_step} near, {far_step} far, spread {spread}")),
            ("Landmarks", landmarks.len().to_string()),
            ("Mist", mist.len().to_string()),
            ("Collision", if collision.is_some() { "a mask" } else { "none" }.into()),
        ];
        lines.extend(layers.iter().map(|layer| ("Layer", layer.picture.source.clone())));
        facts(ui, &lines);
        Ok(())
    }
}
