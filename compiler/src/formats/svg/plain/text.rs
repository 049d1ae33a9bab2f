//! Has each `<text>` set as soon as it is written, and says what the fonts lack for it.

use std::borrow::Cow;

use super::Writer;
use crate::faults::{Fault, Level};
use crate::formats::svg::css::Style;
use crate::formats::svg::fonts::DEFAULT_FAMILY;
use crate::formats::svg::text::{Finding, Fonts, Typesetter};
use crate::formats::svg::{AbsentFamily, Library, document};

const COPY_IN: &str = "copy its .ttf, .otf, .woff or .woff2 files in";

impl Writer<'_> {
    /// Replaces the text from `start` on, which is a `<text>` that has no end tag yet.
    pub(super) fn set_text(&mut self, style: &Style<'_>, start: usize) -> Result<(), Fault> {
        let (cx, path) = (self.loader.cx, style.document.path);
        let written = self.plain.text.split_off(start) + "</text>";
        let xml = document::xml(&written).map_err(|error| style.document.fault(style.node, error))?;
        let region = self.region(style, xml.root_element())?;
        let typesetter = match &mut self.typesetter {
            Some(typesetter) => typesetter,
            none => none
                .insert(Typesetter::new(Library::of_document(cx, style.document)?, self.loader.hides_live)),
        };
        let is_card = self.loader.absent_family == AbsentFamily::Refuse;
        for finding in
            typesetter.set(xml.root_element(), style.units.view, region.as_ref(), &mut self.plain.text)
        {
            match finding {
                Finding::AbsentFamily(family) => {
                    let cause = format!("the font family `{family}` is not in the content folder");
                    if is_card {
                        let fault = Fault::new(path, cause)
                            .help(format!("{COPY_IN}, or use the bundled `{DEFAULT_FAMILY}`"));
                        self.trouble(
                            style,
                            fault.suggest(&family, Library::of(cx).families()),
                            &family,
                            false,
                        );
                    } else {
                        cx.note(Level::Warning, path, format!("{cause}, so DejaVu stands in; {COPY_IN}"));
                    }
                }
                Finding::Undrawable(character) => {
                    let cause =
                        format!("no font has the character `{character}` (U+{:04X})", u32::from(character));
                    let fault =
                        Fault::new(path, cause).help("copy a font that has it into the content folder");
                    self.trouble(style, fault, &character.to_string(), false);
                }
                Finding::Stray { letter, word, family } if is_card => {
                    let warning = format!(
                        "`{family}` has no `{letter}`, so DejaVu draws that letter of `{word:.60}`; \
                         copy in the files of that family which have it"
                    );
                    cx.note(Level::Warning, path, warning);
                }
                Finding::Stray { .. } => {}
            }
        }
        Ok(())
    }

    /// The fonts of all that has been written.
    pub(super) fn fonts(&self) -> Fonts {
        self.typesetter.as_ref().map(Typesetter::fonts).unwrap_or_default()
    }
}

/// Turkish and Azeri keep the dot of an `i`, or the lack of one, where `text-transform` changes its case.
pub fn for_language<'t>(style: &Style<'_>, words: &'t str) -> Cow<'t, str> {
    let language =
        || style.node.ancestors().flat_map(|node| node.attributes()).find(|own| own.name() == "lang");
    let has_dots =
        || language().is_some_and(|own| matches!(own.value().split('-').next(), Some("tr" | "az")));
    match style.get("text-transform") {
        Some("uppercase") if has_dots() => words.replace('i', "İ").into(),
        Some("lowercase") if has_dots() => words.replace('I', "ı").replace('İ', "i").into(),
        _ => words.into(),
    }
}
