//! Builds again whenever the content changes.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::FxHashSet;

use super::{Build, Report};
use crate::config::FILE_NAME;
use crate::discover::{Folder, is_litter, real_path};
use crate::faults::{Fault, Faults};
use crate::formats::is_of_a_rig;

/// How long the folder must be still before a build starts: editors save in several steps. A save
/// that takes longer is built half done, fails, and is built again when it ends.
const QUIET: Duration = Duration::from_millis(8);
/// How long changes that never stop can put a build off.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// How long a build runs before a newer save may cancel it, so that a stream of saves starves no quick one.
const GRACE: Duration = Duration::from_millis(200);

impl Build<'_> {
    /// Builds now and after each change, until `each`, which gets every outcome, says to stop. A
    /// build that fails leaves the last blob, and the watch goes on. One that a newer save has overtaken
    /// is cancelled, and has no outcome.
    ///
    /// # Errors
    ///
    /// If the system cannot watch the folder.
    pub fn watch(
        &self,
        mut each: impl FnMut(Result<Report, Faults>) -> ControlFlow<()>,
    ) -> Result<(), Fault> {
        let fault =
            |cause: notify::Error| Fault::new(self.dir.display(), format!("cannot be watched: {cause}"));
        self.dir.read_dir().map_err(|cause| fault(cause.into()))?;
        let mut watch = None;
        loop {
            // The watch starts before the build does, so that no save falls between them.
            let sources: Vec<PathBuf> = self.sources().iter().map(|path| real_path(path)).collect();
            let current = match watch.take() {
                Some(current @ Watch { stale: false, .. }) if current.sources == sources => current,
                _ => Watch::new(sources).map_err(fault)?,
            };
            let mut content = None;
            let settings = self.config.as_deref().map(real_path);
            let is_settings = |path: &Path| {
                settings.as_deref() == Some(path)
                    || path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(FILE_NAME))
            };
            let (current, started) = (Mutex::new(current), Instant::now());
            let outcome = self.run_with(&mut content, &|folder: &Folder| {
                let was_read = |path: &Path| is_settings(path) || folder.has_read(path);
                started.elapsed() > GRACE
                    && current.try_lock().is_ok_and(|mut watch| watch.overtakes(&was_read))
            });
            let current = current.into_inner().unwrap_or_else(PoisonError::into_inner);
            if !current.has_overtaken && each(outcome).is_break() {
                return Ok(());
            }
            let unread: Option<FxHashSet<&Path>> =
                content.as_ref().map(|content| content.folder.unread().collect());
            // The bytes of some files have no part in a build, such as the log that its summary goes to. A build
            // that could not list its folder has read only the settings.
            let is_idle = |path: &Path| {
                unread.as_ref().is_none_or(|unread| unread.contains(path))
                    && path.is_file()
                    && !is_settings(path)
                    && !is_of_a_rig(path)
            };
            watch.insert(current).wait(&real_path(&self.output), &is_idle);
        }
    }
}

struct Watch {
    sources: Vec<PathBuf>,
    /// Where the symbolic links in them lead. That is looked for only when a hidden file changes.
    linked: OnceCell<BTreeSet<PathBuf>>,
    /// Whether a source itself was replaced, so that the system may be watching the old one.
    stale: bool,
    events: Receiver<notify::Result<Event>>,
    /// Those that came while a build ran.
    early: Vec<notify::Result<Event>>,
    /// Whether one of them has cancelled it.
    has_overtaken: bool,
    _watcher: RecommendedWatcher,
}

impl Watch {
    fn new(sources: Vec<PathBuf>) -> notify::Result<Self> {
        let (sender, events) = channel();
        // Without the mask, each file that a build reads would be an event.
        let mut watcher =
            RecommendedWatcher::new(sender, notify::Config::default().with_event_kinds(EventKindMask::CORE))?;
        let inside = |path: &Path| sources.iter().any(|source| path.starts_with(source));
        for source in &sources {
            // Saving by renaming and switching branches replace the source, which only a folder above sees.
            if let Some(parent) =
                source.ancestors().skip(1).find(|above| above.is_dir()).filter(|above| !inside(above))
            {
                watcher.watch(parent, RecursiveMode::NonRecursive)?;
            }
            if source.is_dir() {
                watcher.watch(source, RecursiveMode::Recursive)?;
            }
        }
        Ok(Self {
            sources,
            linked: OnceCell::new(),
            stale: false,
            events,
            early: Vec::new(),
            has_overtaken: false,
            _watcher: watcher,
        })
    }

    /// Whether something has been saved that the running build `was_read` from.
    fn overtakes(&mut self, was_read: &dyn Fn(&Path) -> bool) -> bool {
        for event in self.events.try_iter() {
            self.has_overtaken |= event
                .iter()
                .flat_map(|event| &event.paths)
                .any(|path| self.is_inside(path) && was_read(path));
            self.early.push(event);
        }
        self.has_overtaken
    }

    /// Returns once something that matters has changed, and has stopped changing.
    fn wait(&mut self, output: &Path, is_idle: &dyn Fn(&Path) -> bool) {
        self.linked.take();
        let mut has_changed = std::mem::take(&mut self.has_overtaken);
        for event in std::mem::take(&mut self.early) {
            has_changed |= self.matters(event, output, is_idle);
        }
        while !has_changed && self.events.recv().is_ok_and(|event| !self.matters(event, output, is_idle)) {}
        let started = Instant::now();
        while let Ok(event) = self.events.recv_timeout(QUIET) {
            self.matters(event, output, is_idle);
            if started.elapsed() > LONGEST_WAIT {
                break;
            }
        }
    }

    fn matters(
        &mut self,
        event: notify::Result<Event>,
        output: &Path,
        is_idle: &dyn Fn(&Path) -> bool,
    ) -> bool {
        // After an error or an overflow anything may have changed.
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.stale = true;
            return true;
        };
        // The blob may be inside the folder, and writing it touches the folders above it too.
        let touched = |path: &Path| output.starts_with(path) && event.kind.is_modify() && path.exists();
        let mut matters = false;
        for path in event.paths.iter().filter(|path| *path != output && !touched(path) && !is_idle(path)) {
            let content = |rest: &Path| !rest.iter().any(|part| is_litter(&part.to_string_lossy()));
            let changes =
                |source: &PathBuf| source.starts_with(path) || path.strip_prefix(source).is_ok_and(content);
            self.stale |= self.sources.iter().any(|source| source.starts_with(path));
            matters |= self.sources.iter().any(changes)
                || (self.is_inside(path)
                    && self.linked.get_or_init(|| self.link_targets()).iter().any(changes));
        }
        matters
    }

    fn is_inside(&self, path: &Path) -> bool {
        self.sources.iter().any(|source| path.starts_with(source))
    }

    /// Includes the targets that are not there, as one may be half way through being saved.
    fn link_targets(&self) -> BTreeSet<PathBuf> {
        let (mut targets, mut folders) = (BTreeSet::new(), self.sources.clone());
        while let Some(folder) = folders.pop() {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            for entry in entries.filter(|entry| !is_litter(&entry.file_name().to_string_lossy())) {
                let Ok(kind) = entry.file_type() else { continue };
                if kind.is_dir() {
                    folders.push(entry.path());
                } else if kind.is_symlink()
                    && let Ok(link) = entry.path().read_link()
                {
                    let target = real_path(&folder.join(link));
                    folders.extend(
                        (self.is_inside(&target) && targets.insert(target.clone())).then_some(target),
                    );
                }
            }
        }
        targets
    }
}
