//! What `deckle export` has written, which is not art, wherever it lies.

use serde::Deserialize;

use super::File;
use super::links::{join, nfc};

/// What an export calls its maker.
pub const APP: &str = "Deckle";

/// The document of an export of cards, whatever its name.
pub const CARDS: &str = "cards.json";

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
    #[serde(default)]
    files: Vec<String>,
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

    /// The paths of its pictures and of its other files, from its folder.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        let pages = self.textures.iter().map(|texture| &texture.image).chain(&self.meta.image);
        pages.filter(|page| page.starts_with(self.name()) && is_picture(page)).chain(&self.meta.files)
    }
}

fn is_picture(path: &str) -> bool {
    KINDS.iter().any(|kind| path.ends_with(kind))
}

/// Takes the pages of any export out of `files`, which are sorted by path.
pub fn take_pages(files: &mut Vec<File>) -> Vec<File> {
    let has = |path: String| files.binary_search_by(|file| file.path.cmp(&path)).is_ok();
    let mut pages = Vec::new();
    // A document is named as its first page is, so few other files are read.
    for file in files.iter().filter(|file| {
        file.extension() == "json" && KINDS.iter().any(|kind| has(format!("{}{kind}", file.name())))
            || file.path.rsplit('/').next() == Some(CARDS)
    }) {
        let document = file.read().ok().and_then(|json| Exported::read(&json));
        let pictures = document.iter().flat_map(Exported::files).filter(|path| is_picture(path));
        pages.extend(pictures.map(|page| join(file.folder(), &nfc(page))));
    }
    pages.sort_unstable();
    files.extract_if(.., |file| pages.binary_search(&file.path).is_ok()).collect()
}
