//! What a game needs in order to set a span itself: the span's style, and the advances and kerning of that.

use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::Font;
use resvg::usvg::FontKey;

use super::letters::{Letter, Text};
use super::shape::{self, Cluster};
use crate::formats::svg::{Library, document, markup};

/// An attribute of a span that a game sets. Its value comes back in the span's [`Mark`].
pub const LIVE: &str = "data-deckle-live";

/// An attribute with the least width of such a span, whose letters stand in the middle of that.
pub const ROOM: &str = "data-deckle-room";

/// A hidden span's glyphs are in fonts whose numbers have one more than the place of its mark from this bit on.
pub const MARK_SHIFT: u32 = 16;

/// What the shapes of letters depend on, besides the properties that start with `font-`.
const SHAPING: [&str; 11] = [
    "kerning",
    "letter-spacing",
    "word-spacing",
    "text-rendering",
    "text-transform",
    "stroke-dasharray",
    "stroke-dashoffset",
    "stroke-linecap",
    "stroke-linejoin",
    "stroke-miterlimit",
    "stroke-width",
];

/// A span that is hidden, for a game to set.
#[derive(Clone)]
pub struct Mark {
    /// Its value of [`LIVE`].
    pub value: String,
    /// The properties that give its letters their shapes.
    pub style: BTreeMap<String, String>,
    /// The width of its first line.
    pub advance: f32,
    /// The width of the rest of its chunk.
    pub beside: f32,
    /// Whether only white space comes before it in its chunk, and after it.
    pub ends: [bool; 2],
    /// Whether it starts with a space, and whether it ends with one.
    pub spaces: [bool; 2],
    pub keeps_space: bool,
    /// Whether a `textLength`, or a list of places or of angles, moves its letters.
    pub has_moved_letters: bool,
    /// The chunk's, with `start` for the left end.
    pub anchor: String,
}

impl Mark {
    /// The place of the mark that a glyph in this font belongs to.
    pub fn of(font: FontKey) -> Option<usize> {
        (font.0 as usize >> MARK_SHIFT).checked_sub(1)
    }
}

/// Widens each live span to its [`ROOM`]. With `marks`, it adds one for each that shows, and gives its place for
/// each span that is in it.
pub(super) fn prepare(
    text: &Text<'_>,
    clusters: &mut [Cluster<'_>],
    mut marks: Option<&mut Vec<Mark>>,
) -> Vec<Option<usize>> {
    let mut places = vec![None; text.spans.len()];
    for (index, span) in text.spans.iter().enumerate() {
        let Some(value) = span.node.attribute(LIVE) else { continue };
        let Some(first) = clusters.iter().position(|cluster| span.letters.contains(&cluster.letter)) else {
            continue;
        };
        let chunk = clusters[first].chunk;
        let is_in = |cluster: &&Cluster<'_>| cluster.chunk == chunk && span.letters.contains(&cluster.letter);
        let end = first + clusters[first..].iter().take_while(is_in).count();
        let natural: f32 = clusters[first..end].iter().map(|cluster| cluster.advance).sum();
        let advance =
            span.node.attribute(ROOM).and_then(|room| room.parse().ok()).unwrap_or(0f32).max(natural);
        let (margin, lead) = ((advance - natural) / 2.0, &mut clusters[first]);
        let shift =
            margin / (span.style.look.size * lead.scale[0]) * f32::from(lead.face.font.units_per_em());
        lead.glyphs.iter_mut().for_each(|(_, [x, _])| *x = x.saturating_add(shift.round() as i32));
        [first, end - 1].into_iter().for_each(|at| clusters[at].advance += margin);

        let Some(marks) = marks.as_mut().filter(|_| span.style.is_visible) else { continue };
        let mut style = BTreeMap::new();
        for (name, value) in span.node.ancestors().flat_map(markup::attributes) {
            if name.starts_with("font-") || SHAPING.contains(&name) {
                style.entry(name.into()).or_insert_with(|| value.into());
            }
        }
        style.insert("font-size".into(), span.style.look.size.to_string());
        let inner = places.iter_mut().zip(&text.spans).filter(|(_, inner)| inner.path.contains(&index));
        inner.for_each(|(place, _)| *place = Some(marks.len()));
        let is_space = |cluster: &Cluster<'_>| text.of(cluster.letter) == " ";
        let line = [
            clusters.partition_point(|it| it.chunk < chunk),
            clusters.partition_point(|it| it.chunk <= chunk),
        ];
        let sides = [&clusters[line[0]..first], &clusters[end..line[1]]];
        let letters = &text.letters[span.letters.start..span.letters.end.min(text.letters.len())];
        let is_placed = |pair: &[Letter]| {
            pair.iter().all(|it| it.span == index) && (pair[1].starts_chunk || pair[0].shift != pair[1].shift)
        };
        marks.push(Mark {
            value: value.into(),
            style,
            advance,
            beside: sides.into_iter().flatten().map(|cluster| cluster.advance).sum(),
            ends: sides.map(|side| side.iter().all(is_space)),
            spaces: [first, end - 1].map(|at| is_space(&clusters[at])),
            keeps_space: span.style.keeps_space,
            has_moved_letters: span.path.iter().any(|&outer| text.spans[outer].length.is_some())
                || letters.iter().any(|letter| letter.rotation != 0.0)
                || letters.windows(2).any(is_placed),
            anchor: text.style(chunk).anchor.into(),
        });
    }
    places
}

/// usvg shows a glyph that is a picture even where it is hidden, so an outline takes its place there.
pub(super) fn hide<'l>(cluster: &mut Cluster<'l>, library: &'l Library) {
    if let Some(face) = library.faces.iter().find(|face| face.is_bundled).filter(|_| is_picture(cluster)) {
        (cluster.face, cluster.instance) = (face, face.instance(std::iter::empty()));
        cluster.glyphs = vec![Default::default()];
    }
}

