//! Fonts for tests, whose glyphs are bars of telling heights.

use image::{ImageFormat, Rgba, RgbaImage};

use crate::pictures::encode;

/// At a size of 20, each glyph takes 20 pixels, of which it paints the 10 in the middle.
#[derive(Default)]
pub struct Font<'a> {
    pub family: &'a str,
    pub is_bold: bool,
    /// Each with the height of its bar, in pixels at that size.
    pub characters: &'a [(char, u16)],
    /// An OpenType feature that gives the first character the glyph of the second.
    pub feature: Option<&'a str>,
    /// Whether the first character, twice with a zero width joiner between, is the second.
    pub joins: bool,
    pub colours: Colours,
}

/// How the glyphs are made red.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Colours {
    #[default]
    None,
    Layers,
    /// At four pixels to one. Every fourth row is darker, so that their mean is 235.
    Bitmaps,
}

fn words(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

fn longs(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u32).to_be_bytes()).collect()
}

fn padded(mut bytes: Vec<u8>, len: usize) -> Vec<u8> {
    bytes.resize(len, 0);
    bytes
}

impl Font<'_> {
    /// The first glyph is for what is missing, and the last for a space and a joiner.
    fn tables(&self) -> Vec<(&'static str, Vec<u8>)> {
        let count = self.characters.len() as u16 + 2;
        let bar = |&(_, height): &(char, u16)| {
            let header = words(&[1, 250, 0, 750, height * 50, 3, 0, 0x101, 0x101]);
            [header, words(&[250, 0, 500, 0, 0, height * 50, 0, (height * 50).wrapping_neg()])].concat()
        };
        let starts: Vec<u16> = (0..=count).map(|glyph| 17 * glyph.clamp(1, count - 1) - 17).collect();
        let mut map: Vec<_> =
            self.characters.iter().map(|(character, _)| *character as usize).zip(1..).collect();
        map.extend([0x20, 0x200d].map(|code| (code, usize::from(count) - 1)));
        map.sort();
        let groups = map.iter().flat_map(|&(code, glyph)| longs(&[code, code, glyph])).collect();
        let name: Vec<u16> = self.family.encode_utf16().collect();
        let record = |id| words(&[3, 1, 0x409, id, 2 * name.len() as u16, 0]);
        let mut tables = vec![
            ("OS/2", padded(words(&[0, 0, if self.is_bold { 700 } else { 400 }, 5]), 78)),
            (
                "cmap",
                [words(&[0, 1, 3, 10, 0, 12, 12, 0]), longs(&[16 + 12 * map.len(), 0, map.len()]), groups]
                    .concat(),
            ),
            ("glyf", self.characters.iter().flat_map(bar).collect()),
            ("head", padded(words(&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000]), 54)),
            ("hhea", [padded(words(&[1, 0, 800, 200u16.wrapping_neg()]), 34), words(&[count])].concat()),
            ("hmtx", words(&[1000, 250].repeat(count.into()))),
            ("loca", words(&starts)),
            ("maxp", padded(words(&[1, 0, count, 4, 1]), 32)),
            ("name", [words(&[0, 2, 30]), record(1), record(6), words(&name)].concat()),
        ];
        let substitutions = |feature: &str, lookup: &[u16]| {
            let scripts =
                [&words(&[1, 0, 10, 30, 44, 1])[..], b"DFLT", &words(&[8, 4, 0, 0, 0xffff, 1, 0])].concat();
            (
                "GSUB",
                [&scripts[..], &words(&[1]), feature.as_bytes(), &words(&[8, 0, 1, 0, 1, 4]), &words(lookup)]
                    .concat(),
            )
        };
        tables.extend(self.feature.map(|feature| substitutions(feature, &[1, 0, 1, 8, 1, 6, 1, 1, 1, 1])));
        tables.extend(
            self.joins.then(|| {
                substitutions("ccmp", &[4, 0, 1, 8, 1, 8, 1, 14, 1, 1, 1, 1, 4, 2, 3, count - 1, 1])
            }),
        );
        let inked = count - 2;
        match self.colours {
            Colours::None => {}
            Colours::Layers => {
                let bases = (1..=inked).flat_map(|glyph| words(&[glyph, glyph - 1, 1])).collect();
                let layers = (1..=inked).flat_map(|glyph| words(&[glyph, 0])).collect();
                tables.push((
                    "COLR",
                    [words(&[0, inked, 0, 14, 0, 14 + 6 * inked, inked]), bases, layers].concat(),
                ));
                tables.push(("CPAL", words(&[0, 1, 1, 1, 0, 14, 0, 0, 0xffff])));
            }
            Colours::Bitmaps => {
                let picture = |&(_, height): &(char, u16)| {
                    let red = |_, y| Rgba([if y % 4 == 0 { 175 } else { 255 }, 0, 0, 255]);
                    let png = encode(RgbaImage::from_fn(40, 4 * u32::from(height), red), ImageFormat::Png);
                    [&words(&[0, 0])[..], b"png ", &png].concat()
                };
                let pictures: Vec<_> = self.characters.iter().map(picture).collect();
                let mut starts = vec![8 + 4 * usize::from(count); 2];
                pictures
                    .iter()
                    .chain([&Vec::new()])
                    .for_each(|picture| starts.push(starts[starts.len() - 1] + picture.len()));
                tables.push((
                    "sbix",
                    [words(&[1, 1, 0, 1, 0, 12, 80, 72]), longs(&starts), pictures.concat()].concat(),
                ));
            }
        }
        tables.sort();
        tables
    }

    /// The tables after a `header`, with an `entry` for each from its start and its length.
    fn file(&self, header: Vec<u8>, entry: fn(usize, usize) -> Vec<u8>) -> Vec<u8> {
        let (tables, mut file, mut body) = (self.tables(), header, Vec::new());
        let start = file.len() + tables.len() * (4 + entry(0, 0).len());
        for (tag, table) in tables {
            file.extend(tag.bytes().chain(entry(start + body.len(), table.len())));
            body.extend(padded(table.clone(), table.len().next_multiple_of(4)));
        }
        [file, body].concat()
    }

    pub fn ttf(&self) -> Vec<u8> {
        self.file(words(&[1, 0, self.tables().len() as u16, 0, 0, 0]), |start, len| longs(&[0, start, len]))
    }

    fn web_header(&self, signature: &str, len: usize) -> Vec<u8> {
        let count = words(&[self.tables().len() as u16, 0]);
        [signature.as_bytes(), &longs(&[0x1_0000, len]), &count, &longs(&[self.ttf().len()])].concat()
    }

    pub fn woff(&self) -> Vec<u8> {
        let file = |len| {
            self.file(padded(self.web_header("wOFF", len), 44), |start, len| longs(&[start, len, len, 0]))
        };
        file(file(0).len())
    }

    /// Its tables are not transformed, and are in one block of Brotli that is stored as it is.
    pub fn woff2(&self) -> Vec<u8> {
        let (mut directory, mut body) = (Vec::new(), Vec::new());
        for (tag, table) in self.tables() {
            directory.push(if matches!(tag, "glyf" | "loca") { 0xff } else { 0x3f });
            let len = [(table.len() >> 7) as u8 | 0x80, table.len() as u8 & 0x7f];
            directory.extend(tag.bytes().chain(len.into_iter().filter(|&byte| byte != 0x80)));
            body.extend(table);
        }
        let stream = [&((body.len() - 1) << 4 | 1 << 20).to_le_bytes()[..3], &body, &[3]].concat();
        let len = (48 + directory.len() + stream.len()).next_multiple_of(4);
        let header = padded([self.web_header("wOF2", len), longs(&[stream.len()])].concat(), 48);
        padded([header, directory, stream].concat(), len)
    }
}
