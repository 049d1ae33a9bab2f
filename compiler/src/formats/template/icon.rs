//! The icons that rules text shows for `[name]`.

use super::{CellFault, Filler};
use crate::formats::svg::markup;

/// Starts the link by which rules text shows a file of the `icons` folder.
pub const SCHEME: &str = "icon:";

#[derive(PartialEq, Eq)]
pub enum Icon {
    /// The template's element with this id.
    Element(String),
    /// The file with this folded name.
    File(String),
}

impl Icon {
    /// The icon with this folded name. `own` has the name and the id of each of the template's. The error
    /// is for a name that is one slip away from an icon's, and blames a cell among `columns`.
    pub fn find(
        filler: &Filler<'_>,
        own: &[(String, String)],
        name: &str,
        mut columns: impl Iterator<Item = usize>,
    ) -> Result<Option<Self>, CellFault> {
        if let Some((_, id)) = own.iter().find(|(known, _)| known == name) {
            return Ok(Some(Self::Element(id.clone())));
        }
        let in_folder = filler.links.icon(filler.cx, name);
        if in_folder == Some(name) {
            return Ok(Some(Self::File(name.into())));
        }
        let Some(meant) = nearest(name, own.iter().map(|(known, _)| known.as_str())).or(in_folder) else {
            return Ok(None);
        };
        let column =
            columns.find(|&column| crate::formats::table::fold(&filler.cells[column]).contains(name));
        let help = format!("did you mean `[{meant}]`? To print it as it is, write `\\[{name}]`");
        Err(filler.cell_fault(column, format!("there is no icon `[{name}]`"), help))
    }

    /// Writes the markup that draws it at any size, with `color` for `currentColor`.
    pub fn write(&self, color: [u8; 4], filler: &Filler<'_>, out: &mut String) {
        let color = format!("#{:08x}", u32::from_be_bytes(filler.settings.color.unwrap_or(color)));
        let (tag, link, more) = match self {
            Self::Element(id) => ("use", format!("#{id}"), &[("width", "100"), ("color", &*color)][..]),
            Self::File(name) => ("image", format!("{SCHEME}{name}{color}"), &[][..]),
        };
        let attributes = [("href", &*link), ("height", "100")];
        markup::start_tag(out, tag, attributes.iter().chain(more).copied(), "");
        markup::end_tag(out, tag);
    }
}

/// The name and the colour in a link that [`Icon::write`] has made.
pub fn parse_link(link: &str) -> Option<(&str, [u8; 4])> {
    let (name, color) = link.strip_prefix(SCHEME)?.rsplit_once('#')?;
    Some((name, u32::from_str_radix(color, 16).ok()?.to_be_bytes()))
}

/// The first of the `known` names that `name` is one slip away from. Short words are too much alike for
/// a wrong letter to count, and `[sic]` is never a slip.
pub fn nearest<'a>(name: &str, mut known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let sorted = |word: &str| word.chars().collect::<std::collections::BTreeSet<_>>();
    known.find(|known| {
        let [own, other] = [name, known].map(|word| word.chars().count());
        name != "sic"
            && own.abs_diff(other) <= 1
            && (own.max(other) > 3 || own.min(other) == 3 && sorted(name) == sorted(known))
            && strsim::osa_distance(name, known) == 1
    })
}
