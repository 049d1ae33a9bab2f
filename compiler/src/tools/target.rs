//! The folder that a tool writes to. Nothing that a blob calls its assets leads out of it.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use deckle_runtime::output::{Output, prepare_folder};
use rayon::iter::Either;
use rayon::prelude::*;

use crate::discover::{nfc, real_path};
use crate::faults::{Fault, Faults};

/// The folder that a tool writes to. A path converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The folder, which is made if it is not there.
    pub dir: &'a Path,
    /// Whether files that the tool did not write are replaced too.
    pub force: bool,
    /// A content folder, in which nothing may be written.
    pub sources: Option<&'a Path>,
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Target<'a> {
    fn from(dir: &'a P) -> Self {
        Self { dir: dir.as_ref(), force: false, sources: None }
    }
}

impl Target<'_> {
    /// Claims all of the `files`, as paths with `/`, or none. `is_ours` gets the index and the path of
    /// each that is there already.
    pub(super) fn claim(
        self,
        files: &[String],
        is_ours: impl Fn(usize, &Path) -> bool + Sync,
    ) -> Result<Vec<Output>, Faults> {
        self.keep_out_of_sources(files)?;
        prepare(self.dir, files)?;
        let claim = |(index, file): (usize, &String)| {
            Output::claim(self.dir.join(file), self.force, |path| is_ours(index, path)).map_err(Fault::from)
        };
        let (faults, outputs) = files.par_iter().enumerate().map(claim).partition_map(Either::from);
        Faults::check(faults).map(|()| outputs)
    }

    /// Refuses `paths` that lead from the folder into the content folder.
    pub(super) fn keep_out_of_sources(self, paths: &[impl AsRef<Path>]) -> Result<(), Fault> {
        let Some(sources) = self.sources.map(real_path) else { return Ok(()) };
        let dir = real_path(self.dir);
        let Some(path) = paths.iter().find(|path| dir.join(path).starts_with(&sources)) else {
            return Ok(());
        };
        let fault =
            Fault::new(self.dir.join(path).display(), "is inside the content folder, which is for sources");
        Err(fault.help("write to a folder beside it"))
    }
}

/// Checks that each of the `files` is a file of its own under `dir`, and only then makes their folders.
fn prepare(dir: &Path, files: &[String]) -> Result<(), Faults> {
    let (mut faults, mut folders) = (Vec::new(), BTreeSet::new());
    let (mut seen, mut twins) = (HashMap::new(), Vec::new());
    for file in files.iter().map(String::as_str) {
        if let Some(cause) = file.split('/').find_map(|part| objection(part, cfg!(windows))) {
            let fault = Fault::new(file.escape_debug(), format!("is not written, as {cause}"));
            faults.push(fault.help("rename the asset"));
            continue;
        }
        folders.extend(file.match_indices('/').map(|(end, _)| &file[..end]));
        twins.extend(seen.insert(nfc(file).to_lowercase(), file).map(|twin| [twin, file]));
    }
    for link in folders.iter().map(|folder| dir.join(folder)).filter(|folder| folder.is_symlink()) {
        let fault = Fault::new(link.display(), "is a symbolic link, which may lead out of the target folder");
        faults.push(fault.help("remove it, or choose another folder"));
    }
    Faults::check(faults)?;

    prepare_folder(dir)?;
    let folds_case = !twins.is_empty() && ignores_case(dir);
    let collision = |[twin, file]: &[&str; 2]| {
        Fault::new(file, format!("and `{twin}` would be one file on this disk"))
            .help("rename one of the assets")
    };
    Faults::check(twins.iter().filter(|[twin, file]| folds_case || twin == file).map(collision).collect())?;
    Ok(folders.iter().try_for_each(|folder| prepare_folder(&dir.join(folder)))?)
}

/// Why one `part` of a path is not the plain name of a file or a folder.
fn objection(part: &str, on_windows: bool) -> Option<&'static str> {
    const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
    const LONGEST: usize = 255;
    let is_device = || {
        let stem = part.split('.').next().unwrap_or(part).trim_end().to_uppercase();
        let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
        DEVICES.contains(&&*stem)
            || port.is_some_and(|n| n.chars().count() == 1 && n.starts_with(char::is_numeric))
    };
    if ["", ".", ".."].contains(&part) {
        Some("its name is not a path within the target folder")
    } else if part.contains('\0') || part.chars().count() > LONGEST {
        Some("no file can have its name")
    } else if on_windows
        && (part.contains(|letter: char| letter < ' ' || r#"\:*?"<>|"#.contains(letter))
            || part.ends_with(['.', ' '])
            || is_device())
    {
        Some("no file can have its name on Windows")
    } else {
        None
    }
}

fn ignores_case(dir: &Path) -> bool {
    tempfile::Builder::new().prefix(".Case").tempfile_in(dir).is_ok_and(|probe| {
        dir.join(probe.path().file_name().unwrap_or_default().to_ascii_lowercase()).exists()
    })
}

#[cfg(test)]
mod tests {
    use super::objection;

    #[test]
    fn windows_takes_no_drive_backslash_stream_or_device() {
        let refused = [
            "C:",
            "C:a",
            r"..\a",
            r"\\host\a",
            "a:b",
            ".. ",
            "a.",
            "nul",
            "Aux.png",
            "con .png",
            "COM1.a.png",
            "lpt²",
        ];
        for part in refused {
            assert_eq!(
                [false, true].map(|windows| objection(part, windows).is_some()),
                [false, true],
                "{part}"
            );
        }
        for part in ["console.png", "com10.png", ".materials", "a#b c.png"] {
            assert_eq!(objection(part, true), None, "{part}");
        }
    }
}
