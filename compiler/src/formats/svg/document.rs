//! An SVG file as XML: unzipped, decoded and parsed, with its ids and style sheets.

use std::io::Read;
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};
use roxmltree::{Node, NodeId, ParsingOptions};
use rustc_hash::FxHashMap;

use super::{Lenders, Styles, markup, prescan, survey};
use crate::discover::{File, is_remote, text_in};
use crate::faults::{Fault, Level};
use crate::job::Context;
use crate::limits::{self, CSS_CANDIDATES, SVG_LEN};

/// The text of an SVG or SVGZ file, in the encoding that it declares.
pub fn decode(file: &File, mut bytes: Vec<u8>) -> Result<String, Fault> {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        // A file ends with its unzipped length, which saves the copies of a growing buffer.
        let claimed = bytes.last_chunk().map_or(0, |len| u32::from_le_bytes(*len)) as usize;
        let zipped = std::mem::replace(&mut bytes, Vec::with_capacity(claimed.min(SVG_LEN) + 1));
        let unzipped =
            flate2::read::GzDecoder::new(&zipped[..]).take(SVG_LEN as u64 + 1).read_to_end(&mut bytes);
        unzipped
            .map_err(|cause| file.fault(format!("cannot be unzipped: {cause}")).help("export it again"))?;
    }
    if bytes.len() > SVG_LEN {
        return Err(too_long(file));
    }
    let declaration = bytes.strip_prefix(b"<?xml").and_then(|rest| rest.split(|&byte| byte == b'>').next());
    let mut words = declaration.unwrap_or_default().split(|byte| b"\"'".contains(byte));
    let label = words.find(|word| word.trim_ascii().starts_with(b"encoding")).and_then(|_| words.next());
    let declared = label.and_then(Encoding::for_label).map_or(UTF_8, Encoding::output_encoding);
    Ok(text_in(declared, &file.path, &bytes)?.into_owned())
}

pub fn too_long(file: &File) -> Fault {
    file.fault(limits::too_long(SVG_LEN) + " of XML").help("split it, or link to its bitmaps")
}

/// Parses XML, with the entities that Illustrator declares.
pub fn xml(text: &str) -> Result<roxmltree::Document<'_>, roxmltree::Error> {
    roxmltree::Document::parse_with_options(
        text,
        ParsingOptions {
            allow_dtd: true,
            nodes_limit: 2 * prescan::MOST_TAGS as u32,
            ..ParsingOptions::default()
        },
    )
}

/// The text of the `<style>` elements.
pub fn own_css(xml: &roxmltree::Document<'_>) -> String {
    let sheets = xml.descendants().filter(|node| node.has_tag_name("style"));
    sheets.flat_map(|sheet| sheet.children()).filter_map(|node| node.text()).collect()
}

pub struct Document<'t> {
    pub file: &'t File,
    pub xml: roxmltree::Document<'t>,
    /// The style sheets that it links to.
    pub linked_css: String,
    /// Those, and then its own.
    pub css: String,
    pub lenders: Lenders,
    ids: OnceLock<FxHashMap<String, NodeId>>,
    /// Where each line but the last ends.
    line_ends: OnceLock<Vec<usize>>,
}

impl<'t> Document<'t> {
    pub fn parse(cx: &Context<'_>, file: &'t File, text: &'t str) -> Result<Self, Fault> {
        prescan::check(file, text)?;
        let xml = xml(text).map_err(|error| malformed(file, text, &error))?;
        let mut document = Self {
            file,
            xml,
            linked_css: String::new(),
            css: String::new(),
            lenders: Lenders::default(),
            ids: OnceLock::new(),
            line_ends: OnceLock::new(),
        };
        let root = document.xml.root_element();
        if markup::tag(root) != "svg" {
            let cause = format!("is not SVG: it starts with `<{}>`", root.tag_name().name());
            let help = format!("an SVG file is one `<svg xmlns=\"{}\">` element", markup::NAMESPACE);
            return Err(document.fault(root, cause).help(help));
        }
        let own = own_css(&document.xml);
        document.linked_css = document.read_linked_sheets(cx, &own)?;
        document.css = format!("{}{own}", document.linked_css);
        if document.css.split(['{', '}']).any(survey::is_long_rule) {
            return Err(survey::long_rule(file));
        }
        if document.css.matches(['{', ',']).nth(CSS_CANDIDATES).is_some()
            && Styles::new(&document.css).most_candidates() > CSS_CANDIDATES
        {
            let cause = format!("has more than {CSS_CANDIDATES} CSS rules that could apply to one element");
            return Err(file.fault(cause).help("select by class or id, or export it with style attributes"));
        }
        Ok(document)
    }

