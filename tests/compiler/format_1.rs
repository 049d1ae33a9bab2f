//! `format_1.blob` is the miniature game as the first release built it. Every later release must read
//! the same from it, so neither the file nor the values here ever change.

use deckle::tools::{Query, inspect_asset, verify};
use deckle_runtime::armature::{Armature, Clip, Pose, Rig};
use deckle_runtime::atlas::{Encoding, Image, Sheet};
use deckle_runtime::format::{Bucket, Chunk, Layout};
use deckle_runtime::map::Map;
use deckle_runtime::material::{Level, Material};
use deckle_runtime::paint::{Bits, Surface};
use deckle_runtime::pixels::Decoder;
use deckle_runtime::scribble::Masks;
use deckle_runtime::scribble::{Origin, Scribble};
use deckle_runtime::stored::SkinRecord;
use deckle_runtime::{Blend, Blob, Card, Filter, Record, Sequence, Sprite};
use deckle_tests::miniature;
use deckle_tests::pictures::{max_difference, solid};
use image::{Rgba, RgbaImage};
use serde_json::json;

fn blob() -> Blob {
    Blob::open(miniature().with_file_name("compiler/format_1.blob")).unwrap()
}

fn picture(blob: &Blob, name: &str) -> RgbaImage {
    let tier = &blob.require::<Sprite>(name).unwrap().tiers[0];
    RgbaImage::from_raw(tier.size[0], tier.size[1], Decoder::default().tier(blob, tier).unwrap()).unwrap()
}

#[test]
fn it_is_sound_and_every_byte_of_every_kind_of_record_is_read() {
    fn count<'a, T: Record<'a>>(blob: &'a Blob) -> u32 {
        for (id, record) in (0..).zip(blob.iter::<T>()) {
            let again = postcard::to_stdvec(&record.unwrap()).unwrap();
            assert_eq!(again, blob.table(T::TAG).bytes(id).unwrap(), "{} {id}", T::KIND);
        }
        blob.count::<T>()
    }
    let blob = &blob();
    assert!(verify(blob).is_empty(), "{:?}", verify(blob));
    assert_eq!([count::<Sprite>(blob), count::<Sequence>(blob), count::<Card>(blob)], [20, 2, 2]);
    assert_eq!(
        [count::<Armature>(blob), count::<Clip>(blob), count::<SkinRecord>(blob), count::<Pose>(blob)],
        [2, 4, 5, 1]
    );
    assert_eq!([count::<Scribble>(blob), count::<Masks>(blob), count::<Map>(blob)], [2, 1, 1]);
    assert_eq!([count::<Material>(blob), count::<Level>(blob)], [4, 2]);
    assert!(
        ![count::<Image>(blob), count::<Sheet>(blob), count::<Chunk>(blob), count::<Bucket>(blob)]
            .contains(&0)
    );
}

#[test]
fn sprites_in_each_encoding() {
    let blob = blob();
    let encodings = ["walk_1", "banner", "normals", "panel"]
        .map(|name| crate::image_of(&blob, &format!("sprites/{name}")).encoding);
    assert_eq!(encodings, [Encoding::Straight, Encoding::Premultiplied, Encoding::Raw, Encoding::Bc7]);

    let walker = |x: u32, y: u32| match (1..4).contains(&x) && (2..7).contains(&y) {
        true => Rgba([40 * x as u8, 30 * y as u8, 200, if x > 1 { 255 } else { 128 }]),
        false => Rgba([0; 4]),
    };
    assert_eq!(picture(&blob, "sprites/walk_1"), RgbaImage::from_fn(6, 8, walker));
    let normals = RgbaImage::from_fn(2, 2, |x, y| Rgba([100 * x as u8, 100 * y as u8, 255, 0]));
    assert_eq!(picture(&blob, "sprites/normals"), normals);
    assert!(max_difference(&picture(&blob, "sprites/panel"), &solid(8, 8, [200, 120, 40, 255])) <= 1);
    assert_eq!(picture(&blob, "sprites/suits/suit_diamond")[(5, 8)].0, [0xcc, 0x33, 0x33, 255]);

    let [walk, empty, panel, banner] = ["walk_1", "walk_2", "panel", "banner"]
        .map(|name| blob.require::<Sprite>(&format!("sprites/{name}")).unwrap());
    assert_eq!((walk.pivot, walk.filter, walk.group), ([0.5, 1.0], Filter::Nearest, Some("sprites")));
    assert_eq!((empty.size, empty.tiers.len(), panel.nine_slice), ([6, 8], 0, Some([2, 2, 3, 3])));
    assert_eq!((banner.size, banner.tiers[1].size, banner.stand_in.is_some()), ([80, 12], [40, 6], true));
    let joins: Vec<_> = banner.tiers[0].pieces.iter().map(|piece| piece.joined).collect();
    assert_eq!(joins, [[false, false, true, false], [true, false, false, false]]);
    let sequence: Sequence = blob.require("sprites/walk").unwrap();
    assert_eq!((sequence.fps, blob.name_of::<Sprite>(sequence.frames[1]).unwrap()), (Some(12.0), empty.name));
}

