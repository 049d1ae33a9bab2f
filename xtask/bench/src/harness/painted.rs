//! A set of painted cards, as a commercial card game has them: a frame, a scene, a figure and rules text.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{files, write};

const COLOURS: [&str; 5] = ["#b8a468", "#2f6ea8", "#4a3a5a", "#ab3a26", "#36713f"];

const RULES: [&str; 6] = [
    "Look at the top # cards.",
    "A unit loses # health.",
    "Units next to it gain # attack.",
    "Restore # health when it falls.",
    "**Ward.** Spells deal # less to it.",
    "**Haste.** The next card is # cheaper.",
];

const FRAME: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" width="63mm" height="88mm" viewBox="0 0 744 1039" font-family="DejaVu Serif">
<clipPath id="window"><rect x="44" y="124" width="656" height="540" rx="16"/></clipPath>
<defs><rect id="rules" x="76" y="700" width="592" height="210"/></defs>
<linearGradient id="light" x2="0" y2="1"><stop stop-color="white" stop-opacity=".35"/><stop offset="1" stop-opacity=".35"/></linearGradient>
<filter id="lift"><feDropShadow dx="0" dy="4" stdDeviation="4"/></filter>
<rect width="744" height="1039" rx="36" fill="#16120f"/>
<rect x="22" y="22" width="700" height="995" rx="24" fill="{{colour}}"/>
<rect x="22" y="22" width="700" height="995" rx="24" fill="url(#light)"/>
<g clip-path="url(#window)">
<image href="art/{{scene}}" x="44" y="124" width="656" height="540" preserveAspectRatio="xMidYMid slice"/>
<image href="art/{{art}}" x="102" y="124" width="540" height="540"/>
</g>
<rect x="44" y="680" width="656" height="290" rx="12" fill="#f4ecd8" filter="url(#lift)"/>
<text x="400" y="92" font-size="48" font-weight="bold" text-anchor="middle" data-fit="540"
 fill="#fff6dc" stroke="#16120f" stroke-width="8" stroke-linejoin="round" paint-order="stroke">{{name}}</text>
<text font-size="34" style="shape-inside:url(#rules);text-align:center" data-valign="middle">{{text}}</text>
<g filter="url(#lift)" stroke="#16120f" stroke-width="5">
<circle cx="72" cy="74" r="46" fill="#2a62c9"/><circle cx="80" cy="960" r="48" fill="#c8961e"/><circle cx="664" cy="960" r="48" fill="#b22"/>
</g>
<g font-size="58" font-weight="bold" text-anchor="middle" fill="white">
<text x="72" y="95">{{cost}}</text><text x="80" y="981">{{attack}}</text><text x="664" y="981">{{health}}</text>
</g>
</svg>"##;

/// Lays out 200 cards in `set`, from the portraits and the story scenes among Wesnoth's `images`.
pub fn lay_out(images: &Path, set: &Path) -> Result<()> {
    let pictures = |folder: &str, depth: usize, extension: &str| {
        let mut found = files(&images.join(folder))?;
        found.retain(|file| {
            file.iter().count() == depth && file.extension().is_some_and(|own| own == extension)
        });
        anyhow::Ok(found.into_iter().map(|file| images.join(folder).join(file)).collect::<Vec<_>>())
    };
    let (figures, scenes) = (pictures("portraits", 2, "png")?, pictures("story", 1, "jpg")?);
    let (mut table, mut rng) =
        ("id,name,colour,cost,attack,health,text,art,scene\n".to_owned(), fastrand::Rng::with_seed(1));
    for (row, figure) in figures.iter().take(200).enumerate() {
        let (art, scene) = (format!("{row}.png"), format!("{}.jpg", row % scenes.len()));
        write(&set.join("art").join(&art), fs::read(figure)?)?;
        write(&set.join("art").join(&scene), fs::read(&scenes[row % scenes.len()])?)?;
        let name = figure.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '+'], " ");
        let [cost, attack, health, count] = [8, 8, 8, 3].map(|most| rng.usize(1..=most));
        let text = rng
            .choose_multiple(RULES, count)
            .into_iter()
            .map(|rule| rule.replace('#', &rng.u8(1..10).to_string()));
        let text = text.collect::<Vec<_>>().join(" ");
        writeln!(
            table,
            "c{row:03},{name},{},{cost},{attack},{health},{text},{art},{scene}",
            COLOURS[row % 5]
        )?;
    }
    write(&set.join("cards.csv"), table)?;
    write(&set.join("frame.svg"), FRAME)?;
    write(&set.join("deckle.toml"), "[[cards]]\ntable = 'cards.csv'\ntemplate = 'frame.svg'\nheight = 1039\n")
}
