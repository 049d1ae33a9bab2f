//! The stored forms of these records; see [`crate::format::wire`].

use super::{Edge, Grid, PackedTile, Pattern};
use crate::format::wire::wire;

wire!(b"MATL", "material", Material<'a> {
    name: &'a str,
    grid: Grid,
    edge: Edge,
    layer: i32,
    texture: Option<&'a str>,
    fill: Pattern<'a>,
    border: Option<Pattern<'a>>,
    #[serde(serialize_with = "crate::format::tile::as_bytes")]
    bits: &'a [u8],
    #[serde(serialize_with = "crate::format::tile::as_bytes")]
    entrances: &'a [u8],
    #[serde(borrow)]
    tiles: Vec<PackedTile<'a>>,
});

wire!(b"LEVL", "level", Level<'a> {
    name: &'a str,
    label: &'a str,
    #[serde(borrow)]
    materials: Vec<&'a str>,
});
