//! Live reload: swaps in the files that have been rebuilt, and says so when one cannot be.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use deckle_runtime::render::{BlobId, Renderer};
use deckle_runtime::{Blob, Error, LiveFile, Result};
use egui::{Align2, FontId, Id, LayerId, Order, Rect, Ui, vec2};

use super::console::warn;
use super::stage::Stage;
use crate::look::{RED, SHEET, mark, pencil};

/// The time between two looks at the files.
pub const INTERVAL: Duration = Duration::from_millis(8);
/// How long a file must stay bad to be reported: one that is being copied is bad for a moment.
const GRACE: Duration = Duration::from_millis(250);
/// A larger file would take too long to read before the first frame, so a window maps it meanwhile.
const LARGEST_READ: u64 = 256 << 20;

/// Opens a blob and watches its file. For a window or a script it is read into memory, where no write can reach it.
pub fn open(path: &Path, is_live: bool) -> Result<(LiveFile, Blob)> {
    if is_live {
        let is_large = path.metadata().is_ok_and(|file| file.len() > LARGEST_READ);
        return if is_large { LiveFile::map(path) } else { LiveFile::open(path) };
    }
    Ok((LiveFile::watch(path), Blob::open(path)?))
}

/// An error in words that name its file.
pub fn describe(path: &Path, error: &Error) -> String {
    match error {
        Error::Io { .. } => error.to_string(),
        _ => format!("{}: {error}", path.display()),
    }
}

struct Watched {
    path: PathBuf,
    file: LiveFile,
    id: BlobId,
    is_gone: bool,
    /// When it was found to be bad, until it is read again.
    doubted: Option<Instant>,
    fault: Option<String>,
}

impl Watched {
    /// Returns whether a new blob was swapped in.
    fn poll(&mut self, renderer: &mut Renderer) -> bool {
        let is_gone = !self.path.exists();
        let came_or_went = std::mem::replace(&mut self.is_gone, is_gone) != is_gone;
        let last_chance = self.doubted.take_if(|since| since.elapsed() >= GRACE).is_some();
        let reread = || (came_or_went || last_chance).then(|| Ok(LiveFile::open(&self.path)?.1));
        let Some(blob) = self.file.poll().or_else(reread) else { return false };
        // A file that is half copied may already have its full length.
        match blob.and_then(|blob| blob.verify().and_then(|()| renderer.replace(self.id, blob))) {
            Ok(()) => {
                (self.doubted, self.fault) = (None, None);
                return true;
            }
            Err(error) if last_chance => {
                let fault = format!("{}. The last good blob stays in play.", describe(&self.path, &error));
                if self.fault.as_ref() != Some(&fault) {
                    warn(&fault);
                }
                self.fault = Some(fault);
            }
            Err(_) => self.doubted = Some(Instant::now()),
        }
        false
    }
}

/// The files of the blobs in play.
pub struct Files {
    watched: Vec<Watched>,
    next_look: Instant,
    /// How many times blobs have been swapped in.
    reloads: u32,
}

impl Files {
    /// Adds the blobs to `renderer`.
    pub fn new(paths: &[PathBuf], opened: Vec<(LiveFile, Blob)>, renderer: &mut Renderer) -> Result<Self> {
        let watch = |(path, (file, blob)): (&PathBuf, _)| {
            let id = renderer.add(blob)?;
            Ok(Watched { path: path.clone(), file, id, is_gone: false, doubted: None, fault: None })
        };
        let watched = paths.iter().zip(opened).map(watch).collect::<Result<_>>()?;
        Ok(Self { watched, next_look: Instant::now(), reloads: 0 })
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
        stage.runtime(|renderer| self.watched.iter_mut().for_each(|file| swapped |= file.poll(renderer)));
        self.reloads += u32::from(swapped);
        self.next_look = Instant::now() + INTERVAL;
        swapped || self.faults() != before
    }

    fn faults(&self) -> String {
        self.watched.iter().filter_map(|file| file.fault.as_deref()).collect::<Vec<_>>().join("\n")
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
