//! Text that flows in a shape, which usvg knows nothing of. A paragraph is cut into `pieces`, and once those are
//! measured they are put in `lines` inside a `region`.
//!
//! A card's template does that for its rules text, and [`wrap`] for any other.

mod lines;
mod pieces;
mod region;
mod wrap;

use serde::{Deserialize, Serialize};
use svgtypes::{Length, LengthUnit};

pub use self::lines::{LineBreaker, Placed};
pub use self::pieces::{Align, Kind, Letter, Metric, Paragraph, Piece};
pub use self::region::Region;
pub(super) use self::wrap::wrap;

/// What a text with so many `shapes` to flow in and this `writing_mode` does that cannot be laid out.
pub fn refusal(shapes: usize, writing_mode: Option<&str>) -> Option<&'static str> {
    let is_vertical = writing_mode.is_some_and(|mode| mode.starts_with(['t', 'v']));
    (shapes > 1).then_some("flows through several shapes").or(is_vertical.then_some("flows in columns"))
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
    pub const NORMAL: Self = Self::Factor(1.25);

    /// Reads the value of a `line-height`. `pixels` gives it in user units, if it is a length.
    pub fn parse(text: &str, pixels: impl FnOnce() -> Option<f32>) -> Self {
        let height = match text.parse() {
            Ok(Length { number, unit: LengthUnit::None | LengthUnit::Em }) => {
                Some(Self::Factor(number as f32))
            }
            Ok(Length { number, unit: LengthUnit::Percent }) => Some(Self::Factor(number as f32 / 100.0)),
            _ => pixels().map(Self::Fixed),
        };
        height.filter(|height| height.at(1.0) >= 0.0).unwrap_or(Self::NORMAL)
    }

    /// The same, unless it would put lines on top of each other.
    pub fn spaced(self) -> Self {
        if self.at(1.0) > 0.0 { self } else { Self::NORMAL }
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
