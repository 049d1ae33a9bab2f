//! What can be told of a document's links without loading them.

use deckle_runtime::format::MAX_SIDE;
use roxmltree::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use super::drawing::Href;
use super::markup;
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::{Format, bitmap};
use crate::job::Context;
use crate::limits::LINKED_PIXELS;

/// Refuses a document whose bitmaps would take too much memory, by their headers.
pub fn check_pixels(cx: &Context<'_>, file: &File, xml: &roxmltree::Document<'_>) -> Result<(), Fault> {
    let images = xml.descendants().filter(|&node| matches!(markup::tag(node), "image" | "feImage"));
    let links: FxHashSet<&str> = images.filter_map(markup::href).collect();
    if links.len() as u64 * u64::from(MAX_SIDE).pow(2) <= LINKED_PIXELS {
        return Ok(());
    }
    let pixels = |link: &str| {
        let linked = || {
            let found = cx.content().folder.find(file.folder(), link, |_| ()).ok();
            found.filter(|found| !Format::Svg.has(found))?.read().ok()
        };
        let bytes = embedded(link).or_else(linked)?;
        let [width, height] = bitmap::size(&bytes)?;
        Some(u64::from(width) * u64::from(height))
    };
    if links.into_iter().filter_map(pixels).fold(0, u64::saturating_add) <= LINKED_PIXELS {
        return Ok(());
    }
    let fault = file.fault(format!("shows bitmaps of more than {LINKED_PIXELS} pixels in all"));
    Err(fault.help("shrink them to the size that they are shown at"))
}

/// The bytes that a `data:` link holds.
fn embedded(link: &str) -> Option<Vec<u8>> {
    Some(data_url::DataUrl::process(link).ok()?.decode_to_vec().ok()?.0)
}

/// The first element that has each link, by [`Href::key`], and the first text that has each character.
pub fn mentions<'a, 't>(xml: &'a roxmltree::Document<'t>) -> FxHashMap<String, Node<'a, 't>> {
    let mut mentions = FxHashMap::default();
    for node in xml.descendants().rev() {
        if let Some(link) = markup::href(node) {
            mentions.insert(embedded(link).map_or(link.into(), |bytes| Href::Embedded(&bytes).key()), node);
        } else if markup::tag(node) == "text" {
            let characters = markup::text_nodes(node).filter_map(|text| text.text()).flat_map(str::chars);
            mentions.extend(characters.map(|character| (character.into(), node)));
        }
    }
    mentions.remove("");
    mentions
}
