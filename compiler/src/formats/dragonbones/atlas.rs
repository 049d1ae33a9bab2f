//! Texture atlases: a picture, and the named regions on it.

use std::collections::BTreeSet;

use deckle_runtime::format::{MAX_SIDE, Rect};

use super::find;
use super::json::Json;
use crate::discover::File;
use crate::formats::rig::{Atlas, Region};
use crate::job::Context;
use crate::limits::REGION_PIXELS;

/// The atlas in `json`, which stands in `file`. Its sprites' names start with `name`.
pub fn read(cx: &Context<'_>, file: &File, name: &str, json: Json<'_>) -> Option<Atlas> {
    let picture = picture(cx, file, json)?.path.clone();
    let scale = json.number("scale", 1.0);
    if scale <= 0.0 {
        json.log.broken(format!("has a `scale` of {scale}"));
    }
    let (mut regions, mut seen) = (Vec::new(), BTreeSet::new());
    for region in json.list("SubTexture") {
        let own_name = region.text("name");
        json.log.enter(format!("region `{own_name}`"));
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| region.number(key, 0.0));
        if [x, y, width, height].iter().any(|n| !(0.0..=f64::from(MAX_SIDE)).contains(n)) {
            json.log.broken(format!("lies at {x}, {y} and is {width} by {height} pixels"));
        }
        // A picture that was all clear is trimmed to nothing, and still has its place in the drawing order.
        let rect = Rect::new([x, y].map(|n| n.round() as u32), [width, height].map(|n| n.round() as u32));
        let rotated = region.flag("rotated", false);
        let size = if rotated { [height, width] } else { [width, height] };
        let [left, top, frame_width, frame_height] =
            ["frameX", "frameY", "frameWidth", "frameHeight"].map(|key| region.number(key, 0.0));
        let frame = if frame_width > 0.0 && frame_height > 0.0 {
            [left, top, frame_width, frame_height]
        } else {
            [0.0, 0.0, size[0], size[1]]
        };
        if seen.insert(own_name.clone()) {
            let (size, frame) = (size.map(|n| n / scale), frame.map(|n| n / scale));
            regions.push(Region {
                sprite: format!("{name}/{own_name}"),
                name_start: name.len() + 1,
                rect,
                rotated,
                size,
                frame,
            });
        }
    }
    let pixels = |region: &Region| u64::from(region.rect.width) * u64::from(region.rect.height);
    if regions.iter().map(pixels).fold(0, u64::saturating_add) > REGION_PIXELS {
        json.log.enter(String::new());
        json.log.broken(format!("has regions of more than {REGION_PIXELS} pixels in all"));
        regions.clear();
    }
    let size = Some(["width", "height"].map(|key| json.number(key, 0.0).round() as u32));
    let size = size.filter(|size| !size.contains(&0));
    Some(Atlas { file: file.path.clone(), name: name.into(), picture, size, regions })
}

/// The picture that `imagePath` names, or else the one that is named as the atlas is.
fn picture<'a>(cx: &Context<'a>, file: &File, json: Json<'_>) -> Option<&'a File> {
    let path = json.text("imagePath");
    let namesake = find::namesake(&cx.content().folder, file);
    let link = if path.is_empty() {
        format!("{}.png", file.name().rsplit('/').next().unwrap_or_default())
    } else {
        path
    };
    match (cx.link(&file.path, file.folder(), &link), namesake) {
        (Ok(cited), Some(namesake)) if cited.name() != namesake.name() => {
            json.log.warn(format!(
                "its `imagePath` leads to `{}`, so `{}` is not its picture",
                cited.path, namesake.path
            ));
            Some(cited)
        }
        (Ok(picture), _) | (Err(_), Some(picture)) => Some(picture),
        (Err(fault), None) => {
            json.log.add(fault);
            None
        }
    }
}
