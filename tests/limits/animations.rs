//! Aseprite's files, GIF, animated PNG and WebP, and grids.

use std::io::Write;

use deckle_runtime::Sequence;
use deckle_tests::Project;
use deckle_tests::pictures::{animated_webp, solid};

use crate::{accepts, edge, limit, past, refuses, with};

const FRAMES: &str = "Cells of a grid";
const PIXELS: &str = "Pixels in the frames";

/// The side of frames that reach the limit on pixels long before that on their number.
const SIDE: usize = 2048;

/// With an animation in its rule, a file that is past a limit is an error.
fn needed(path: &str, bytes: Vec<u8>) -> Project {
    let project = with(path, bytes);
    project.config("[[sprites]]\nfiles = 'a.*'\nanimations.one = { frames = [0, 0] }");
    project
}

fn words(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u16).to_le_bytes()).collect()
}

/// Each frame states a `part` of the picture as its own, and has one pixel.
fn gif(frames: usize, side: usize, part: usize) -> Vec<u8> {
    let frame = [b",", &*words(&[0, 0, part, part]), b"\0\x02\x02D\x01\0"].concat();
    [b"GIF89a", &*words(&[side, side]), b"\x80\0\0\0\0\0\xff\0\0", &frame.repeat(frames), b";"].concat()
}

fn apng(frames: usize, side: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side as u32, side as u32);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_animated(frames as u32, 0).unwrap();
    encoder.write_header().unwrap().write_image_data(&vec![0; side.div_ceil(8) * side]).unwrap();
    bytes
}

fn chunk(kind: usize, fields: &[usize], rest: &[u8]) -> Vec<u8> {
    let len = 6 + 2 * fields.len() + rest.len();
    [words(&[len, len >> 16, kind]), words(fields), rest.to_vec()].concat()
}

/// Its groups are blended each by itself.
fn aseprite(side: usize, frames: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let mut file = words(&[0, 0, 0xa5e0, frames.len(), side, side, 32, 3]);
    file.resize(128, 0);
    for chunks in frames {
        file.extend(chunk(0xf1fa, &[chunks.len(), 100, 0, 0, 0], &chunks.concat()));
    }
    file
}

fn one_frame(chunks: Vec<Vec<u8>>) -> Project {
    needed("a.ase", aseprite(1, &[chunks]))
}

/// Kind 1 is a group, and 2 a tilemap.
fn layer(kind: usize, level: usize) -> Vec<u8> {
    chunk(0x2004, &[1, kind, level, 0, 0, 0, 255, 0, 0], if kind == 2 { &[0; 4] } else { &[] })
}

/// Kind 1 is a link, 2 a picture and 3 a tilemap.
fn cel(kind: u8, fields: &[usize], data: &[u8]) -> Vec<u8> {
    chunk(0x2005, &[0, 0, 0], &[&[255, kind, 0, 0, 0, 0, 0, 0, 0, 0], &*words(fields), data].concat())
}

fn tileset(count: usize, side: usize, data: &[u8]) -> Vec<u8> {
    let fields = [0, 0, 2, 0, count, count >> 16, side, side, 1, 0, 0, 0, 0, 0, 0, 0, 0];
    chunk(0x2023, &fields, &[&words(&[data.len(), data.len() >> 16]), data].concat())
}

fn tilemap(side: usize, data: &[u8]) -> Vec<u8> {
    cel(3, &[side, side, 32, 0xffff, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], data)
}

fn zeros(len: usize) -> Vec<u8> {
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&vec![0; len]).unwrap();
    packed.finish().unwrap()
}

/// A stream of `count` times a MiB of zeros, which has no end.
fn mebibytes(count: usize) -> Vec<u8> {
    let mut packed = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::best());
    packed.write_all(&vec![0; 1 << 20]).and_then(|()| packed.flush()).unwrap();
    [vec![0x78, 0x9c], packed.get_ref().repeat(count)].concat()
}

