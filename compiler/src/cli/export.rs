//! `deckle export`.

use std::path::{Path, PathBuf};

use deckle::runtime::{self, Blob, Filter, Sprite};
use deckle::tools::{self, Format, SAFE_SIDE, Style, Target};
use deckle::{Fault, Faults};
use indicatif::DecimalBytes;

use super::build::{Options, progress_bar};
use super::{say, with_blob};

/// A card with fewer pixels along its longer side is hard to read on a screen.
const LEGIBLE_SIDE: u32 = 500;

#[derive(clap::Args)]
pub struct Arguments {
    /// A blob, or a content folder to build first
    source: PathBuf,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    style: Style,
    /// What the files are called [default: as the blob or folder is, with .draft for --only]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(&self) -> Result<(), Faults> {
        let sources = Some(&*self.source).filter(|source| source.is_dir());
        let target = Target { dir: &self.output, force: self.options.replace.force, sources };
        let name = self.name.clone().unwrap_or_else(|| match sources {
            Some(dir) => self.options.name(dir),
            None => self.source.file_stem().unwrap_or_default().to_string_lossy().into(),
        });
        self.style.check(target, &name)?;
        if sources.is_none() {
            if !self.options.only.is_empty() {
                let fault =
                    Fault::new(self.source.display(), "is built already, so `--only` has nothing to choose");
                return Err(fault.help("give its content folder").into());
            }
            return self.export(&self.source, target, &name);
        }
        let scratch =
            tempfile::tempdir().map_err(|cause| Fault::new("the folder for temporary files", cause))?;
        let (blob, bar) = (scratch.path().join("export.deckle"), progress_bar());
        let report = self.options.build(&self.source, &blob, &bar).run();
        bar.finish_and_clear();
        self.options.text(&report?.notes_text()).lines().for_each(say);
        self.export(&blob, target, &name)
    }

    fn export(&self, blob: &Path, target: Target<'_>, name: &str) -> Result<(), Faults> {
        self.options.check_draft(blob)?;
        let files = with_blob(blob, |blob| tools::export(blob, target, name, self.style.clone()))?;
        let bytes = files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum();
        let next = match self.style.format {
            Format::Pixi | Format::Phaser => {
                format!("load {}", self.output.join(format!("{name}.json")).display())
            }
            Format::Godot => format!("the textures are in {}", self.output.join(name).display()),
            Format::Cards => format!("open {}", self.output.join("index.html").display()),
            Format::Tts => {
                format!("the saved object is {}", self.output.join(format!("{name}.json")).display())
            }
        };
        say(format!("wrote {} files, {}; {next}", files.len(), DecimalBytes(bytes)));
        if matches!(self.style.format, Format::Cards | Format::Tts) {
            with_blob(blob, |blob| Ok(coarse_card(blob)?))?.into_iter().for_each(say);
        }
        let large: Vec<Fault> = files
            .iter()
            .filter(|_| self.style.format != Format::Cards)
            .filter_map(|file| too_large(file))
            .collect();
        if self.options.strict && !large.is_empty() {
            return Err(Faults(large));
        }
        large.iter().for_each(|fault| say(format!("warning: {fault}")));
        Ok(())
    }
}

/// A hint on the first card that has too few pixels, as a template in millimetres does at 96 to an inch.
fn coarse_card(blob: &Blob) -> runtime::Result<Option<String>> {
    for card in blob.cards()? {
        let sprite: Sprite = blob.require(card.name)?;
        let (Some(tier), Some(physical)) = (sprite.tiers.first(), card.physical) else { continue };
        let ([width, height], sharp) = (tier.size, (physical.millimetres[1] * 300.0 / 25.4).round() as u32);
        if width.max(height) < LEGIBLE_SIDE && 2 * height < sharp && sprite.filter == Filter::Linear {
            return Ok(Some(format!(
                "hint: {}: is only {width} by {height} pixels; for 300 dpi, give its rule `height = {sharp}`",
                card.name
            )));
        }
    }
    Ok(None)
}

fn too_large(page: &Path) -> Option<Fault> {
    let (width, height) = image::image_dimensions(page).ok().filter(|size| size.0.max(size.1) > SAFE_SIDE)?;
    let cause = format!("is {width} by {height} pixels, and some phones load no texture over {SAFE_SIDE}");
    Some(Fault::new(page.display(), cause).help("shrink its sprites, split its animation, or lower `page`"))
}
