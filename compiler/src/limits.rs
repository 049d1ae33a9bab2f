//! The most that the compiler takes of anything that could use up time or memory. Each is far above
//! real art, and `docs/limits.md` states them all. Those that a blob's reader must know too are in
//! `deckle-runtime`.

use deckle_runtime::format::MAX_SIDE;

const MIB: usize = 1 << 20;

/// The pixels of the largest picture.
const PICTURE: u64 = MAX_SIDE as u64 * MAX_SIDE as u64;

// The content folder.

/// Bytes in any source file.
pub const FILE_LEN: usize = 1024 * MIB;
/// Files and folders in a content folder, counting each as often as symbolic links repeat it.
pub const FILES: usize = 1_000_000;
/// Symbolic links to folders that are followed, counted in the same way.
pub const FOLDER_LINKS: usize = 10_000;

// Settings.

/// Bytes in `deckle.toml`.
pub const SETTINGS_LEN: usize = 16 * MIB;
/// Levels of arrays and tables. The `toml` crate sets it.
pub const TOML_DEPTH: usize = 80;
/// Rules of one kind.
pub const RULES: usize = 10_000;
/// Resolutions of a sprite.
pub const TIERS: u32 = 12;
/// How many times larger than its logical size a sprite's largest tier is.
pub const DENSITY: f32 = 8.0;
/// Pixels between sprites.
pub const PADDING: u32 = 64;

// Sheets and animations.

/// Cells of a grid, or frames of a file.
pub const FRAMES: usize = 65_536;
/// Pixels in the frames of one file, which are all held at once.
pub const FRAME_PIXELS: u64 = PICTURE;
/// Frames of an animation that plays several times. One that would have more loops instead.
pub const REPEATED_FRAMES: usize = 10_000;
/// Frames in all the animations of one file.
pub const SEQUENCE_FRAMES: usize = 1_000_000;
/// Layers of an Aseprite file, with its groups.
pub const ASEPRITE_LAYERS: usize = 1_000;
/// Levels of its groups, if they are blended each by itself.
pub const ASEPRITE_DEPTH: usize = 32;
/// Pixels of such groups inside each other, each of which has a canvas.
pub const GROUP_PIXELS: u64 = 2 * PICTURE;
/// Pixels in its cels and tiles.
pub const CEL_PIXELS: u64 = 2 * PICTURE;
/// Pixels in the layers of all its frames, counting a linked cel or a tile each time that it shows.
pub const LAID_PIXELS: u64 = 8 * PICTURE;

// SVG.

/// Bytes of XML, once it is unzipped and its entities are written out.
pub const SVG_LEN: usize = 256 * MIB;
/// Entities that a file declares. The parser searches them one by one.
pub const SVG_ENTITIES: usize = 10_000;
/// Attributes of an element. The parser compares each with all the others.
pub const SVG_ATTRIBUTES: usize = 1_000;
/// Levels of elements, counting those that references and linked files add.
pub const SVG_DEPTH: usize = 256;
/// Elements, counting each as often as references and linked files repeat it.
pub const SVG_ELEMENTS: usize = 1_000_000;
/// Rules of a style sheet that have to be tried on one element.
pub const CSS_CANDIDATES: usize = 1_000;
/// Bytes in one selector, with those of the rules round it written out. Matching takes a call for each part.
pub const SELECTOR_LEN: usize = 1_000;
/// Steps from one element to another that the selectors take, to be tried on one element.
pub const SELECTOR_STEPS: usize = 1_000_000;
/// Style sheets that one file imports, through all levels.
pub const CSS_IMPORTS: usize = 100;
/// Characters in one line of text. usvg goes through the whole line once for each span in it.
pub const LINE_CHARACTERS: usize = 10_000;
/// Spans in one line of text.
pub const LINE_SPANS: usize = 1_000;
/// Pictures that one file links to or embeds, through all levels.
pub const LINKED_PICTURES: usize = 10_000;
/// Pixels in the bitmaps that one file links to or embeds, which are all held at once.
pub const LINKED_PIXELS: u64 = 2 * PICTURE;
/// Pixels across one shape. Its points are 32-bit numbers, which by then are several pixels apart.
pub const SHAPE_SIDE: f32 = 1e8;
/// Pixels in a filter's region or a pattern's tile, unless the picture has over half as many.
pub const SCRATCH_PIXELS: f32 = 64e6;
/// Pixels in the layers that groups inside each other are drawn on, unless the picture has over a
/// quarter as many.
pub const LAYER_PIXELS: f32 = 512e6;
/// Bytes in a WOFF font, once it is unpacked. For WOFF2 the `wuff` crate sets it.
pub const WOFF_LEN: usize = 128 * MIB;

