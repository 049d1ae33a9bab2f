//! Small blobs to play, each of which lasts as long as its project.

use deckle_tests::Project;
use deckle_tests::pictures::{noise, placed, solid};

pub const RED: [u8; 4] = [220, 40, 30, 255];
pub const GREEN: [u8; 4] = [30, 170, 60, 255];
pub const BLUE: [u8; 4] = [40, 80, 220, 255];

/// Sprites: a trimmed one, a black, a white and a faint one, a sequence, and 60 to scroll through.
pub fn sprites() -> Project {
    let project = Project::new();
    project.config(
        "[[sprites]]\nfiles = 'walk_*'\nfps = 2\n[[sprites]]\nfiles = 'block.png'\npivot = [0.5, 1.0]",
    );
    project.png("block.png", &placed(&noise(6, 10, 1), 16, 24, [2, 1]));
    for (name, colour) in [("black", [0, 0, 0, 255]), ("faint", [255, 255, 255, 128]), ("white", [255; 4])] {
        project.png(&format!("flat/{name}.png"), &solid(12, 12, colour));
    }
    for (number, colour) in [(1, RED), (2, GREEN), (10, BLUE)] {
        project.png(&format!("walk_{number}.png"), &solid(8, 8, colour));
    }
    for index in 0..60u8 {
        project.png(
            &format!("tiles/t{index}x.png"),
            &solid(8 + u32::from(index % 7) * 3, 20, [index * 4, 120, 255 - index * 4, 255]),
        );
    }
    project.build();
    project
}

const TEMPLATE: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 280" font-family="DejaVu Sans">
  <rect x="2" y="2" width="196" height="276" rx="12" fill="#fdfaf1" stroke="#332f38" stroke-width="4"/>
  <rect x="14" y="44" width="172" height="130" fill="{{colour}}"/><circle cx="100" cy="104" r="36" fill="#fff"/>
  <text x="100" y="32" font-size="20" text-anchor="middle">{{id}}</text>
</svg>"##;

const TABLE: &str = "id,name,type,cost,rarity,limit,text,colour
imp,Imp,unit,1,common,2,**Swift**,#e08a3c
bolt,Bolt,spell,1,common,3,Deal 2.,#5b93d1
axe,Axe,equipment,2,uncommon,2,,#74a85c
ogre,Ogre,unit,2,rare,2,**Guard** and **Swift**,#b5642a
wyrm,Wyrm,unit,3,legendary,1,**Guard**,#8e62b8
";

/// The table of [`cards`]: five named cards, and after them in cost, `rat1` to `rat25`.
pub fn table() -> String {
    let rat = |number| {
        format!("rat{number},Rat {number},unit,{},common,2,,#{:02x}8070\n", 4 + number / 8, number * 10)
    };
    (1..=25).map(rat).fold(TABLE.into(), |table, row| table + &row)
}

/// The cards `c/ID` of `table`, with two keywords, and an icon for `imp` alone.
pub fn cards(table: &str) -> Project {
    let project = Project::new();
    let rule = |table| format!("[[cards]]\ntable = '{table}.csv'\ntemplate = 'frame.svg'\n");
    project.config(&(rule("c") + &rule("keywords"))).file("frame.svg", TEMPLATE).file("c.csv", table);
    project.file(
        "keywords.csv",
        "id,name,text,colour\nguard,Guard,Is hit *first*.,red\nswift,Swift,Acts at once.,red\n",
    );
    project.png("icons/cards/imp.png", &solid(32, 32, RED)).build();
    project
}
