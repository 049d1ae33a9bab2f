//! The panel that changes a map's look while it is on screen, and gives the settings that keep it.

use std::fmt::Write;
use std::ops::RangeInclusive;

use deckle_runtime::map::{Blend, Map, Mist, Perspective};
use egui::emath::Numeric;
use egui::{Area, Frame, Id, Rect, RichText, ScrollArea, Slider, SliderClamping, Ui, vec2};

use crate::look::widgets::{Button, heading};
use crate::look::{FAINT, INK, mark, mark_widget, pencil};

const WIDTH: f32 = 310.0;
const BLENDS: [(Blend, &str); 4] = [
    (Blend::Normal, "normal"),
    (Blend::Add, "add"),
    (Blend::Multiply, "multiply"),
    (Blend::Screen, "screen"),
];

pub struct Tuning {
    pub open: bool,
    /// What the blob says.
    built: (Perspective, Vec<Mist>, [u32; 2]),
    /// What was last put on the clipboard.
    copied: String,
}

impl Tuning {
    pub fn new(map: &Map) -> Self {
        Self { open: false, built: (map.perspective, map.mist.clone(), map.letterbox), copied: String::new() }
    }

    /// Gives a map that has been `rebuilt` the settings of `tuned`, but for those that the build changed.
    pub fn carry_over(&mut self, tuned: &Map, rebuilt: &mut Map) {
        fn keep<T: PartialEq + Copy>(new: &mut T, old: T, tuned: T) {
            if *new == old {
                *new = tuned;
            }
        }
        let (old, old_mist, old_letterbox) = std::mem::replace(&mut self.built, Self::new(rebuilt).built);
        let mut new = rebuilt.perspective;
        keep(&mut new.far_step, old.far_step, tuned.perspective.far_step);
        keep(&mut new.near_step, old.near_step, tuned.perspective.near_step);
        keep(&mut new.spread, old.spread, tuned.perspective.spread);
        if new != rebuilt.perspective {
            // If the mixture is no perspective, the build's own stands.
            _ = rebuilt.set_perspective(new);
        }
        keep(&mut rebuilt.letterbox, old_letterbox, tuned.letterbox);
        if rebuilt.mist.len() == old_mist.len() {
            for ((new, old), tuned) in rebuilt.mist.iter_mut().zip(&old_mist).zip(&tuned.mist) {
                keep(&mut new.color, old.color, tuned.color);
                keep(&mut new.opacity, old.opacity, tuned.opacity);
                keep(&mut new.blend, old.blend, tuned.blend);
                keep(&mut new.reach, old.reach, tuned.reach);
            }
            rebuilt.mist.extend(tuned.mist.iter().skip(old_mist.len()).cloned());
        }
    }

    pub fn show(&mut self, ui: &Ui, screen: Rect, map: &mut Map) {
        if !self.open {
            return;
        }
        let id = Id::unique("tuning");
        let corner = (screen.right_top() + vec2(-WIDTH - 58.0, 24.0)).max(screen.min);
        Area::new(id).fixed_pos(corner).constrain(false).fade_in(false).show(ui.ctx(), |ui| {
            // The sheet goes under the contents, whose size is known from the frame before.
            if let Some(rect) = ui.memory(|memory| memory.area_rect(id)) {
                pencil::sheet(&ui.ctx().layer_painter(ui.layer_id()), rect);
            }
            Frame::NONE.inner_margin(18).show(ui, |ui| {
                let room = (screen.bottom() - corner.y - 100.0).max(60.0);
                ui.set_width(WIDTH);
                ui.spacing_mut().slider_width = 150.0;
                ui.spacing_mut().item_spacing.y = 3.0;
                ScrollArea::vertical()
                    .max_height(room)
                    .min_scrolled_height(room)
                    .show(ui, |ui| self.controls(ui, map));
            });
        });
    }