// Cards.

/// Bytes in a table, or in the cells of a workbook.
pub const TABLE_LEN: usize = 64 * MIB;
/// Bytes in a workbook, zipped or not.
pub const WORKBOOK_LEN: usize = 256 * MIB;
/// Worksheets in a workbook.
pub const WORKSHEETS: usize = 1_000;
/// Tags in the styles of an `.xlsx` file. calamine takes hundreds of bytes for each.
pub const STYLE_TAGS: usize = 1_000_000;
/// Rows of a table that are not empty.
pub const TABLE_ROWS: usize = 100_000;
/// Columns of a table, with or without a name: as many as a spreadsheet has.
pub const TABLE_COLUMNS: usize = 16_384;
/// Rows times named columns, over all the worksheets that could be the table.
pub const TABLE_CELLS: usize = 10_000_000;
/// Languages of a rule.
pub const LANGUAGES: usize = 100;
/// Copies of all the cards of a table.
pub const COPIES: u32 = 100_000;
/// Characters of a cell that a card prints.
pub const PRINTED: usize = 4_000;
/// Levels of brackets in a `data-if`.
pub const CONDITION_DEPTH: usize = 32;

// Fonts.

/// The em of a font, and the width of its outline, in logical pixels.
pub const FONT_SIZE: f32 = 1024.0;
/// Characters of a font.
pub const GLYPHS: usize = 30_000;
/// Pixels of a font, counting a square of its em and its outline for each character, at its largest tier.
pub const GLYPH_PIXELS: u64 = 1_000_000_000;
/// Characters of a font that are kerned. Each is tried with each.
pub const KERNED: usize = 1_000;
/// Fonts that the live text of one template needs.
pub const LIVE_FONTS: usize = 100;

// Rigs.

/// Bytes in a skeleton or an atlas.
pub const RIG_LEN: usize = 128 * MIB;
/// Levels of lists and objects, in rigs and Dungeondraft maps. The `serde_json` crate sets it.
pub const JSON_DEPTH: usize = 127;
/// The bones of one armature, and its slots, constraints, skins or clips.
pub const ARMATURE_MEMBERS: usize = 4_096;
/// The meshes of one armature, and the vertices of one mesh.
pub const MESH_ITEMS: usize = u16::MAX as usize;
/// Frames in a clip: half an hour at 60 a second.
pub const CLIP_FRAMES: u32 = 108_000;
/// Frames that the distinct easing curves of one file's clips span, each of which is tabulated.
pub const CURVE_FRAMES: u64 = 10_000_000;
/// Frames times bones, over the clips of one file's armatures that have IK, each of which is solved.
pub const IK_FRAMES: u64 = 10_000_000;
/// Pixels in the regions of one atlas, which may overlap.
pub const REGION_PIXELS: u64 = 2 * PICTURE;

// Scribbles, materials and maps.

/// Frames in a stroke or erase sheet.
pub const SHEET_FRAMES: u8 = 32;
/// Squares along a side of a Dungeondraft map, whose caves have four samples to each and a margin of three.
pub const MAP_SQUARES: u32 = (MAX_SIDE - 3) / 4;
/// Vertices in a material's outlines: more than 4096 by 4096 samples of pure noise have.
pub const OUTLINE_VERTICES: u64 = 20_000_000;
/// Pixels along a side of a map, and from its corner to anything on it.
pub const MAP_SIDE: u32 = 1_000_000;
/// Landmarks on a map.
pub const LANDMARKS: usize = 100_000;