#[test]
fn cards_and_rigs() {
    let blob = blob();
    let [imp, zap] = ["imp", "zap"].map(|id| blob.require::<Card>(&format!("cards/core/{id}")).unwrap());
    assert_eq!((zap.field("cost"), zap.rect("health")), (Some("007"), None));
    assert_eq!(imp.rect("health"), Some([24.0, 35.0, 5.0, 4.0]));

    let rig = Rig::load(&blob, "rig/imp/body").unwrap();
    let wave = rig.clip("wave").unwrap();
    assert_eq!(rig.armature().skins, ["default", "cold", "gilt", "armed"]);
    assert_eq!((wave.duration(), wave.plays, wave.fade_in), (1.0, 0, 0.2));
    assert_eq!((wave.events[1].frame, &*wave.events[1].name, wave.events[1].ints[0]), (4, "hit", 7));

    let shown = |name, clip: Option<&str>, frame| {
        let mut asset =
            inspect_asset(&blob, name, &Query { clip: clip.map(String::from), frame, skin: None }).unwrap();
        let draws = asset["draws"].as_array().unwrap().iter();
        let draws: Vec<_> =
            draws.map(|draw| json!([draw["sprite"], draw["blend"], draw["color"][3]])).collect();
        (json!(draws), asset["bones"]["hand"].take())
    };
    let part = |name: &str, blend, alpha| json!([format!("rig/{name}"), blend, alpha]);
    // At frame 5 the arm, which is 10 long, has turned half of 90 degrees, and the hand has half faded to 50%.
    let (draws, hand) = shown("rig/imp/body", Some("wave"), Some(5.0));
    let (tail, pet) = (part("imp_tex/blue", "normal", 1.0), part("imp_tex/green", "normal", 1.0));
    assert_eq!(
        draws,
        json!([part("imp_tex/red", "normal", 1.0), part("imp_tex/red", "add", 0.75), tail, pet])
    );
    assert_eq!([&hand[4], &hand[5]], [7.0711; 2]);
    let (draws, hand) = shown("imp/wave", None, None);
    assert_eq!(draws[1], part("imp/body/gilt/red", "add", 0.875));
    assert_eq!([&hand[4], &hand[5]], [9.2388, 3.8268]);
}

#[test]
fn scribbles_materials_and_maps() {
    let blob = blob();
    let [pencil, room] = ["pencil", "rooms/bend"].map(|name| blob.require::<Scribble>(name).unwrap());
    assert_eq!(
        (pencil.cells, pencil.step_ms, pencil.erase_ms, room.doors.iter().count()),
        ([3, 2], 60, 400, 2)
    );
    assert_eq!(pencil.delays(Origin::NorthWest).unwrap(), [0, 285, 606, 322, 630, 900]);
    let rows = [0, 255, 0, 0, 0, 255, 0, 255].map(|coverage| [coverage; 4]);
    assert_eq!(pencil.masks(&blob).unwrap()[0].pixels().unwrap(), rows.as_flattened());

    let moss: Material = blob.require("ground/moss").unwrap();
    let surface = Surface::of(&moss).unwrap();
    let set = |x, y| (1..5).contains(&x) && (1..4).contains(&y) && [x, y] != [2, 2];
    assert_eq!(surface.bits(), &Bits::from_fn([6, 5], set));
    assert_eq!(surface.entrances(), Some(&Bits::from_fn([6, 5], |x, y| [x, y] == [4, 2])));
    assert_eq!(
        (moss.grid.cell, moss.layer, moss.edge.smooth, moss.fill.color),
        (8.0, 2, true, [0, 128, 0, 255])
    );
    let tile = moss.tiles[0].unpack().unwrap();
    assert_eq!((moss.tiles.len(), tile.triangles.len(), tile.strips.is_empty()), (1, 94, false));
    let level: Level = blob.require("ground/crypt/0").unwrap();
    assert_eq!(
        (level.label, level.materials),
        ("Ground", vec!["ground/crypt/0/cave", "ground/crypt/0/lava"])
    );

    let map: Map = blob.require("world").unwrap();
    assert_eq!(
        (map.size, map.letterbox, map.layers[1].blend, map.layers[1].scroll),
        ([32, 24], [0, 1], Blend::Add, [3.0, 1.5])
    );
    assert_eq!(Vec::from_iter(map.rows.iter().map(|row| row.offset)), [-6, -4, -2, 0, 1, 3, 4, 4]);
    assert_eq!(
        Vec::from_iter(map.landmarks.iter().map(|mark| (&*mark.name, mark.at))),
        [("Inn", [12.0, 9.0]), ("", [6.0, 16.0])]
    );
    assert_eq!([[23.0, 5.0], [25.0, 5.0]].map(|point| map.is_blocked(point)), [false, true]);
}
