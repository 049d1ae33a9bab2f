//! The letters of a `<text>` as they are to show, each with its span and its place.

use std::ops::Range;

use roxmltree::Node;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use super::style::Style;
use crate::formats::svg::css::values::Units;
use crate::formats::svg::{Library, markup};

pub struct Text<'a> {
    pub string: String,
    /// The `<text>`, and the elements in it in order.
    pub spans: Vec<Span<'a>>,
    pub letters: Vec<Letter>,
}

pub struct Span<'a> {
    pub node: Node<'a, 'a>,
    pub style: Style<'a>,
    /// The spans around it, outermost first, and itself.
    pub path: Vec<usize>,
    pub letters: Range<usize>,
    /// Its `textLength`.
    pub length: Option<f32>,
}

/// What a reader takes for one character, such as a letter with its accents.
pub struct Letter {
    pub text: Range<usize>,
    pub span: usize,
    /// A chunk is a stretch that is ordered, shaped and anchored by itself.
    pub starts_chunk: bool,
    pub place: [Option<f32>; 2],
    /// The sum of `dx` and of `dy` from the start of its chunk.
    pub shift: [f32; 2],
    pub rotation: f32,
}

struct Reader<'a, 'l> {
    text: Text<'a>,
    library: &'l Library,
    view: [f32; 2],
    /// The lists of `x`, `y`, `dx`, `dy` and `rotate` of the open elements, each with its first character.
    lists: [Vec<(usize, Vec<f32>)>; 5],
    characters: usize,
    /// Whether a space that collapses would now be dropped.
    drops_space: bool,
    is_in_word: bool,
    starts_chunk: bool,
    is_flowed: bool,
}

impl<'a> Text<'a> {
    /// If it `is_flowed`, each of its paragraphs ends in a line feed.
    pub fn new(element: Node<'a, 'a>, view: [f32; 2], library: &Library, is_flowed: bool) -> Self {
        let text = Self { string: String::new(), spans: Vec::new(), letters: Vec::new() };
        let lists = Default::default();
        let mut reader = Reader {
            text,
            library,
            view,
            lists,
            characters: 0,
            drops_space: true,
            is_in_word: false,
            starts_chunk: true,
            is_flowed,
        };
        reader.element(element, &[]);
        let mut text = reader.text;
        text.letters.pop_if(|last| reader.drops_space && &text.string[last.text.clone()] == " ");
        text
    }

    /// Leaves only the spans, for chunks that are in order and in place already.
    pub fn clear(&mut self) {
        self.string.clear();
        self.letters.clear();
        for span in &mut self.spans {
            (span.letters, span.length) = (0..0, None);
            (span.style.anchor, span.style.is_right_to_left) = ("start", false);
        }
    }

    /// Adds such a chunk, and gives its first letter.
    pub fn add_chunk(&mut self, words: &str, span: usize, place: [f32; 2]) -> usize {
        let (first, start) = (self.letters.len(), self.string.len());
        self.string.push_str(words);
        self.letters.extend(words.grapheme_indices(true).map(|(at, letter)| Letter {
            text: start + at..start + at + letter.len(),
            span,
            starts_chunk: at == 0,
            place: place.map(|place| (at == 0).then_some(place)),
            shift: [0.0; 2],
            rotation: 0.0,
        }));
        first
    }

    pub fn style(&self, letter: usize) -> &Style<'a> {
        &self.spans[self.letters[letter].span].style
    }

    pub fn of(&self, letter: usize) -> &str {
        &self.string[self.letters[letter].text.clone()]
    }

    /// The spans that end, innermost first, and those that start, on the way from one span to another.
    pub fn between(
        &self,
        from: usize,
        to: usize,
    ) -> (impl Iterator<Item = &Span<'a>>, impl Iterator<Item = &Span<'a>>) {
        let (from, to) = (&self.spans[from].path, &self.spans[to].path);
        let shared = from.iter().zip(to).take_while(|(from, to)| from == to).count();
        let span = |&index: &usize| &self.spans[index];
        (from[shared..].iter().rev().map(span), to[shared..].iter().map(span))
    }
}