// Messages.

/// Faults that are listed for one rig, one table of the settings, or the ids of one file.
pub const FAULTS_OF_A_KIND: usize = 50;
/// Faults in a build's rules that get a near miss, which takes a search of all names.
pub const SUGGESTIONS: usize = 100;

/// The cause of a fault in a file that has over `most` bytes.
pub fn too_long(most: usize) -> String {
    format!("holds more than {} MiB", most / MIB)
}

#[cfg(test)]
mod tests {
    use deckle_runtime::format;
    use deckle_runtime::map::Perspective;
    use deckle_runtime::stored as rig;

    use super::*;

    /// `tests/limits` holds the command to the same figures.
    #[test]
    fn the_docs_state_each_limit() {
        macro_rules! figures {
            ($($limit:expr),* $(,)?) => { [$((stringify!($limit), $limit as u64)),*] };
        }
        #[rustfmt::skip]
        let in_order = figures![
            FILE_LEN, FILES, FOLDER_LINKS,
            SETTINGS_LEN, TOML_DEPTH, RULES, TIERS, DENSITY, PADDING, format::MAX_SHEET_SIDE,
            MAX_SIDE, PICTURE,
            FRAMES, FRAME_PIXELS, REPEATED_FRAMES, SEQUENCE_FRAMES, ASEPRITE_LAYERS, ASEPRITE_DEPTH,
            GROUP_PIXELS, CEL_PIXELS, LAID_PIXELS,
            SVG_LEN, SVG_ENTITIES, SVG_ATTRIBUTES, SVG_DEPTH, SVG_ELEMENTS, CSS_CANDIDATES,
            SELECTOR_LEN, SELECTOR_STEPS, CSS_IMPORTS,
            LINE_CHARACTERS, LINE_SPANS, LINKED_PICTURES, LINKED_PIXELS, SHAPE_SIDE,
            SCRATCH_PIXELS, LAYER_PIXELS, WOFF_LEN,
            TABLE_LEN, WORKBOOK_LEN, WORKSHEETS, STYLE_TAGS, TABLE_ROWS, TABLE_COLUMNS, TABLE_CELLS,
            LANGUAGES, COPIES, PRINTED, CONDITION_DEPTH,
            FONT_SIZE, GLYPHS, GLYPH_PIXELS, KERNED, LIVE_FONTS,
            RIG_LEN, JSON_DEPTH, ARMATURE_MEMBERS, MESH_ITEMS, CLIP_FRAMES, CURVE_FRAMES, IK_FRAMES,
            REGION_PIXELS, rig::MAX_DEPTH, rig::MAX_NESTED,
            deckle_runtime::stored::MAX_CELLS, SHEET_FRAMES,
            MAX_SIDE, MAP_SQUARES, OUTLINE_VERTICES,
            MAP_SIDE, LANDMARKS, Perspective::MAX_SIDE, Perspective::MAX_STEP,
            format::MAX_SECTIONS, format::MAX_CHUNK_LEN, format::MAX_LAYERS, format::MAX_OVERLAP,
            FAULTS_OF_A_KIND, SUGGESTIONS,
        ];
        let page =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/limits.md")).unwrap();
        let rows: Vec<&str> = page.lines().filter(|row| row.matches('|').count() == 4).skip(2).collect();
        for (row, (name, most)) in rows.iter().zip(in_order) {
            let figure = row.split('|').nth(3).unwrap().trim().replace(',', "");
            let (number, unit) =
                figure.strip_suffix(" MiB").map_or((&*figure, 1), |number| (number, MIB as u64));
            assert_eq!(number.parse::<u64>().unwrap() * unit, most, "{name} is not as in {row}");
        }
        assert_eq!(rows.len(), in_order.len());

        let constants = include_str!("limits.rs").lines().filter_map(|line| line.strip_prefix("pub const "));
        for constant in constants.filter_map(|rest| rest.split(':').next()) {
            assert!(in_order.iter().any(|(name, _)| *name == constant), "{constant} has no row");
        }
    }
}
