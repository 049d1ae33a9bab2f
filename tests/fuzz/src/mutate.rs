//! Changes that keep an input's syntax, so that it gets past its parser.

use std::ops::Range;

use fastrand::Rng;

use crate::{conditions, css, grids, ranges};

/// The edges of each type of number that an importer converts to.
const NUMBERS: &str = "0 1 2 3 -1 -2 0.5 -0.5 0.001 1e-7 1e-30 1e-45 7 33 127 128 255 256 32767 32768 65535 65536 \
    -32769 16385 999999999 -999999999 2147483647 4294967295 4294967296 9223372036854775807 1e30 -1e30 3e38 1e39 1e308 nan inf";

const TEXTS: [&str; 12] =
    ["", " ", "..", "/", "#", "*", "é", "e\u{301}", "\u{200d}", "שלום (a)", "İß", "a\u{ad}b c"];

/// The mutation that suits a target.
pub fn of(target: &str) -> fn(&[u8], &mut Rng) -> Vec<u8> {
    match target {
        "blob" => postcard,
        "ranges" => steps,
        "css" => styles,
        "conditions" => condition,
        "grids" => keys,
        _ => text,
    }
}

fn one_of<'a>(list: &'a str, separator: char, rng: &mut Rng) -> &'a str {
    rng.choice(Vec::from_iter(list.split(separator))).unwrap()
}

/// Puts `new` in place of one of the `spans`.
fn put(input: &[u8], spans: Vec<Range<usize>>, new: &str, rng: &mut Rng) -> Vec<u8> {
    let span = rng.choice(spans).unwrap_or(0..0);
    [&input[..span.start], new.as_bytes(), &input[span.end..]].concat()
}

/// The empty spans that follow any of these `bytes`.
fn after(input: &[u8], bytes: &[u8]) -> Vec<Range<usize>> {
    bytes.iter().flat_map(|&byte| places(input, byte)).map(|at| at + 1..at + 1).collect()
}

fn steps(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let at = input.len().min(1 + rng.usize(..=input.len() / ranges::STEP) * ranges::STEP);
    let (before, rest) = input.split_at(at);
    let new = Vec::from_iter((0..rng.usize(..4) * ranges::STEP).map(|_| rng.u8(..)));
    [before, &new, rest.get(rng.usize(..3) * ranges::STEP..).unwrap_or_default()].concat()
}

fn styles(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (spans, new) = match rng.u8(..12) {
        0..4 => (after(input, b"{;"), format!("{};", one_of(css::DECLARATIONS, ';', rng))),
        4 => (after(input, b"}"), one_of(css::RULES, '|', rng).into()),
        5 => (after(input, b">"), one_of(css::ELEMENTS, '\n', rng).into()),
        6 | 7 => (numbers(input), (f64::from(rng.i8(-40..)) / 4.0).to_string()),
        _ => return text(input, rng),
    };
    put(input, spans, &new, rng)
}

fn condition(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let [column, sign, value, joint] = conditions::WORDS.map(|words| one_of(words, ' ', rng));
    let value = if sign.starts_with(['<', '>']) && value.parse::<f64>().is_err() { "2.5" } else { value };
    let end = places(input, b'\n').first().copied().unwrap_or(input.len());
    let old = String::from_utf8_lossy(&input[..end]);
    if end < input.len() && rng.bool() {
        return [&input[..end], &text(&input[end..], rng)].concat();
    }
    let new = match rng.u8(..8) {
        _ if input.len() > 120 => return format!("{column} {sign} {value}").into_bytes(),
        0 => format!("{column} {joint} {old}"),
        1 => format!("{old} {joint} !{column}"),
        2 | 3 => format!("{old} {joint} {column} {sign} {value}"),
        4 => format!("{}({old})", ["", "!"][rng.usize(..2)]),
        5 => old.replacen(" = ", &format!(" = {value} | "), 1),
        6 => old.replacen(' ', "", rng.usize(1..4)),
        _ => return text(input, rng),
    };
    [new.as_bytes(), &input[end..]].concat()
}

fn keys(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let old = String::from_utf8_lossy(input);
    let changed = match rng.u8(..8) {
        0..3 => {
            let new = one_of(grids::LINES, '\n', rng);
            let others = old.lines().filter(|line| line.split('=').next() != new.split('=').next());
            others.chain([new]).flat_map(|line| [line, "\n"]).collect::<String>().into_bytes()
        }
        3..7 => put(input, numbers(input), &(rng.u8(1..15) >> rng.u8(..3)).to_string(), rng),
        _ => text(input, rng),
    };
    grids::fitted(&changed, rng).filter(|_| rng.u8(..8) > 0).unwrap_or(changed)
}

/// Takes the bytes at some place for a number, and puts an extreme one there.
fn postcard(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (before, rest) = input.split_at(rng.usize(input.len().min(8)..=input.len()));
    let varint_len = rest.iter().position(|byte| *byte < 0x80).map_or(0, |last| last + 1);
    let number: f64 = one_of(NUMBERS, ' ', rng).parse().unwrap();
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
        0..4 => (numbers(input), Some(one_of(NUMBERS, ' ', rng).as_bytes())),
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
