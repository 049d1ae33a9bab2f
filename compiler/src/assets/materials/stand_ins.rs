//! The built-in textures, for materials that no rule gives their own.

use deckle_runtime::format::checksum;

pub struct StandIn {
    pub name: &'static str,
    pub svg: &'static str,
    /// A fill's width or a border's height, in cells.
    pub cells: f32,
}

macro_rules! stand_in {
    ($name:literal, $cells:literal) => {
        &StandIn { name: $name, svg: include_str!(concat!("stand_ins/", $name, ".svg")), cells: $cells }
    };
}

// All but lava are grey, and take a colour.
const COBBLES: &StandIn = stand_in!("cobbles", 12.0);
const GRASS: &StandIn = stand_in!("grass", 12.0);
const GROUND: &StandIn = stand_in!("ground", 16.0);
const LAVA: &StandIn = stand_in!("lava", 16.0);
const RIPPLES: &StandIn = stand_in!("ripples", 16.0);
const RIM: &StandIn = stand_in!("rim", 1.5);
const ROCKS: &StandIn = stand_in!("rocks", 2.25);

/// The first row with a word that is in a material's name gives its fill, border and their colours.
const LOOKS: &[(&[&str], [&StandIn; 2], [u32; 2])] = &[
    (&["lava", "magma", "fire", "ember"], [LAVA, ROCKS], [0xffffff, 0x7a5a54]),
    (&["acid", "slime", "poison"], [RIPPLES, RIM], [0xa6d544, 0x8cab3a]),
    (&["sludge", "tar_", "oil_", "void"], [RIPPLES, RIM], [0x45404d, 0x4f4858]),
    (&["swamp", "mud", "sewer"], [RIPPLES, RIM], [0x7c7a4a, 0x77683f]),
    (&["blood"], [RIPPLES, RIM], [0xb53434, 0x9c3030]),
    (&["water", "river", "lake", "sea", "ocean", "pond"], [RIPPLES, RIM], [0x6cb0e0, 0xb5dcf2]),
    (&["ice", "snow", "frost"], [GROUND, RIM], [0xd3edfa, 0xe6f6ff]),
    (&["infest", "flesh", "corrupt"], [COBBLES, RIM], [0xb86a94, 0x96527c]),
    (&["grass", "moss", "lea", "forest", "hedge"], [GRASS, RIM], [0x86bb5c, 0x74a650]),
    (&["cobble", "brick", "road", "pav"], [COBBLES, RIM], [0xbab2a4, 0x9d968a]),
    (&["cave"], [GROUND, ROCKS], [0x9b9486, 0x8a857c]),
    (&["rock", "stone", "gravel", "rubble"], [GROUND, ROCKS], [0x9c9da3, 0x8b8c94]),
    (&["sand", "desert", "gold"], [GROUND, RIM], [0xecd596, 0xd8bc7c]),
    (&["dirt", "earth", "soil", "path"], [GROUND, RIM], [0xb08d66, 0x997955]),
];

/// For other names, so that two materials of one map are seldom alike.
const OTHER_COLORS: [u32; 8] =
    [0xc9a27a, 0x8fb5a0, 0xa9a0cf, 0xd1a0a0, 0x9ab4d1, 0xc4c07e, 0xbf9fbd, 0x9fb87f];

#[derive(Clone, Copy)]
pub struct Look {
    pub fill: &'static StandIn,
    pub border: &'static StandIn,
    /// Of the fill and of the border, as RGBA.
    pub colors: [[u8; 4]; 2],
}

impl Look {
    pub fn of(name: &str) -> Self {
        let name = name.to_lowercase() + "_";
        let other = OTHER_COLORS[(checksum(name.as_bytes()) % OTHER_COLORS.len() as u64) as usize];
        let found = LOOKS.iter().find(|(words, ..)| words.iter().any(|word| name.contains(word)));
        let ([fill, border], colors) =
            found.map_or(([GROUND, RIM], [other; 2]), |&(_, pair, colors)| (pair, colors));
        Self { fill, border, colors: colors.map(|rgb| (rgb << 8 | 0xff).to_be_bytes()) }
    }

    /// With the colours that a map gives.
    pub fn colored(self, colors: [Option<[u8; 4]>; 2]) -> Self {
        Self { colors: [0, 1].map(|part| colors[part].unwrap_or(self.colors[part])), ..self }
    }
}
