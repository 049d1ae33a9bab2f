//! Changes that keep an input's syntax, so that it gets past its parser.

use std::ops::Range;

use fastrand::Rng;

/// The edges of each type of number that an importer converts to.
const NUMBERS: &str = "0 1 2 3 -1 -2 0.5 -0.5 0.001 1e-7 1e-30 1e-45 7 33 127 128 255 256 32767 32768 65535 65536 \
    -32769 16385 999999999 -999999999 2147483647 4294967295 4294967296 9223372036854775807 1e30 -1e30 3e38 1e39 1e308 nan inf";

const TEXTS: [&str; 12] =
    ["", " ", "..", "/", "#", "*", "é", "e\u{301}", "\u{200d}", "שלום (a)", "İß", "a\u{ad}b c"];

/// The mutation that suits a target.
pub fn of(target: &str) -> fn(&[u8], &mut Rng) -> Vec<u8> {
    if target == "blob" { postcard } else { text }
}

/// Takes the bytes at some place for a number, and puts an extreme one there.
fn postcard(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (before, rest) = input.split_at(rng.usize(input.len().min(8)..=input.len()));
    let varint_len = rest.iter().position(|byte| *byte < 0x80).map_or(0, |last| last + 1);
    let number: f64 = rng.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap().parse().unwrap();
    let (new, old_len) = match rng.u8(..8) {
        0..3 => ((number as f32).to_le_bytes().to_vec(), 4),
        3 => (number.to_le_bytes().to_vec(), 8),
        4 => (vec![rng.u8(..4)], 1),
        _ => (postcard::to_stdvec(&(number.abs() as u32)).unwrap(), varint_len),
    };
    [before, &new, rest.get(old_len..).unwrap_or_default()].concat()
}

/// For JSON, XML, CSV and TOML.
fn text(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (spans, new): (_, Option<&[u8]>) = match rng.u8(..10) {
        0..4 => (numbers(input), rng.choice(Vec::from_iter(NUMBERS.split(' '))).map(str::as_bytes)),
        4 => (quoted(input), rng.choice(TEXTS).map(str::as_bytes)),
        5 | 6 => (quoted(input), None),
        7 => (lines(input), None),
        _ => (bracketed(input), None),
    };
    let (Some(span), Some(other)) = (rng.choice(&spans), rng.choice(&spans)) else { return input.to_vec() };
    let (before, old, after) = (&input[..span.start], &input[span.clone()], &input[span.end..]);
    let (other, comma): (_, &[u8]) = (&input[other.clone()], if old.starts_with(b"{") { b"," } else { b"" });
    match (new, rng.u8(..5)) {
        (Some(new), _) => [before, new, after].concat(),
        (_, 0) => [before, after.strip_prefix(comma).unwrap_or(after)].concat(),
        (_, 1) => [before, old, comma, other, after].concat(),
        (_, 2) => [before, old, comma, old, after].concat(),
        _ => [before, other, after].concat(),
    }
}

fn numbers(input: &[u8]) -> Vec<Range<usize>> {
    let mut at = 0;
    let is_part = |byte: &u8| byte.is_ascii_digit() || b"-.".contains(byte);
    let runs = input.chunk_by(|a, b| is_part(a) == is_part(b)).filter_map(|run| {
        at += run.len();
        run.iter().any(u8::is_ascii_digit).then_some(at - run.len()..at)
    });
    runs.collect()
}

fn places(input: &[u8], byte: u8) -> Vec<usize> {
    (0..input.len()).filter(|&at| input[at] == byte).collect()
}

fn quoted(input: &[u8]) -> Vec<Range<usize>> {
    places(input, b'"').chunks_exact(2).map(|pair| pair[0] + 1..pair[1]).collect()
}

fn lines(input: &[u8]) -> Vec<Range<usize>> {
    places(input, b'\n').windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn bracketed(input: &[u8]) -> Vec<Range<usize>> {
    let (mut open, mut spans) = (Vec::new(), Vec::new());
    for (at, byte) in input.iter().enumerate() {
        match byte {
            b'{' | b'[' | b'<' => open.push(at),
            b'}' | b']' | b'>' => spans.extend(open.pop().map(|start| start..at + 1)),
            _ => {}
        }
    }
    spans
}
