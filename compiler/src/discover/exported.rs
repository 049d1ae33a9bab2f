//! What `deckle export` has written, which is not art, wherever it lies.

use serde::Deserialize;

use super::File;
use super::links::{join, nfc};

/// What an export calls its maker.
pub const APP: &str = "Deckle";

/// How the names of its pages end.
const KINDS: [&str; 2] = [".png", ".webp"];

/// What every JSON file of an export says of itself.
#[derive(Deserialize)]
pub struct Exported {
    meta: Meta,
    #[serde(default)]
    textures: Vec<Texture>,
}

#[derive(Deserialize)]
struct Meta {
    app: String,
    atlas: String,
    image: Option<String>,
}

#[derive(Deserialize)]
struct Texture {
    image: String,
}

impl Exported {
    pub fn read(json: &[u8]) -> Option<Self> {
        serde_json::from_str::<Self>(&super::text("", json).ok()?)
            .ok()
            .filter(|document| document.meta.app == APP)
    }

    pub fn name(&self) -> &str {
        &self.meta.atlas
    }

    /// The file names of its pictures.
    pub fn pages(&self) -> impl Iterator<Item = &String> {
        let pages = self.textures.iter().map(|texture| &texture.image).chain(&self.meta.image);
        pages.filter(|page| page.starts_with(self.name()) && KINDS.iter().any(|kind| page.ends_with(kind)))
    }
}

/// Takes the pages of any export out of `files`, which are sorted by path.
pub fn take_pages(files: &mut Vec<File>) -> Vec<File> {
    let has = |path: String| files.binary_search_by(|file| file.path.cmp(&path)).is_ok();
    let mut pages = Vec::new();
    // A document is named as its first page is, so few other files are read.
    for file in files.iter().filter(|file| {
        file.extension() == "json" && KINDS.iter().any(|kind| has(format!("{}{kind}", file.name())))
    }) {
        let document = file.read().ok().and_then(|json| Exported::read(&json));
        pages.extend(document.iter().flat_map(Exported::pages).map(|page| join(file.folder(), &nfc(page))));
    }
    pages.sort_unstable();
    files.extract_if(.., |file| pages.binary_search(&file.path).is_ok()).collect()
}