    /// The sheets that `<?xml-stylesheet?>` and `@import` name.
    fn read_linked_sheets(&self, cx: &Context<'_>, own: &str) -> Result<String, Fault> {
        fn first_link(text: &str) -> Option<&str> {
            let text = text.trim_start().trim_start_matches("url(").trim_start();
            text.trim_start_matches(['"', '\'']).split(['"', '\'', ')']).next()
        }
        let instructions = self.xml.root().children().filter_map(|node| node.pi());
        let sheets = instructions.filter(|pi| pi.target == "xml-stylesheet").filter_map(|pi| pi.value);
        let links =
            sheets.filter_map(|value| Some(value.split_once("href=")?.1)).chain(own.split("@import").skip(1));
        let mut css = String::new();
        for link in links.filter_map(first_link) {
            // A sheet of web fonts changes no colour or shape, and a family that is absent is reported.
            if is_remote(link) && ["font", "typekit"].iter().any(|word| link.contains(word)) {
                let message =
                    format!("the style sheet `{link}` is left out, as nothing is fetched from a network");
                cx.note(Level::Warning, &self.file.path, message);
                continue;
            }
            let sheet = cx.link(&self.file.path, self.file.folder(), link)?;
            let text = decode(sheet, cx.read(sheet)?)?;
            if text.contains("@import") {
                cx.note(Level::Warning, &sheet.path, "`@import` is followed only from the SVG file itself");
            }
            css.push_str(&text);
            if css.len() > SVG_LEN {
                return Err(too_long(self.file));
            }
        }
        Ok(css)
    }

    /// The first element with this id.
    pub fn by_id(&self, id: &str) -> Option<Node<'_, 't>> {
        self.xml.get_node(*self.ids().get(id)?)
    }

    pub fn ids(&self) -> &FxHashMap<String, NodeId> {
        self.ids.get_or_init(|| {
            let named = |node: Node<'_, '_>| Some((node.attribute("id")?.to_owned(), node.id()));
            self.xml.descendants().rev().filter_map(named).collect()
        })
    }

    /// Where `node` starts, for a message.
    pub fn place(&self, node: Node<'_, '_>) -> String {
        let (text, at) = (self.xml.input_text(), node.range().start);
        let ends = self.line_ends.get_or_init(|| text.match_indices('\n').map(|(end, _)| end).collect());
        let above = ends.partition_point(|&end| end < at);
        let start = above.checked_sub(1).map_or(0, |last| ends[last] + 1);
        place(roxmltree::TextPos::new(above as u32 + 1, text[start..at].chars().count() as u32 + 1))
    }

    pub fn fault(&self, node: Node<'_, '_>, cause: impl std::fmt::Display) -> Fault {
        self.file.fault(cause).at(self.place(node))
    }
}

fn place(position: roxmltree::TextPos) -> String {
    format!("line {}, column {}", position.row, position.col)
}

fn malformed(file: &File, text: &str, error: &roxmltree::Error) -> Fault {
    use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    if *error == roxmltree::Error::NodesLimitReached {
        return survey::too_many(file);
    }
    let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
    let fault = file.fault(format!("is not well-formed XML: {cause}"));
    match error {
        NoRootNode | UnclosedRootNode | UnexpectedEndOfStream => fault
            .at(format!("line {}", text.lines().count().max(1)))
            .help("it ends too early; export it again"),
        _ => fault.at(place(error.pos())).help("correct it there, or export it again"),
    }
}
