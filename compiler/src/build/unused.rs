//! Accounts for what is in the content folder and makes nothing.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::Build;
use crate::assets::Plan;
use crate::config::FILE_NAME;
use crate::discover::File;
use crate::faults::{Level, Note};
use crate::formats::{Format, is_picture};
use crate::job::Content;

impl Build<'_> {
    /// Counts by extension the files that nothing used and no rule ignores, and names in `notes` what its
    /// maker may have meant to be used.
    pub(super) fn unused(
        &self,
        content: &Content,
        plan: &Plan<'_>,
        notes: &mut Vec<Note>,
    ) -> BTreeMap<String, usize> {
        let Content { folder, config, .. } = content;
        let mut note = |level, file: &str, message: &str| {
            notes.push(Note { level, message: message.into(), file: file.into() })
        };
        for path in folder.backups() {
            note(
                Level::Hint,
                path,
                "a folder that is named as a backup is not content; rename it if it is art",
            );
        }
        for path in folder.pages() {
            note(Level::Hint, path, "the export beside it lists it as a page, so it is no sprite");
        }
        // The editor's own file is expected beside its export.
        let is_exported = |file: &File| {
            let alike = folder.files_starting(&format!("{}.", file.name()));
            alike.iter().any(|other| other.name() == file.name() && is_picture(other))
        };
        let (used, mut unused) = (LazyCell::new(|| plan.used()), BTreeMap::new());
        for file in folder.files().iter().filter(|file| !is_picture(file) && !Format::Font.has(file)) {
            let (path, on_disk) = (file.path.as_str(), self.dir.join(&file.path));
            if self.config.is_none() && path == config.file && path != FILE_NAME {
                note(
                    Level::Hint,
                    path,
                    &format!("these settings are used, but their name should be `{FILE_NAME}`"),
                );
            }
            let is_settings =
                path == config.file || path == FILE_NAME || self.config.as_ref() == Some(&on_disk);
            if is_settings || self.output == on_disk || used.contains(path) || config.settings(file).ignore {
                continue;
            }
            *unused.entry(file.extension().to_lowercase()).or_default() += 1;
            if Format::Unread.has(file) && !is_exported(file) {
                note(Level::Hint, path, "art in this format is not read; export it as PNG or SVG");
            } else if self.config.is_none() && file.file_name().to_lowercase().starts_with(FILE_NAME) {
                let message =
                    format!("these settings are not read; only `{FILE_NAME}` at the top of the folder is");
                note(Level::Hint, path, &message);
            }
        }
        unused
    }
}