    fn controls(&mut self, ui: &mut Ui, map: &mut Map) {
        let mut perspective = map.perspective;
        heading(ui, "Perspective", 22.0, INK);
        slider(ui, "far_step", &mut perspective.far_step, 0.1..=5.0);
        slider(ui, "near_step", &mut perspective.near_step, 0.1..=5.0);
        slider(ui, "spread", &mut perspective.spread, -0.9..=0.9);
        heading(ui, "Letterbox", 22.0, INK);
        slider(ui, "above and below", &mut map.letterbox[1], 0..=perspective.rows / 3);
        slider(ui, "at the sides", &mut map.letterbox[0], 0..=perspective.columns / 3);
        for (index, mist) in map.mist.iter_mut().enumerate() {
            ui.push_id(index, |ui| mist_controls(ui, index + 1, mist));
        }
        ui.add_space(8.0);

        let lines = settings(map);
        ui.horizontal(|ui| {
            if Button::new("copy", if self.copied == lines { "Copied" } else { "Copy settings" })
                .show(ui)
                .clicked()
            {
                ui.ctx().copy_text(lines.clone());
                self.copied.clone_from(&lines);
            }
            if Button::new("reset", "Reset").show(ui).clicked() {
                (perspective, map.mist, map.letterbox) = self.built.clone();
            }
            if Button::new("add mist", "Add mist").show(ui).clicked() {
                let (color, blend) = ([255; 4], Blend::Normal);
                map.mist.push(Mist {
                    picture: None,
                    color,
                    opacity: 0.6,
                    blend,
                    reach: Some(0.5),
                    scroll: [0.0; 2],
                });
            }
        });
        ui.add_space(6.0);
        let shown = ui.add(
            egui::Label::new(RichText::new(&lines).monospace().size(11.0).color(FAINT)).selectable(true),
        );
        mark_widget(&shown, "settings", lines.replace('\n', "\\n"));
        if perspective != map.perspective
            && let Err(fault) = map.set_perspective(perspective)
        {
            ui.colored_label(crate::look::RED, fault.to_string());
        }
    }
}

fn mist_controls(ui: &mut Ui, number: usize, mist: &mut Mist) {
    heading(ui, &format!("Mist {number}"), 22.0, INK);
    ui.horizontal(|ui| {
        let [red, green, blue, alpha] = mist.color;
        let mut color = [red, green, blue];
        ui.color_edit_button_srgb(&mut color);
        mist.color = [color[0], color[1], color[2], alpha];
        ui.spacing_mut().button_padding.x = 6.0;
        for (blend, name) in BLENDS {
            mark_widget(
                &ui.selectable_value(&mut mist.blend, blend, name),
                format_args!("mist {number}:{name}"),
                "",
            );
        }
    });
    slider(ui, "opacity", &mut mist.opacity, 0.0..=1.0);
    if let Some(reach) = &mut mist.reach {
        slider(ui, "reach", reach, 0.0..=1.0);
    }
}

/// A slider that leaves a value outside its range alone until it is moved.
fn slider<N: Numeric>(ui: &mut Ui, name: &str, value: &mut N, range: RangeInclusive<N>) {
    let slider = Slider::new(value, range).clamping(SliderClamping::Edits).text(name);
    let rect = ui.add(if N::INTEGRAL { slider } else { slider.max_decimals(3) }).rect;
    mark(ui.ctx(), name, rect.with_max_x(rect.left() + ui.spacing().slider_width), value.to_f64() as f32);
}

/// The lines of the map's rule in `deckle.toml` that give it this look.
fn settings(map: &Map) -> String {
    let Perspective { near_step, far_step, spread, .. } = map.perspective;
    let mut lines = format!("near_step = {near_step:?}\nfar_step = {far_step:?}\nspread = {spread:?}\n");
    let _ = writeln!(lines, "letterbox = {:?}", map.letterbox);
    let table = |mist: &Mist| {
        let mut keys = Vec::new();
        if let Some(picture) = &mist.picture {
            // A JSON string is a TOML string too.
            keys.push(format!("file = {}", serde_json::Value::from(picture.source.as_str())));
            keys.extend((picture.frames.sprites.len() > 1).then(|| format!("fps = {}", picture.frames.fps)));
        }
        let color = format!("{:08x}", u32::from_be_bytes(mist.color));
        keys.extend(
            (mist.color != [255; 4])
                .then(|| format!("color = \"#{}\"", color.strip_suffix("ff").unwrap_or(&color))),
        );
        keys.push(format!("opacity = {}", mist.opacity));
        keys.extend(
            BLENDS[1..]
                .iter()
                .filter(|(blend, _)| *blend == mist.blend)
                .map(|(_, name)| format!("blend = \"{name}\"")),
        );
        keys.extend(mist.reach.map(|reach| format!("reach = {reach}")));
        keys.extend((mist.scroll != [0.0; 2]).then(|| format!("scroll = {:?}", mist.scroll)));
        format!("  {{ {} }},\n", keys.join(", "))
    };
    if !map.mist.is_empty() {
        let _ = writeln!(lines, "mist = [\n{}]", map.mist.iter().map(table).collect::<String>());
    }
    lines
}
