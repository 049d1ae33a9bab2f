//! Sheets: nothing overlaps, groups stay whole and in order, and little is wasted.

use std::collections::BTreeMap;

use deckle_runtime::format::{Image, Rect, Sheet};
use deckle_runtime::{Blob, Sprite};
use deckle_tests::Project;
use deckle_tests::pictures::noise;

use crate::{assert_says, image_of};

fn sheets(blob: &Blob) -> Vec<[u32; 2]> {
    blob.iter::<Sheet>().map(|sheet| sheet.unwrap().size).collect()
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

#[test]
fn random_sets_never_overlap_nor_split_or_reorder_a_group() {
    for seed in 0..24 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (page, padding) = (rng.u32(100..200), rng.u32(0..5));
        let packer = ["auto", "max-rects", "rectangle-pack"][seed as usize % 3];
        let compression = if seed % 4 == 3 { "bc7" } else { "lossless" };
        let project = Project::new();
        // Few seeds for the pixels, so that groups share images with each other and with loose sprites.
        let picture = |rng: &mut fastrand::Rng, most: u32| {
            let seed = rng.u64(0..60);
            let mut own = fastrand::Rng::with_seed(seed);
            noise(own.u32(1..most), own.u32(1..most), seed)
        };
        for index in 0..rng.usize(1..60) {
            let most = if index % 2 == 0 { 28 } else { 90 };
            project.png(&format!("loose/{index}.png"), &picture(&mut rng, most));
        }
        for group in 0..16 {
            for part in 0..rng.usize(1..5) {
                project.png(
                    &format!("{}/g{group:02}/{part}.png", ["late", "zearly"][group % 2]),
                    &picture(&mut rng, 28),
                );
            }
        }
        let rules = "[[sprites]]\nfiles = 'zearly/**'\ngroup = '{folder}'\ntiers = 2\n[[sprites]]\nfiles = 'late/**'\ngroup = '{folder}'";
        project.config(&format!("[atlas]\npage = {page}\npadding = {padding}\npacker = '{packer}'\ncompression = '{compression}'\n{rules}"));
        let blob = project.build();

        let sizes = sheets(&blob);
        assert!(sizes.iter().all(|size| *size == sizes[0] && size[0].max(size[1]) <= page), "seed {seed}");
        let images: Vec<Image> = blob.iter().map(Result::unwrap).collect();
        for (index, a) in images.iter().enumerate() {
            assert!(a.cell().width >= a.rect.width + padding && a.cell().height >= a.rect.height + padding);
            assert!(
                !images[..index].iter().any(|b| a.sheet == b.sheet && overlap(a.cell(), b.cell())),
                "seed {seed}"
            );
        }
        let mut group_sheets = BTreeMap::new();
        for sprite in blob.iter::<Sprite>().map(Result::unwrap) {
            let Some(group) = sprite.group else { continue };
            for sheet in sprite.tiers.iter().map(|tier| images[tier.pieces[0].image as usize].sheet) {
                assert_eq!(
                    *group_sheets.entry((group.starts_with("late"), group)).or_insert(sheet),
                    sheet,
                    "seed {seed}"
                );
            }
        }
        assert_eq!(group_sheets.len(), 16);
        assert!(group_sheets.values().is_sorted(), "seed {seed}: {group_sheets:?}");
    }
}

#[test]
fn four_sprites_fill_one_small_page() {
    for packer in ["auto", "max-rects", "rectangle-pack"] {
        let project = Project::new();
        (0..4).for_each(|seed| _ = project.png(&format!("{seed}.png"), &noise(20, 30, seed)));
        let blob = project.config(&format!("[atlas]\npage = 60\npadding = 0\npacker = '{packer}'")).build();
        assert_eq!(sheets(&blob), [[40, 60]], "{packer}");
    }
}

#[test]
fn sheets_shrink_to_what_they_hold() {
    let project = Project::new();
    (0..50).for_each(|seed| _ = project.png(&format!("{seed}.png"), &noise(30, 30, seed)));
    // 49 fit a page, and two whole pages would be nearly half empty.
    let report = project.config("[atlas]\npage = 250").report();
    assert_eq!((report.sheets.as_slice(), report.occupancy), (&[[160, 160]; 2][..], 1.0));
}

#[test]
fn loose_sprites_fill_the_gaps_between_groups() {
    let project = Project::new();
    for index in 0..3 {
        project.png(&format!("groups/{index}/a.png"), &noise(64, 40, index));
        project.png(&format!("loose/{index}.png"), &noise(64, 24, index + 3));
    }
    let blob = project
        .config("[atlas]\npage = 64\npadding = 0\n[[sprites]]\nfiles = 'groups/**'\ngroup = '{folder}'")
        .build();
    assert_eq!(sheets(&blob), [[64, 64]; 3]);
    assert_eq!([0, 1, 2].map(|index| image_of(&blob, &format!("groups/{index}/a")).sheet), [0, 1, 2]);
}

#[test]
fn a_group_that_cannot_fit_names_a_page_that_holds_it() {
    let project = Project::new();
    (0..5).for_each(|seed| _ = project.png(&format!("many/{seed}.png"), &noise(40, 40, seed)));
    project.png("wide/a.png", &noise(300, 4, 1));
    let config = |page: u32| {
        format!(
            "[atlas]\npage = {page}\n\n[[sprites]]\nfiles = '*/*'\ngroup = '{{folder}}'\n[[sprites]]\nfiles = 'wide/*'\nheight = 40"
        )
    };
    let faults = project.config(&config(64)).faults();
    assert_says(&faults, &["deckle.toml, line 4", "`many`", "`page = 128`", "`wide`", "`page = 4096`"]);
    assert_eq!(project.config(&config(4096)).report().sheets.len(), 1);
}
