//! The painter: the materials of a level under a round brush, with what the mesher made of them.
//!
//! [`sheet`] is the painting of one level, [`easel`] where it is shown and painted, [`tools`] the
//! panel beside that, and [`files`] how it is kept.

mod easel;
mod files;
mod overlay;
mod sheet;
mod tools;

use std::path::PathBuf;

use anyhow::Result;
use deckle_runtime::material::{Level, Material};
use deckle_runtime::paint::{Brush, Mode};
use egui::{Align2, Frame, Panel, Ui, vec2};

use self::easel::Easel;
use self::overlay::Overlay;
use self::sheet::{Layer, Sheet};
use super::saves;
use crate::look::{FAINT, SHEET, lettering};
use crate::shell::{Entry, Scene, Stage, Stress, disk};

pub const ENTRY: Entry =
    Entry { name: "paint", title: "Paint", suits: |blob| blob.count::<Material>() > 0, open };

const PANEL_WIDTH: f32 = 264.0;
/// That of the panel under the easel, in an upright window.
const PANEL_HEIGHT: f32 = 400.0;

/// The smallest window that the panel and the easel fit in at full size.
const LEAST_WINDOW: egui::Vec2 = vec2(720.0, 560.0);
const LEAST_UPRIGHT: egui::Vec2 = vec2(460.0, 820.0);

/// The seconds from a change until the draft is written.
const DRAFT_DELAY: f64 = 2.0;

/// What waits for the player's leave.
enum Question {
    /// A save, which would replace these files.
    Replace(Vec<PathBuf>),
    /// An opening, which would cover unsaved work.
    Open,
}

struct Painter {
    /// The levels that have materials, each with its painting once it has been shown.
    levels: Vec<(String, Option<Sheet>)>,
    current: usize,
    mode: Mode,
    /// The brush's radius, in cells of the chosen material.
    radius: f32,
    easel: Easel,
    overlay: Overlay,
    /// Where paintings are kept, if anywhere.
    folder: Option<PathBuf>,
    question: Option<Question>,
    /// When the draft is to be written next.
    draft_due: Option<f64>,
    /// The outcome of the last save or opening.
    notice: String,
}

/// Whether a window is shaped as a phone is held.
fn is_upright(window: egui::Vec2) -> bool {
    window.y > 1.25 * window.x
}

fn levels(stage: &Stage) -> Result<Vec<(String, Option<Sheet>)>> {
    let mut levels = Vec::new();
    for name in stage.names::<Level>()? {
        if stage.find::<Level>(&name)?.is_some_and(|level| !level.materials.is_empty()) {
            levels.push((name, None));
        }
    }
    Ok(levels)
}

fn open(stage: &mut Stage) -> Result<Box<dyn Scene>> {
    Ok(Box::new(Painter {
        levels: levels(stage)?,
        current: 0,
        mode: Mode::Paint,
        radius: 2.5,
        easel: Easel::default(),
        overlay: Overlay::default(),
        folder: saves::folder(stage)?.map(|folder| folder.join(saves::PAINTING)),
        question: None,
        draft_due: None,
        notice: String::new(),
    }))
}

impl Painter {
    /// Loads the current level if this is its first showing, with any work that was left unsaved.
    fn load(&mut self, stage: &mut Stage) -> Result<()> {
        if let Some((name, empty @ None)) = self.levels.get_mut(self.current) {
            let sheet = empty.insert(Sheet::open(stage, name)?);
            let Some(folder) = &self.folder else { return Ok(()) };
            let is_saved = files::unlike_saved(folder, sheet).next().is_some();
            let mut notices = files::restore_draft(folder, sheet);
            notices.extend(is_saved.then(|| "This level has a saved painting. Open shows it.".into()));
            if !notices.is_empty() {
                self.notice = notices.join("\n");
            }
        }
        Ok(())
    }

    fn sheet(&mut self) -> Option<&mut Sheet> {
        self.levels.get_mut(self.current)?.1.as_mut()
    }

    /// Saves the level on show, and any other that has changed. Unless `overwrite` is set, it asks
    /// before it replaces a file.
    fn save(&mut self, overwrite: bool) {
        let Some(folder) = &self.folder else { return self.notice = NO_FOLDER.into() };
        let sheets = self.levels.iter_mut().enumerate().filter_map(|(index, (_, sheet))| {
            sheet.as_mut().filter(|sheet| index == self.current || sheet.is_changed())
        });
        let mut sheets: Vec<&mut Sheet> = sheets.collect();
        sheets.iter_mut().for_each(|sheet| sheet.end_stroke());
        match files::save(folder, &mut sheets, overwrite) {
            Ok(in_the_way) if in_the_way.is_empty() => {
                self.notice = format!("Saved in {}", disk::describe(folder))
            }
            Ok(in_the_way) => self.question = Some(Question::Replace(in_the_way)),
            Err(cause) => self.notice = format!("Not saved: {cause:#}"),
        }
    }

    /// Writes the draft soon after a change, between strokes, in case the player is ended with no warning.
    fn keep_drafts(&mut self, ui: &Ui, now: f64) {
        for sheet in self.levels.iter_mut().filter_map(|(_, sheet)| sheet.as_mut()) {
            if std::mem::take(&mut sheet.edited) {
                self.draft_due.get_or_insert(now + DRAFT_DELAY);
            }
        }
        match self.draft_due {
            Some(due) if now < due => ui.ctx().request_repaint_after_secs((due - now) as f32),
            Some(_) if !self.easel.is_painting() => {
                self.draft_due = None;
                if let Some(loss) = self.settle() {
                    self.notice = loss;
                    ui.ctx().request_repaint();
                }
            }
            _ => {}
        }
    }