impl<'a> Reader<'a, '_> {
    fn element(&mut self, node: Node<'a, 'a>, around: &[usize]) {
        let (index, is_path) = (self.text.spans.len(), markup::tag(node) == "textPath");
        let style = Style::new(node, around.last().map(|&outer| &self.text.spans[outer].style), self.library);
        let list = |name: &str| -> Vec<f32> {
            let units = Units { em: style.look.size, ..Units::new(self.view) };
            let units = units.along(Some(name.ends_with('y').into()));
            node.attribute(name).map(|list| units.lengths(list)).unwrap_or_default()
        };
        let length = list("textLength").first().copied().filter(|length| *length > 0.0);
        let own = ["x", "y", "dx", "dy", "rotate"].map(|name| if is_path { Vec::new() } else { list(name) });
        self.is_in_word &= own[1].is_empty() && own[3].is_empty();
        for (lists, own) in self.lists.iter_mut().zip(own) {
            lists.push((self.characters, own));
        }
        let (path, first) = ([around, &[index]].concat(), self.text.letters.len());
        self.text.spans.push(Span { node, style, path: path.clone(), letters: first..first, length });
        self.starts_chunk |= is_path;
        for child in node.children() {
            match markup::tag(child) {
                "" => self.words(child.text().unwrap_or_default(), index),
                "textPath" if index > 0 => {}
                _ => self.element(child, &path),
            }
        }
        self.text.spans[index].letters.end = self.text.letters.len();
        self.starts_chunk |= is_path;
        self.lists.iter_mut().for_each(|lists| drop(lists.pop()));
    }

    fn words(&mut self, words: &str, span: usize) {
        let Style { transform, keeps_space, .. } = self.text.spans[span].style;
        let white_space = self.text.spans[span].node.attribute("white-space");
        let keeps_lines = white_space.is_some_and(|value| !matches!(value, "normal" | "nowrap"));
        let words = match transform {
            "uppercase" => words.to_uppercase(),
            "lowercase" => words.to_lowercase(),
            _ => words.into(),
        };
        let mut shown = String::with_capacity(words.len());
        for character in words.chars() {
            let is_space = character.is_control() || matches!(character, ' ' | '\u{2028}' | '\u{2029}');
            match character {
                // In Inkscape a paragraph with nothing in it takes no line.
                '\u{2029}' if self.is_flowed => {
                    let last = shown.chars().next_back().or(self.text.string.chars().next_back());
                    shown.extend(last.is_some_and(|last| last != '\n').then_some('\n'));
                }
                '\n' if self.is_flowed && keeps_lines => shown.push('\n'),
                _ if is_space => shown.extend((keeps_space || !self.drops_space).then_some(' ')),
                _ if transform == "capitalize" && !self.is_in_word => shown.extend(character.to_uppercase()),
                _ => shown.push(character),
            }
            self.drops_space = is_space && !keeps_space;
            let goes_on = matches!(character, '\'' | '’' | '\u{ad}') || is_combining_mark(character);
            self.is_in_word =
                character.is_alphanumeric() || character == '\u{2060}' || self.is_in_word && goes_on;
        }
        shown.graphemes(true).for_each(|letter| self.letter(letter, span));
    }

    fn letter(&mut self, letter: &str, span: usize) {
        let at = self.characters;
        let [x, y, dx, dy, _] = self
            .lists
            .each_ref()
            .map(|lists| lists.iter().rev().find_map(|(first, list)| list.get(at - first).copied()));
        // The last angle of a list goes on to the end of its element.
        let rotation =
            self.lists[4].iter().rev().find_map(|(first, list)| list.get(at - first).or(list.last()));
        let starts_chunk = std::mem::take(&mut self.starts_chunk) || x.is_some() || y.is_some();
        let before = self.text.letters.last().filter(|_| !starts_chunk).map_or([0.0; 2], |last| last.shift);
        let start = self.text.string.len();
        self.text.string.push_str(letter);
        self.text.letters.push(Letter {
            text: start..self.text.string.len(),
            span,
            starts_chunk,
            place: [x, y],
            shift: [before[0] + dx.unwrap_or(0.0), before[1] + dy.unwrap_or(0.0)],
            rotation: rotation.copied().unwrap_or(0.0),
        });
        self.characters += letter.chars().count();
    }
}
