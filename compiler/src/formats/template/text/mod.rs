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

pub use self::fit::Fit;
pub use self::flow::Flow;
pub use self::follow::followers;
use super::Reader;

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

#[derive(Clone, Copy, PartialEq)]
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
        use svgtypes::LengthUnit::{Em, None, Percent, Pt, Px};
        let length = reader.styles.inherited(node, "line-height").and_then(|text| text.parse().ok());
        match length
            .filter(|length: &svgtypes::Length| length.number > 0.0)
            .map(|length| (length.number as f32, length.unit))
        {
            Some((factor, None | Em)) => Self::Factor(factor),
            Some((percent, Percent)) => Self::Factor(percent / 100.0),
            Some((units, Px)) => Self::Fixed(units),
            Some((points, Pt)) => Self::Fixed(points * 4.0 / 3.0),
            _ => Self::Factor(Self::NORMAL),
        }
    }

    pub fn factor(self) -> f32 {
        if let Self::Factor(factor) = self { factor } else { Self::NORMAL }
    }

    fn at(self, size: f32) -> f32 {
        if let Self::Fixed(units) = self { units } else { self.factor() * size }
    }
}