fn is_picture(cluster: &Cluster<'_>) -> bool {
    cluster.glyphs.iter().any(|glyph| cluster.face.is_picture(glyph.0))
}

/// How some characters are set in one style. Lengths are in ems.
#[derive(Default)]
pub struct Metrics {
    pub family: String,
    pub weight: u16,
    pub is_italic: bool,
    /// Above the baseline, below it, and between two lines.
    pub line: [f32; 3],
    /// Each character's advance, and whether it is a picture.
    pub glyphs: Vec<(f32, bool)>,
    /// As [`Font::kerning`], by the places of the characters.
    pub kerning: Vec<([u16; 2], i16)>,
}

impl Metrics {
    /// `start` is the start tag of a `<text>` that keeps its spaces, and has no ligatures. Of the characters
    /// in alphabets, the first `most_kerned` are tried in pairs.
    pub fn new(library: &Library, start: &str, characters: &[char], most_kerned: usize) -> Self {
        let set = |letters: &mut dyn Iterator<Item = char>,
                   read: &mut dyn FnMut(&Text<'_>, &[Cluster<'_>])| {
            let mut svg = start.to_owned();
            markup::escape(&mut svg, &letters.collect::<String>());
            svg += "</text>";
            if let Ok(xml) = document::xml(&svg) {
                let text = Text::new(xml.root_element(), [100.0; 2], library, false);
                read(&text, &shape::clusters(&text, library, &mut BTreeSet::new()));
            }
        };
        let (mut all, mut kerned, mut size) = (Self::default(), Vec::new(), 1.0);
        set(&mut std::iter::empty(), &mut |text, _| {
            let (look, face) = (&text.spans[0].style.look, &library.faces[text.spans[0].style.first]);
            let line =
                face.font.metrics().h_line().map(|line| [line.ascender, line.descender, line.line_gap]);
            let em = f32::from(face.font.units_per_em());
            all.line = line.map_or([0.8, 0.2, 0.0], |line| line.map(|length| length.to_f32().abs() / em));
            (all.family, all.weight, all.is_italic) =
                (face.family.clone(), look.wanted.weight, look.wanted.is_italic);
            size = look.size;
        });
        all.glyphs = vec![(0.0, false); characters.len()];
        for (place, &character) in characters.iter().enumerate() {
            set(&mut [character].into_iter(), &mut |text, clusters| {
                let advance = clusters.iter().map(|cluster| cluster.advance).sum::<f32>() / size;
                all.glyphs[place] = (advance, clusters.iter().any(is_picture));
                let is_of_alphabet = matches!(u32::from(character), ..0x590 | 0x1e00..0x2100);
                if is_of_alphabet && text.letters.len() == 1 && kerned.len() < most_kerned {
                    kerned.extend(clusters.first().map(|cluster| (place, shift(cluster))));
                }
            });
        }
        // "aaabacada" has `a` before and after each that comes later.
        for (done, &own) in kerned.iter().enumerate() {
            let row: Vec<_> = kerned[done..].iter().flat_map(|&other| [own, other]).chain([own]).collect();
            set(&mut row.iter().map(|&(place, _)| characters[place]), &mut |text, clusters| {
                let pairs = clusters.windows(2).filter(|pair| pair[0].letter + 1 == pair[1].letter);
                for pair in pairs.filter(|_| text.letters.len() == row.len()) {
                    let [(left, left_shift), (right, right_shift)] = [0, 1].map(|i| row[pair[i].letter]);
                    let apart = pair[0].advance / size + shift(&pair[1]) - shift(&pair[0]);
                    let alone = all.glyphs[left].0 + right_shift - left_shift;
                    let steps = ((apart - alone) * Font::KERNING_UNITS).round() as i16;
                    all.kerning.extend((steps != 0).then_some(([left as u16, right as u16], steps)));
                }
            });
        }
        all.kerning.sort_unstable();
        all.kerning.dedup_by_key(|pair| pair.0);
        all
    }
}

/// How far shaping has moved a cluster's first glyph, in ems. Older fonts kern by that too.
fn shift(cluster: &Cluster<'_>) -> f32 {
    let own = cluster.glyphs.first().map_or(0, |(_, [x, _])| *x) as f32;
    own * cluster.scale[0] / f32::from(cluster.face.font.units_per_em())
}