    /// Opens the saved painting. Unless `discard` is set, it asks before that covers unsaved work.
    fn open_saved(&mut self, discard: bool) {
        let Some(folder) = self.folder.clone() else { return self.notice = NO_FOLDER.into() };
        let would_lose = |sheet: &mut Sheet| files::unlike_saved(&folder, sheet).any(Layer::is_changed);
        if !discard && self.sheet().is_some_and(would_lose) {
            self.question = Some(Question::Open);
            return;
        }
        self.notice = match self.sheet().map(|sheet| files::open(&folder, sheet)) {
            Some(Ok(true)) => "Opened. Undo brings back what was here.".into(),
            Some(Err(cause)) => format!("Not opened: {cause:#}"),
            _ => "This level has not been saved yet.".into(),
        };
    }
}

const NO_FOLDER: &str = "There is no folder for saves; give one with --data.";

impl Scene for Painter {
    fn frame(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        self.load(stage)?;
        let frame =
            Frame::NONE.fill(SHEET).inner_margin(egui::Margin { left: 14, right: 4, top: 12, bottom: 8 });
        let is_under = is_upright(stage.screen().size());
        let panel = match is_under {
            true => Panel::bottom("tools").exact_size(PANEL_HEIGHT),
            false => Panel::left("tools").exact_size(PANEL_WIDTH),
        };
        panel.frame(frame).resizable(false).show(ui, |ui| self.panel(ui, stage, is_under));
        self.ask(ui);
        self.load(stage)?;
        let rect = ui.available_rect_before_wrap();
        let Some((_, Some(sheet))) = self.levels.get_mut(self.current) else {
            let words = "Nothing in these blobs is painted";
            lettering::letter(ui.painter(), rect.center(), Align2::CENTER_CENTER, words, 26.0, FAINT);
            return Ok(());
        };
        let brush = Brush { radius: self.radius * sheet.layer().grid().cell, mode: self.mode };
        let cursor = self.easel.take_input(ui, stage, rect, sheet, brush);
        let painter = ui.painter_at(rect);
        self.easel.draw(&painter, stage, sheet);
        self.overlay.draw(&painter, self.easel.place(), &sheet.layer().canvas);
        if let Some((at, brush)) = cursor {
            self.easel.draw_brush(&painter, at, brush);
        }
        self.keep_drafts(ui, stage.time());
        Ok(())
    }

    fn reload(&mut self, stage: &mut Stage) -> Result<()> {
        // All that can fail comes before any painting is moved.
        let mut levels = levels(stage)?;
        for (name, sheet) in &mut levels {
            if self.levels.iter().any(|(old, sheet)| old == name && sheet.is_some()) {
                *sheet = Some(Sheet::open(stage, name)?);
            }
        }
        let current = self.levels.get(self.current).map(|(name, _)| name.clone());
        for (name, sheet) in std::mem::take(&mut self.levels) {
            let Some(mut sheet) = sheet else { continue };
            let place = levels.iter().position(|(new, _)| *new == name);
            if !sheet.renew(place.and_then(|place| levels[place].1.take())) {
                self.notice = format!(
                    "What you painted in {} no longer fits the blob, and is kept as it was.",
                    sheet.label
                );
            }
            match place {
                Some(place) => levels[place].1 = Some(sheet),
                None if sheet.layers.is_empty() => {}
                None => levels.push((name, Some(sheet))),
            }
        }
        self.current = levels.iter().position(|(name, _)| Some(name) == current.as_ref()).unwrap_or(0);
        self.levels = levels;
        Ok(())
    }

    /// Paints and erases in loops over the whole level, with one material after another.
    fn stress(&mut self, ui: &mut Ui, stage: &mut Stage, Stress { frame, .. }: Stress) -> Result<()> {
        const STROKE_FRAMES: u32 = 30;
        self.folder = None;
        self.load(stage)?;
        let Some((_, Some(sheet))) = self.levels.get_mut(self.current) else { return self.frame(ui, stage) };
        let stroke = (frame / STROKE_FRAMES) as usize;
        sheet.choose(stroke / 2 % sheet.layers.len());
        let mode = if stroke.is_multiple_of(2) { Mode::Paint } else { Mode::Erase };
        let brush = Brush { radius: self.radius * sheet.layer().grid().cell, mode };
        let sway = vec2((frame as f32 * 0.031).sin(), (frame as f32 * 0.047).sin());
        let point = sheet.area.center() + sway * sheet.area.size() * 0.4;
        stage.runtime(|_| sheet.stroke_to(point, brush));
        self.easel.stand(stage.screen(), sheet);
        self.easel.draw(ui.painter(), stage, sheet);
        Ok(())
    }

    /// Unsaved work is kept as a draft, which comes back the next time that its level is shown.
    fn settle(&mut self) -> Option<String> {
        let (folder, mut losses) = (self.folder.as_ref()?, Vec::new());
        for sheet in self.levels.iter_mut().filter_map(|(_, sheet)| sheet.as_mut()) {
            if let Err(cause) = files::keep_draft(folder, sheet) {
                losses.push(format!("The painting of {} is not saved: {cause:#}", sheet.label));
            }
        }
        (!losses.is_empty()).then(|| losses.join("\n"))
    }

    fn zoom(&self, window: egui::Vec2) -> f32 {
        (window / if is_upright(window) { LEAST_UPRIGHT } else { LEAST_WINDOW }).min_elem().clamp(0.5, 1.0)
    }
}
