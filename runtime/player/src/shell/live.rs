//! Live reload: swaps in the files that have been rebuilt, and says so when one cannot be.

use std::time::Duration;

use deckle_runtime::render::{BlobId, Renderer};
use deckle_runtime::{Blob, Result};
use egui::{Align2, FontId, Id, LayerId, Order, Rect, Ui, vec2};
use web_time::Instant;

use super::host::Watched;
use super::stage::Stage;
use crate::look::{RED, SHEET, mark, pencil};

/// The time between two looks at the files.
pub const INTERVAL: Duration = Duration::from_millis(if cfg!(target_family = "wasm") { 250 } else { 8 });

/// The files of the blobs in play.
pub struct Files {
    watched: Vec<(Watched, BlobId)>,
    next_look: Instant,
    /// How many times blobs have been swapped in.
    reloads: u32,
}

impl Files {
    /// Adds the blobs to `renderer`.
    pub fn new(opened: Vec<(Watched, Blob)>, renderer: &mut Renderer) -> Result<Self> {
        let watched = opened.into_iter().map(|(file, blob)| Ok((file, renderer.add(blob)?)));
        Ok(Self { watched: watched.collect::<Result<_>>()?, next_look: Instant::now(), reloads: 0 })
    }

    pub fn next_look(&self) -> Instant {
        self.next_look
    }

    pub fn reloads(&self) -> u32 {
        self.reloads
    }

    /// Looks at the files if that is due, between frames. Returns whether there is anything new to show.
    pub fn poll(&mut self, stage: &mut Stage) -> bool {
        if Instant::now() < self.next_look {
            return false;
        }
        let (before, mut swapped) = (self.faults(), false);
        stage.runtime(|renderer| {
            self.watched.iter_mut().for_each(|(file, id)| swapped |= file.poll(renderer, *id))
        });
        self.reloads += u32::from(swapped);
        self.next_look = Instant::now() + INTERVAL;
        swapped || self.faults() != before
    }

    pub fn faults(&self) -> String {
        self.watched.iter().filter_map(|(file, _)| file.fault.as_deref()).collect::<Vec<_>>().join("\n")
    }

    /// Says what is wrong with any file, on a slip of paper over everything else.
    pub fn show(&self, ui: &Ui, screen: Rect) {
        mark(ui.ctx(), "reloads", screen, self.reloads);
        let faults = self.faults();
        if faults.is_empty() {
            return;
        }
        let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, Id::unique("faults")));
        let width = (screen.width() - 48.0).clamp(1.0, 720.0);
        let text = painter.layout(faults.clone(), FontId::proportional(15.0), RED, width);
        let rect = Align2::CENTER_BOTTOM.align_size_within_rect(text.size(), screen.shrink2(vec2(0.0, 24.0)));
        painter.rect_filled(rect.expand(12.0), 0.0, SHEET);
        pencil::outline(&painter, rect.expand(12.0), 1.8, RED);
        painter.galley(rect.min, text, RED);
        mark(ui.ctx(), "fault", rect, faults);
    }
}
