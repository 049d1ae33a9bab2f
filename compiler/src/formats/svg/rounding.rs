//! The few things that tiny-skia and filtra draw a level or two apart on different processors.

use resvg::usvg::filtra_types::{self, ColorMatrix, CompositeOperator, Primitive};
use resvg::usvg::{BlendMode, Group};

/// Whether `group` itself is one of them. These two blend modes use the processor's own rough division.
pub fn varies(group: &Group) -> bool {
    matches!(group.blend_mode(), BlendMode::ColorBurn | BlendMode::ColorDodge)
        || group.filters().iter().flat_map(|filter| filter.nodes()).any(|step| !is_exact(&step.primitive))
}

/// Filters fuse multiplying and adding where the processor can. That changes nothing in whole numbers,
/// nor in the sums that design tools write for shadows.
fn is_exact(primitive: &Primitive<Group>) -> bool {
    use filtra_types::BlendMode::{Color, ColorBurn, ColorDodge, Hue, Luminosity, Saturation, SoftLight};
    match primitive {
        Primitive::Blend(blend) => {
            !matches!(blend.mode, Color | ColorBurn | ColorDodge | Hue | Luminosity | Saturation | SoftLight)
        }
        Primitive::ColorMatrix(ColorMatrix::Matrix(matrix)) => {
            matrix.chunks(5).all(|row| row.iter().filter(|&&factor| factor != 0.0).count() <= 1)
        }
        Primitive::Composite(composite) => match composite.operator {
            CompositeOperator::Arithmetic { k1, k2, k3, .. } => {
                k1 == 0.0 && [k2, k3].iter().all(|factor| [0.0, 1.0].contains(&factor.abs()))
            }
            _ => true,
        },
        Primitive::ColorMatrix(_)
        | Primitive::ComponentTransfer(_)
        | Primitive::ConvolveMatrix(_)
        | Primitive::DiffuseLighting(_)
        | Primitive::SpecularLighting(_)
        | Primitive::Turbulence(_) => false,
        Primitive::DisplacementMap(_)
        | Primitive::DropShadow(_)
        | Primitive::Flood(_)
        | Primitive::GaussianBlur(_)
        | Primitive::Image(_)
        | Primitive::Merge(_)
        | Primitive::Morphology(_)
        | Primitive::Offset(_)
        | Primitive::Tile(_) => true,
    }
}
