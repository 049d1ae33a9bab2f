//! The panel beside the easel, its keys, and the questions before work is replaced.

use std::path::PathBuf;

use deckle_runtime::paint::Mode;
use deckle_runtime::render::{Affine, Bounds, Color, Paint};
use egui::{Align, Key, Layout, Modifiers, Rect, RichText, ScrollArea, Slider, Ui, Vec2, vec2};

use super::{Painter, Question, files};
use crate::look::widgets::{Button, CONTROL, dialog, heading};
use crate::look::{FAINT, INK, RED, hand, mark, mark_widget, pencil};
use crate::shell::{Stage, disk};

/// The brush's radius, in cells.
const RADII: std::ops::RangeInclusive<f32> = 0.7..=32.0;
const GAP: f32 = 7.0;
/// Room on the right, for when the panel scrolls.
const SCROLL_BAR: f32 = 10.0;

const MODES: [(Mode, &str, &str, Key); 4] = [
    (Mode::Paint, "paint", "Paint", Key::P),
    (Mode::Erase, "erase", "Erase", Key::E),
    (Mode::Open, "entrance", "Entrance", Key::N),
    (Mode::Close, "wall", "Wall up", Key::W),
];

impl Painter {
    /// If it `is_wide`, it has two columns.
    pub(super) fn panel(&mut self, ui: &mut Ui, stage: &mut Stage, is_wide: bool) {
        ui.spacing_mut().item_spacing = Vec2::splat(GAP);
        ui.horizontal(|ui| {
            ui.set_min_height(CONTROL);
            heading(ui, "Paint", 30.0, INK);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add_space(SCROLL_BAR + 2.0);
                if Button::new("back", "Back").show(ui).clicked() | pressed(ui, Modifiers::NONE, Key::Escape)
                {
                    stage.back();
                }
                if Button::new("fit", "Fit").show(ui).clicked() | pressed(ui, Modifiers::NONE, Key::F) {
                    self.easel.fit();
                }
            });
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_width(ui.available_width() - SCROLL_BAR);
            if is_wide {
                return ui.columns_const(|[left, right]| {
                    self.levels(left);
                    self.materials(left, stage);
                    self.views(left);
                    self.brush(right);
                    self.files(right);
                });
            }
            self.levels(ui);
            self.materials(ui, stage);
            self.brush(ui);
            self.views(ui);
            self.files(ui);
            ui.weak("The wheel zooms, and Space with a drag pans. The right button does the opposite of the brush.");
        });
    }

    fn levels(&mut self, ui: &mut Ui) {
        let (count, current) = (self.levels.len(), self.current);
        let Some((name, Some(sheet))) = self.levels.get_mut(current) else { return };
        caption(ui, &format!("{} of {count}: {name}", current + 1));
        let row = ui.allocate_space(vec2(ui.available_width(), CONTROL)).1.shrink2(vec2(2.0, 0.0));
        let (before, rest) = row.split_left_right_at_x(row.left() + CONTROL);
        let (middle, after) = rest.split_left_right_at_x(row.right() - CONTROL);
        let label = egui::Label::new(RichText::new(&sheet.label).font(hand(19.0))).truncate();
        mark_widget(&ui.place(middle.shrink(4.0), label), "level", &sheet.label);
        let steps =
            [("previous", "<", before, Key::PageUp, count - 1), ("next", ">", after, Key::PageDown, 1)];
        let mut next = current;
        for (name, label, rect, key, step) in steps {
            if Button::new(name, label).enabled(count > 1).at(ui, rect).clicked()
                | pressed(ui, Modifiers::NONE, key)
            {
                next = (current + step) % count;
            }
        }
        if next != current {
            sheet.end_stroke();
            let area = sheet.area;
            self.current = next;
            self.notice.clear();
            if self.sheet().is_none_or(|sheet| sheet.area != area) {
                self.easel.fit();
            }
            ui.ctx().request_repaint();
        }
    }

    /// The topmost material comes first, as in an image editor's list of layers.
    fn materials(&mut self, ui: &mut Ui, stage: &mut Stage) {
        const KEYS: [Key; 9] = [
            Key::Num1,
            Key::Num2,
            Key::Num3,
            Key::Num4,
            Key::Num5,
            Key::Num6,
            Key::Num7,
            Key::Num8,
            Key::Num9,
        ];
        let Some(sheet) = self.sheet() else { return };
        caption(ui, "Material");
        let mut chosen = sheet.chosen();
        for (place, (index, layer)) in sheet.layers.iter().enumerate().rev().enumerate() {
            let row = ui.allocate_space(vec2(ui.available_width(), CONTROL)).1.shrink2(vec2(2.0, 0.0));
            let swatch = Rect::from_min_size(row.min, vec2(1.5 * CONTROL, CONTROL));
            let name = format!("material:{}", layer.label());
            let button = Button::new(&name, layer.label()).lit(index == sheet.chosen());
            let by_key = KEYS.get(place).is_some_and(|&key| pressed(ui, Modifiers::NONE, key));
            let by_swatch = ui.interact(swatch, ui.scope_id().with(index), egui::Sense::CLICK).clicked();
            if button.at(ui, row.with_min_x(swatch.right() + GAP)).clicked() || by_key || by_swatch {
                chosen = index;
            }
            if let Some((art, color)) = layer.swatch {
                let scale = (swatch.size() / art.size).max_elem() * 2.5;
                let matrix = Affine::translate(swatch.min.into()) * Affine::scale([scale; 2]);
                let paint = Paint { tint: Color(color.to_srgba_unmultiplied()), ..Paint::PLAIN };
                let region = Bounds::new([0.0; 2], (swatch.size() / scale).into());
                stage.paint(ui.clip_rect(), |renderer| renderer.draw_region(art.id, region, matrix, paint));
            }
            pencil::outline(ui.painter(), swatch.expand(0.5), 1.6, INK);
        }
        stage.flush(ui.painter());
        if chosen != sheet.chosen() {
            sheet.choose(chosen);
            ui.ctx().request_repaint();
        }
        mark(ui.ctx(), "chosen", ui.min_rect(), sheet.layer().label());
    }

    fn brush(&mut self, ui: &mut Ui) {
        if self.sheet().is_none() {
            return;
        }
        caption(ui, &format!("Brush, {:.0} cells across", 2.0 * self.radius));
        for pair in MODES.as_chunks::<2>().0 {
            let clicked =
                row(ui, pair.map(|(mode, name, label, _)| Button::new(name, label).lit(mode == self.mode)));
            for ((mode, .., key), clicked) in pair.iter().zip(clicked) {
                if clicked | pressed(ui, Modifiers::NONE, *key) {
                    self.mode = *mode;
                }
            }
        }
        let steps = i32::from(pressed(ui, Modifiers::NONE, Key::CloseBracket))
            - i32::from(pressed(ui, Modifiers::NONE, Key::OpenBracket));
        self.radius = (self.radius * 1.25_f32.powi(steps)).clamp(*RADII.start(), *RADII.end());
        ui.spacing_mut().slider_width = ui.available_width();
        let slider = ui.add(Slider::new(&mut self.radius, RADII).logarithmic(true).show_value(false));
        mark_widget(&slider, "size", format_args!("{:.0}", 2.0 * self.radius));

        let Some(sheet) = self.sheet() else { return };
        let [done, undone] = sheet.steps();
        let [undo, redo] = row(
            ui,
            [Button::new("undo", "Undo").enabled(done > 0), Button::new("redo", "Redo").enabled(undone > 0)],
        );
        if redo
            | pressed(ui, Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)
            | pressed(ui, Modifiers::COMMAND, Key::Y)
        {
            sheet.redo();
        }
        if undo | pressed(ui, Modifiers::COMMAND, Key::Z) {
            sheet.undo();
        }
    }

    fn views(&mut self, ui: &mut Ui) {
        if self.sheet().is_none() {
            return;
        }
        caption(ui, "Show");
        let overlay = &mut self.overlay;
        let switches = [
            ("bits", "Bits", Key::B, &mut overlay.bits),
            ("contour", "Contour", Key::C, &mut overlay.contour),
            ("mesh", "Mesh", Key::M, &mut overlay.mesh),
        ];
        let clicked =
            row(ui, switches.each_ref().map(|(name, label, _, on)| Button::new(name, label).lit(**on)));
        for ((.., key, on), clicked) in switches.into_iter().zip(clicked) {
            *on ^= clicked | pressed(ui, Modifiers::NONE, key);
        }
    }

    fn files(&mut self, ui: &mut Ui) {
        let Some(sheet) = self.sheet() else { return };
        mark(ui.ctx(), "steps", ui.min_rect(), sheet.steps()[0]);
        let changed = self.levels.iter().flat_map(|(_, sheet)| sheet).any(|sheet| sheet.is_changed());
        mark(ui.ctx(), "changed", ui.min_rect(), changed);
        caption(ui, if changed { "Masks and paths: not saved" } else { "Masks and paths" });
        let [save, open] = row(ui, [Button::new("save", "Save").lit(changed), Button::new("open", "Open")]);
        if save | pressed(ui, Modifiers::COMMAND, Key::S) {
            self.save(false);
        } else if open | pressed(ui, Modifiers::COMMAND, Key::O) {
            self.open_saved(false);
        }
        if let Some((download, sheet)) = disk::DOWNLOAD.zip(self.sheet())
            && row(ui, [Button::new("download", "Download")]) == [true]
        {
            let sent =
                files::sources("".as_ref(), &[sheet]).and_then(|files| download("painting.zip", files));
            self.notice = sent.map_or_else(|cause| format!("Not downloaded: {cause:#}"), |()| String::new());
        }
        let notice = ui
            .add(egui::Label::new(RichText::new(&self.notice).small().color(FAINT)).selectable(true).wrap());
        mark_widget(&notice, "notice", &self.notice);
    }

    pub(super) fn ask(&mut self, ui: &Ui) {
        let Some(question) = &self.question else { return };
        let (title, text, details, answers) = match question {
            Question::Replace(paths) => (
                "Replace the saved painting?",
                "These files are there already:",
                self.list(paths),
                ["Keep them", "Replace"],
            ),
            Question::Open => (
                "Open over your unsaved work?",
                "The saved painting will take its place.",
                "Undo brings it back only until you leave.".into(),
                ["Keep my work", "Open"],
            ),
        };
        let (mut keep, mut replace) = (false, false);
        let waved_away = dialog(ui.ctx(), "overwrite", title, 480.0, |ui| {
            ui.label(text);
            ui.colored_label(FAINT, &details);
            ui.horizontal(|ui| {
                keep = Button::new("keep", answers[0]).lit(true).show(ui).clicked();
                replace = Button::new("replace", answers[1]).color(RED).show(ui).clicked();
            });
        });
        if keep || replace || waved_away {
            match self.question.take().filter(|_| replace) {
                Some(Question::Replace(_)) => self.save(true),
                Some(Question::Open) => self.open_saved(true),
                None => {}
            }
            ui.ctx().request_repaint();
        }
    }

    /// The first few of `paths`, from the folder for paintings, one on each line.
    fn list(&self, paths: &[PathBuf]) -> String {
        const LISTED: usize = 5;
        let within =
            |path: &PathBuf| Some(path.strip_prefix(self.folder.as_ref()?).ok()?.display().to_string());
        let mut lines: Vec<String> = paths.iter().take(LISTED).filter_map(within).collect();
        lines.extend((paths.len() > LISTED).then(|| format!("and {} more", paths.len() - LISTED)));
        lines.join("\n")
    }
}

/// Takes a key, unless a dialog is open.
fn pressed(ui: &Ui, modifiers: Modifiers, key: Key) -> bool {
    let pressed = ui.memory(|memory| memory.top_modal_layer().is_none())
        && ui.input_mut(|input| input.consume_key(modifiers, key));
    if pressed {
        ui.ctx().request_repaint();
    }
    pressed
}

fn caption(ui: &mut Ui, text: &str) {
    ui.add_space(3.0);
    ui.add(egui::Label::new(RichText::new(text).font(hand(16.0)).color(FAINT)).truncate());
}

/// Buttons of one width across the panel. Returns which were clicked.
fn row<const N: usize>(ui: &mut Ui, buttons: [Button; N]) -> [bool; N] {
    let row = ui.allocate_space(vec2(ui.available_width(), CONTROL)).1.shrink2(vec2(2.0, 0.0));
    let width = (row.width() + GAP) / N as f32;
    let mut rect = row.with_max_x(row.left() + width - GAP);
    buttons.map(|button| {
        let clicked = button.at(ui, rect).clicked();
        rect = rect.translate(vec2(width, 0.0));
        clicked
    })
}
