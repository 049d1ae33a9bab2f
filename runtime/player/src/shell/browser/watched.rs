//! A blob on a server, which may be replaced or out of reach at any time.

use deckle_runtime::render::{BlobId, Renderer};
use deckle_runtime::{Blob, WebFile};

use super::page;
use crate::shell::warn;

pub struct Watched {
    file: WebFile,
    pub fault: Option<String>,
}

impl Watched {
    pub async fn open(url: &str) -> Result<(Self, Blob), String> {
        let opened = WebFile::open(url, |done, total| page::opening(done as f64, total as f64)).await;
        opened.map(|(file, blob)| (Self { file, fault: None }, blob)).map_err(|error| error.to_string())
    }

    /// Returns whether a new blob was swapped in.
    pub fn poll(&mut self, renderer: &mut Renderer, id: BlobId) -> bool {
        let swapped = self.file.poll().map(|blob| renderer.replace(id, blob).unwrap_or_else(warn));
        self.fault = self.file.trouble().map(|cause| format!("Art is not arriving: {cause}. Still trying."));
        swapped.is_some()
    }
}
