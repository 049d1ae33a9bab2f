//! What the shell asks of a scene.

use anyhow::Result;
use deckle_runtime::Blob;
use egui::{Color32, Ui, Vec2};

use super::stage::Stage;

/// All that the shell is told of what it runs.
#[derive(Clone, Copy)]
pub struct Program {
    /// Every scene that `--scene` and [`Stage::go`] can open. The first suits any blob.
    pub scenes: &'static [Entry],
    /// The scene that opens by default, and that Back leads to when there is no other.
    pub home: fn(&Stage) -> &'static str,
    /// The scene of `--show`, for this name, in a window or not.
    pub show: Show,
}

pub struct Entry {
    pub name: &'static str,
    /// What a button that leads to it says.
    pub title: &'static str,
    /// Whether a blob has what the scene needs, so that other scenes should offer it.
    pub suits: fn(&Blob) -> bool,
    pub open: fn(&mut Stage) -> Result<Box<dyn Scene>>,
}

/// Where a run of `--bench` has got to.
#[derive(Clone, Copy, Debug)]
pub struct Stress {
    pub frame: u32,
    pub frames: u32,
    /// `--count`.
    pub count: u32,
}

/// Something that fills the window.
pub trait Scene {
    /// Takes the frame's input from `ui`, and draws. The next frame comes with the next input,
    /// unless the scene asks `ui` for a repaint.
    fn frame(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()>;

    /// Takes up blobs that have been rebuilt, and keeps its place. Whatever it read from the old ones
    /// must be read again. An error must lose no work: the scene then gets no frame until a later
    /// call succeeds.
    fn reload(&mut self, stage: &mut Stage) -> Result<()>;

    /// One frame of the stress load, in place of [`Self::frame`]. Until the first frame's art has
    /// loaded, that frame is repeated.
    fn stress(&mut self, ui: &mut Ui, stage: &mut Stage, _: Stress) -> Result<()> {
        self.frame(ui, stage)
    }

    /// The scene's own additions to the figures of `--bench`.
    fn figures(&mut self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// Saves what it can, as the scene is about to be left. If something would still be lost, says
    /// what, and the player is asked whether to leave all the same.
    fn settle(&mut self) -> Option<String> {
        None
    }

    /// How much to enlarge everything in a window of this logical size.
    fn zoom(&self, _window: Vec2) -> f32 {
        1.0
    }

    fn background(&self) -> Color32 {
        crate::look::PAPER
    }

    /// The logical size that the scene has of itself, which `--size` overrides.
    fn size(&self) -> Option<Vec2> {
        None
    }
}

type Show = fn(&mut Stage, &str, &Values, bool) -> Result<Box<dyn Scene>>;

/// The live values of a card, each after its name.
pub type Values = [(String, String)];