#[test]
fn frames_are_counted_before_any_is_decoded() {
    type Make = fn(usize, usize) -> Vec<u8>;
    let formats: [(_, Make); 3] = [
        ("a.gif", |frames, side| gif(frames, side, 1)),
        ("a.apng", apng),
        ("a.webp", |frames, side| animated_webp([side as u32; 2], &vec![([0; 4], 9); frames])),
    ];
    for (path, file) in formats {
        past(FRAMES, path, |frames| needed(path, file(frames, 2)));
        past(PIXELS, path, |pixels| needed(path, file(pixels.div_ceil(SIDE * SIDE), SIDE)));
    }
    past(PIXELS, "a.ase", |pixels| {
        needed("a.ase", aseprite(SIDE, &vec![vec![]; pixels.div_ceil(SIDE * SIDE)]))
    });
    past("Side of a bitmap", "a.gif", |side| needed("a.gif", gif(2, 1, side)));
    accepts(&needed("a.gif", gif(limit(FRAMES), 1, 1)));
}

#[test]
fn a_grid_has_only_so_many_cells() {
    past(FRAMES, "a.png", |cells| {
        let project = with("deckle.toml", "[[sprites]]\nfiles = 'a.png'\ngrid = 1");
        project.png("a.png", &solid(256, cells.div_ceil(256) as u32, [0; 4]));
        project
    });
}

#[test]
fn tags_list_only_so_many_frames() {
    // Each is of the two frames, and has a name of two letters.
    let tagged = |tags: usize, passes: usize| {
        let tag = |n: usize| {
            let name = [b'a' + (n / 26) as u8, b'a' + (n % 26) as u8];
            [&words(&[0, 1])[..], &[0], &words(&[passes, 0, 0, 0, 0, 0, 2]), &name].concat()
        };
        let tags = chunk(0x2018, &[tags, 0, 0, 0, 0], &Vec::from_iter((0..tags).flat_map(tag)));
        needed("a.ase", aseprite(1, &[vec![tags], vec![]]))
    };
    let most = limit("Frames of an animation that plays");
    for (passes, frames) in [(most / 2, most), (most / 2 + 1, 2)] {
        let project = tagged(1, passes);
        accepts(&project);
        assert_eq!(project.blob().require::<Sequence>("a/aa").unwrap().frames.len(), frames);
    }
    past("Frames in all the animations", "a.ase", |frames| tagged(frames.div_ceil(most), most / 2));
}

#[test]
fn layers_and_groups_are_counted() {
    edge("Layers and groups", "a.ase", |count| one_frame(vec![layer(0, 0); count]));
    edge("Levels of groups", "a.ase", |levels| one_frame((0..levels).map(|level| layer(1, level)).collect()));
    past("Pixels of such groups", "a.ase", |pixels| {
        let levels = pixels.div_ceil(8192 * 8192);
        needed("a.ase", aseprite(8192, &[(0..levels).map(|level| layer(1, level)).collect()]))
    });
}

#[test]
fn cels_and_tiles_are_measured_before_they_are_unpacked_or_laid() {
    let (row, nothing) = ("Pixels in the cels", zeros(0));
    past(row, "a.ase", |pixels| one_frame(vec![layer(0, 0), cel(2, &[pixels.isqrt() + 1; 2], &nothing)]));
    past(row, "a.ase", |pixels| one_frame(vec![tileset(pixels, 1, &nothing)]));
    accepts(&one_frame(vec![tileset(limit(row), 1, &nothing), tileset(u32::MAX as usize, 0, &nothing)]));
    refuses(
        &one_frame(vec![layer(0, 0), cel(2, &[limit(row).isqrt(); 2], &nothing)]),
        &["a.ase: is cut short"],
    );

    past("Pixels in the layers", "a.ase", |pixels| {
        let first = vec![layer(0, 0), cel(2, &[512; 2], &zeros(4 << 18))];
        needed("a.ase", aseprite(1, &[vec![first], vec![vec![cel(1, &[0], &[])]; pixels >> 18]].concat()))
    });
    past("Pixels in the layers", "a.ase", |pixels| {
        let side = (pixels >> 18).isqrt() + 1;
        one_frame(vec![tileset(1, 512, &zeros(4 << 18)), layer(2, 0), tilemap(side, &zeros(4 * side * side))])
    });
}

#[test]
fn nothing_unpacks_to_more_than_it_states() {
    let endless = mebibytes(2000);
    for chunk in [cel(2, &[1, 1], &endless), tilemap(1, &endless), tileset(1, 1, &endless)] {
        refuses(&one_frame(vec![layer(0, 0), chunk]), &["a.ase", "unpack to more pixels than they state"]);
    }
}
