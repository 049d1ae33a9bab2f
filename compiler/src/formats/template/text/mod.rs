//! Text that has to fit: a line that shrinks to a width, and rules text that flows in a shape.
//!
//! Both are set as any SVG's text is, so they have every style that a title has. SVG knows nothing of
//! wrapping, though. So a flowed text's `emphasis` and icons are read, it is cut into `pieces`, those are
//! set to `measure` them, they are put in `lines` inside a `region`, and each is written in place.

mod emphasis;
mod fit;
mod flow;
mod follow;
mod lines;
mod measure;
mod pieces;
mod region;
mod write;

use roxmltree::Node;
use serde::{Deserialize, Serialize};
use svgtypes::{Length, LengthUnit};

pub use self::fit::Fit;
pub use self::flow::Flow;
pub use self::follow::followers;
use super::Reader;
use crate::formats::svg::css::syntax::{Declaration, parts};

/// The smallest that text shrinks to, as a part of its size, unless `data-min-size` says otherwise.
const LEAST_SCALE: f32 = 0.5;

/// The same for text that does not fit, in a draft.
const DRAFT_SCALE: f32 = 0.05;

/// How far above the baseline the middle of capitals and digits is, in font sizes.
pub const MIDDLE: f32 = 0.36;

/// How far text of `size` may shrink.
fn least_scale(min_size: Option<f32>, size: f32) -> f32 {
    min_size.map_or(LEAST_SCALE, |min_size| (min_size / size).clamp(0.01, 1.0))
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum LineHeight {
    /// In font sizes.
    Factor(f32),
    /// In user units.
    Fixed(f32),
}

impl LineHeight {
    /// What Inkscape takes `normal` for.
    const NORMAL: f32 = 1.25;

    pub fn of(reader: &Reader<'_, '_>, node: Node<'_, '_>) -> Self {
        let given = node
            .ancestors()
            .filter(Node::is_element)
            .find_map(|node| Some((node, declared(reader, node).filter(|text| *text != "inherit")?)));
        let height = given.and_then(|(node, text)| match text.parse() {
            Ok(Length { number, unit: LengthUnit::None | LengthUnit::Em }) => {
                Some(Self::Factor(number as f32))
            }
            Ok(Length { number, unit: LengthUnit::Percent }) => Some(Self::Factor(number as f32 / 100.0)),
            _ => reader.pixels(node, "line-height", text).map(Self::Fixed),
        });
        height.filter(|height| height.at(1.0) > 0.0).unwrap_or(Self::Factor(Self::NORMAL))
    }

    /// In user units, for text of this `size`.
    pub fn at(self, size: f32) -> f32 {
        match self {
            Self::Factor(factor) => factor * size,
            Self::Fixed(units) => units,
        }
    }

    /// The distance of so many `lines`, as SVG writes it.
    pub fn times(self, lines: usize) -> String {
        let unit = if matches!(self, Self::Factor(_)) { "em" } else { "" };
        format!("{}{unit}", lines as f32 * self.at(1.0))
    }
}

/// The `line-height` that an element is given, by itself or within its `font`.
fn declared<'a>(reader: &Reader<'a, '_>, node: Node<'a, '_>) -> Option<&'a str> {
    let is = |found: &Declaration<'_>, name| found.name.eq_ignore_ascii_case(name);
    let mut all = reader.styles.declared(node, None).into_iter();
    match all.rfind(|found| is(found, "line-height") || is(found, "font")) {
        Some(font) if is(&font, "font") && font.value != "inherit" => {
            let after_size = parts(font.value).into_iter().skip_while(|part| !part.is("/")).nth(1);
            Some(after_size.map_or("normal", |part| part.text))
        }
        found => found.map(|found| found.value).or(node.attribute("line-height")).map(str::trim),
    }
}
