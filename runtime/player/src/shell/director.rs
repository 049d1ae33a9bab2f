//! The scenes that are open, and going from one to another.

use anyhow::{Context, Result};
use egui::{Align, Layout, Ui};

use super::console::warn;
use super::options::Options;
use super::scene::{Entry, Program, Scene, Stress};
use super::stage::{Offer, Route, Stage};
use crate::look::widgets::{Button, dialog};
use crate::look::{PAPER, RED, hand, mark, mark_widget};

/// A way out of a scene.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Back,
    Close,
}

/// A scene that is open.
struct Open {
    name: &'static str,
    scene: Box<dyn Scene>,
    /// How many reloads it has caught up with.
    reloads: u32,
    /// Why it cannot run on the blobs as they now are. It waits as it is for the next ones.
    stalled: Option<String>,
}

impl Open {
    /// Runs a frame, having caught up with `reloads`. Only the first blobs can close the player.
    fn frame(&mut self, ui: &mut Ui, stage: &mut Stage, stress: Option<Stress>, reloads: u32) -> Result<()> {
        let is_stale = std::mem::replace(&mut self.reloads, reloads) != reloads;
        if is_stale || self.stalled.is_none() {
            let reloaded = if is_stale { self.scene.reload(stage) } else { Ok(()) };
            let outcome = reloaded.and_then(|()| match stress {
                Some(stress) => self.scene.stress(ui, stage, stress),
                None => self.scene.frame(ui, stage),
            });
            if reloads == 0 {
                return outcome;
            }
            self.stalled = outcome.err().map(|cause| format!("{cause:#}"));
            self.stalled.iter().for_each(warn);
        }
        let Some(cause) = &self.stalled else { return Ok(()) };
        ui.painter().rect_filled(stage.screen(), 0.0, PAPER);
        let room = stage.screen().shrink2(stage.screen().size() * egui::vec2(0.1, 0.3));
        let ui =
            &mut ui.new_child(egui::UiBuilder::new().max_rect(room).layout(Layout::top_down(Align::Center)));
        ui.label(egui::RichText::new("Waiting for the next build").font(hand(28.0)));
        mark_widget(&ui.colored_label(RED, cause), "stalled", cause);
        if stage.back_button(ui) {
            stage.back();
        }
        Ok(())
    }
}

pub struct Director {
    program: Program,
    /// Its [home](Program::home) and the scenes that suit the blobs, as of the last reload.
    home: &'static str,
    suited: Vec<Offer>,
    /// The last is on screen. None is left once the player has closed.
    stack: Vec<Open>,
    /// How many times blobs have been swapped in.
    reloads: u32,
    /// An exit that waits for the player's word, and what it would lose.
    question: Option<(Exit, String)>,
}

impl Director {
    /// Opens the first scene.
    pub fn new(program: Program, options: &Options, stage: &mut Stage) -> Result<Self> {
        let mut director =
            Self { program, home: "", suited: Vec::new(), stack: Vec::new(), reloads: 0, question: None };
        director.take_up(0, stage);
        match &options.show {
            Some(name) => {
                let scene = (program.show)(stage, name, &options.set, !options.is_headless())?;
                director.stack.push(Open { name: "show", scene, reloads: 0, stalled: None });
            }
            None => director.open(options.scene.as_deref().unwrap_or(director.home), stage)?,
        }
        Ok(director)
    }

    /// Looks at the blobs anew, and has each scene [reload](Scene::reload) before its next frame if this
    /// number is new.
    pub fn take_up(&mut self, reloads: u32, stage: &Stage) {
        let suited = self.program.scenes.iter().filter(|entry| stage.blobs().any(entry.suits));
        self.suited = suited.map(|&Entry { name, title, .. }| Offer { name, title }).collect();
        (self.home, self.reloads) = ((self.program.home)(stage), reloads);
    }

    /// The scene on screen.
    pub fn scene(&mut self) -> Option<&mut Box<dyn Scene>> {
        self.stack.last_mut().map(|open| &mut open.scene)
    }

    pub fn is_closed(&self) -> bool {
        self.stack.is_empty()
    }

    /// Closes the scenes from the top, as far as the first that has unsaved work, which asks.
    pub fn ask_to_close(&mut self) {
        while let Some(scene) = self.scene() {
            if let Some(loss) = scene.settle() {
                self.question = Some((Exit::Close, loss));
                return;
            }
            self.stack.pop();
        }
    }

    /// Has every scene save what it can, and returns what they could not.
    pub fn settle_all(&mut self) -> Vec<String> {
        self.stack.iter_mut().filter_map(|open| open.scene.settle()).collect()
    }

    /// Runs the scene on screen for a frame, and goes where it asks.
    pub fn frame(&mut self, ui: &mut Ui, stage: &mut Stage, stress: Option<Stress>) -> Result<()> {
        let Some(name) = self.stack.last().map(|open| open.name) else { return Ok(()) };
        self.set_stage(name, stage);
        let Some(open) = self.stack.last_mut() else { return Ok(()) };
        mark(ui.ctx(), "scene", ui.max_rect(), open.name);
        open.frame(ui, stage, stress, self.reloads)?;
        match stage.take_route().filter(|_| self.question.is_none()) {
            Some(Route::To(name)) => self.open(name, stage)?,
            Some(Route::Back) => match open.scene.settle() {
                Some(loss) => self.question = Some((Exit::Back, loss)),
                None => self.leave(Exit::Back, stage)?,
            },
            None => return self.ask(ui, stage),
        }
        ui.ctx().request_repaint();
        Ok(())
    }

    fn ask(&mut self, ui: &Ui, stage: &mut Stage) -> Result<()> {
        let Some((exit, loss)) = &self.question else { return Ok(()) };
        let (exit, mut stay, mut leave) = (*exit, false, false);
        let waved_away = dialog(ui.ctx(), "leave", "Leave without saving?", 420.0, |ui| {
            ui.label(loss);
            ui.horizontal(|ui| {
                stay = Button::new("stay", "Stay").lit(true).show(ui).clicked();
                leave = Button::new("leave", "Leave anyway").color(RED).show(ui).clicked();
            });
        });
        if stay || leave || waved_away {
            self.question = None;
            ui.ctx().request_repaint();
        }
        if leave { self.leave(exit, stage) } else { Ok(()) }
    }

    /// Drops the scene on screen, saved or not.
    fn leave(&mut self, exit: Exit, stage: &mut Stage) -> Result<()> {
        self.stack.pop();
        match exit {
            Exit::Close => self.ask_to_close(),
            Exit::Back if self.stack.is_empty() => self.open(self.home, stage)?,
            Exit::Back => {}
        }
        Ok(())
    }

    /// Tells the stage where the scene `name` can go.
    fn set_stage(&self, name: &str, stage: &mut Stage) {
        let others = self.suited.iter().filter(|offer| offer.name != name).copied().collect();
        stage.set_ways_out(others, self.stack.len() > 1 || name != self.home);
    }

    /// Brings a scene to the top, as it was left if it is already open.
    fn open(&mut self, name: &str, stage: &mut Stage) -> Result<()> {
        let entry = self.program.scenes.iter().find(|entry| entry.name == name);
        let entry = entry.with_context(|| format!("there is no scene named `{name}`"))?;
        self.set_stage(name, stage);
        let scene = match self.stack.iter().position(|open| open.name == name) {
            Some(open) => self.stack.remove(open),
            None => {
                Open { name: entry.name, scene: (entry.open)(stage)?, reloads: self.reloads, stalled: None }
            }
        };
        self.stack.push(scene);
        Ok(())
    }
}
