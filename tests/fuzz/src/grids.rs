//! The target of grids and animations. An input is the keys of a `[[sprites]]` rule, after a comment such as
//! `# gif 12 8`, which gives the file that it is for.
//!
//! The cells are also found here, by walking over the sheet, and the sequences must have their pixels and times.

use deckle_runtime::{Blob, Sequence, Sprite};
use deckle_tests::Project;
use deckle_tests::pictures::{encode, visible};
use image::codecs::gif::GifEncoder;
use image::{Frame, ImageFormat, Rgba, RgbaImage, imageops};
use toml::{Table, Value};

use crate::{Target, built};

/// The keys that change no pixel.
const EXACT: &str = "grid margin spacing animations fps trim pivot nine_slice stream group filter tiers raw";

const MAX_SIDE: u32 = 32;

pub const LINES: &str = "grid = 2\ngrid = [3, 4]\nmargin = 1\nmargin = [0, 2]\nspacing = 1\nspacing = [2, 0]\nfps = 8\n\
    trim = false\npivot = [0.5, 1]\nnine_slice = 1\nnine_slice = [0, 1, 2, 0]\nstream = true\ngroup = \"{name}\"\n\
    filter = \"nearest\"\ntiers = 3\nraw = true\nscale = 1.5\nwidth = 5\nheight = 3\ndensity = 2\n\
    compression = \"bc7\"\ncompression = \"lossy\"\nanimations.\"a\" = { frames = [0, 1], fps = 12 }\n\
    animations.\"0\" = { frames = [2, 0], fps = 0.5, loop = false }\nanimations.\"b/1\" = { frames = [0, 0] }";

pub struct Sheet(Project);

impl Sheet {
    pub fn new() -> Self {
        Self(Project::new())
    }

    /// Writes the file that a comment asks for, and gives its frames.
    fn write(&self, comment: &str) -> Option<Vec<RgbaImage>> {
        let ["#", kind, width, height] = Vec::from_iter(comment.split(' '))[..] else { return None };
        let [width, height] =
            [width, height].map(|side| side.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side)));
        let (width, height) = (width?, height?);
        let frame = |frame: u32| {
            RgbaImage::from_fn(width, height, |x, y| match (x / 3 + y / 2 + frame) % 4 {
                1 => Rgba([0; 4]),
                _ => Rgba([x * 8, y * 8, frame * 90, 255].map(|value| value as u8)),
            })
        };
        let frames = Vec::from_iter((0..if kind == "gif" { 3 } else { 1 }).map(frame));
        let mut bytes = Vec::new();
        match kind {
            "gif" => {
                GifEncoder::new(&mut bytes).encode_frames(frames.iter().cloned().map(Frame::new)).unwrap()
            }
            "png" => bytes = encode(frames[0].clone(), ImageFormat::Png),
            _ => return None,
        }
        _ = ["s.gif", "s.png"].map(|old| std::fs::remove_file(self.0.dir().join(old)));
        self.0.file(&format!("s.{kind}"), bytes);
        Some(frames)
    }

    fn check(&self, blob: &Blob, rule: &Table, cells: &[RgbaImage]) {
        let is_cell = |id, cell: u32| {
            visible(&self.0.picture(blob.name_of::<Sprite>(id).unwrap(), 0)) == cells[cell as usize]
        };
        let sequence = |name: &str, [first, last]: [u32; 2]| {
            let sequence: Sequence = blob.require(name).unwrap();
            let mut wanted = Vec::from_iter(first.min(last)..=first.max(last));
            wanted.sort_by_key(|cell| cell.abs_diff(first));
            assert_eq!(sequence.frames.len(), wanted.len(), "{name}");
            assert!(sequence.frames.iter().zip(wanted).all(|(&id, cell)| is_cell(id, cell)), "{name}");
            sequence
        };
        match cells.len() as u32 {
            1 => assert!(is_cell(0, 0)),
            count => _ = sequence("s", [0, count - 1]),
        }
        let animations = rule.get("animations").and_then(Value::as_table).into_iter().flatten();
        for (name, keys) in animations.filter(|(name, _)| name.is_ascii()) {
            let Some(ends) = pair(keys.get("frames")) else { continue };
            let sequence = sequence(&format!("s/{name}"), ends);
            assert_eq!(sequence.loops(), keys.get("loop").and_then(Value::as_bool).unwrap_or(true));
            let fps = keys.get("fps").or(rule.get("fps").filter(|_| rule.contains_key("grid")));
            if let Some(fps) = fps.and_then(number) {
                assert!(sequence.durations().all(|time| (f64::from(time) * fps - 1000.0).abs() < 0.01));
            }
        }
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|number| number as f64))
}

fn pair(value: Option<&Value>) -> Option<[u32; 2]> {
    let side = |axis: usize| value?.get(axis).or(value)?.as_integer()?.try_into().ok();
    Some([side(0)?, side(1)?])
}

/// `input` with a file that its grid divides.
#[cfg(any(fuzzing, test))]
pub fn fitted(input: &[u8], rng: &mut fastrand::Rng) -> Option<Vec<u8>> {
    let (comment, keys) = str::from_utf8(input).ok()?.split_once('\n')?;
    let rule: Table = keys.parse().ok()?;
    let cell = pair(rule.get("grid"))?;
    let [margin, spacing] = ["margin", "spacing"].map(|key| pair(rule.get(key)).unwrap_or_default());
    let [width, height] = [0, 1].map(|axis| {
        let [cell, margin, spacing] = [cell, margin, spacing].map(|pair| u64::from(pair[axis]));
        2 * margin + rng.u64(1..5) * (cell + spacing) - rng.u64(..2) * spacing
    });
    Some(format!("{} {width} {height}\n{keys}", comment.get(..5)?).into_bytes())
}

/// The rule's cells of `frames`, or `None` if its grid does not divide the first.
fn cells(rule: &Table, frames: Vec<RgbaImage>) -> Option<Vec<RgbaImage>> {
    let Some(cell) = pair(rule.get("grid")) else { return Some(frames) };
    let [margin, spacing] = ["margin", "spacing"].map(|key| pair(rule.get(key)).unwrap_or_default());
    let starts = |axis: usize, side: u32| {
        let (end, step) = (side.checked_sub(margin[axis])?, cell[axis] + spacing[axis]);
        let starts = Vec::from_iter((margin[axis]..end).step_by(step as usize));
        [cell[axis], step].contains(&(end - starts.last()?)).then_some(starts)
    };
    let (columns, rows) = (starts(0, frames[0].width())?, starts(1, frames[0].height())?);
    let places = rows.iter().flat_map(|y| columns.iter().map(move |x| (*x, *y)));
    Some(places.map(|(x, y)| imageops::crop_imm(&frames[0], x, y, cell[0], cell[1]).to_image()).collect())
}

impl Target for Sheet {
    fn run(&self, input: &[u8]) -> bool {
        let Ok(text) = str::from_utf8(input) else { return false };
        let Some((rule, frames)) =
            text.parse::<Table>().ok().zip(self.write(text.lines().next().unwrap_or("")))
        else {
            return false;
        };
        // Large cells are slow, and no more likely to go wrong.
        let is_large = |key: &str| rule.get(key).and_then(number).is_some_and(|it| 8.0 < it && it <= 16384.0);
        if ["scale", "width", "height"].into_iter().any(is_large) {
            return false;
        }
        let blob = built(self.0.config(&format!("[[sprites]]\nfiles = 's.*'\n{text}")));
        let is_exact = rule.keys().all(|key| EXACT.split(' ').any(|exact| exact == key));
        match &blob {
            Ok(blob) if is_exact => {
                self.check(blob, &rule, &cells(&rule, frames).expect("a grid that does not fit"))
            }
            Err(faults) if is_exact && faults.contains("does not divide") => {
                assert!(cells(&rule, frames).is_none(), "{faults}");
            }
            _ => {}
        }
        blob.is_ok()
    }

    fn seeds(&self) -> Vec<Vec<u8>> {
        let starts =
            ["# png 12 8\ngrid = [4, 2]", "# png 13 7\ngrid = 2\nmargin = 1\nspacing = 1", "# gif 6 4"];
        let seeds =
            starts.iter().flat_map(|start| LINES.lines().map(move |line| format!("{start}\n{line}\n")));
        starts.map(|start| format!("{start}\n")).into_iter().chain(seeds).map(String::into_bytes).collect()
    }

    fn words(&self) -> Vec<Vec<u8>> {
        crate::words_in(LINES.as_bytes(), "gif png ignore elements [[sprites]] [atlas] files page padding")
    }
}
