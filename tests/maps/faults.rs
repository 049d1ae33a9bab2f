//! What a wrong rule is told.

use deckle_tests::pictures::solid;

use crate::{project, svg};

#[test]
fn each_fault_names_its_line_and_its_cause() {
    for (keys, message) in [
        ("near_step = 0", "`near_step` must be over 0: at 0 the map folds over itself"),
        ("far_step = -2.3", "`far_step` must be over 0"),
        ("far_step = nan", "`far_step` must be at most 64"),
        ("spread = 1", "at 1 the map folds over itself"),
        ("spread = -1.5", "folds over itself"),
        ("rows = 0", "`rows` must be from 2 to 8192"),
        ("rows = 4000000000", "`rows` must be from 2 to 8192"),
        ("letterbox = 128", "covers the whole view"),
        ("sprede = 0.2", "did you mean `spread`?"),
        ("layers = []", "has no `layers`"),
        ("layers = ['lnad.png']", "did you mean `land.png`?"),
        ("layers = ['sea_*.png']", "matches no file"),
        ("layers = ['deckle.toml']", "is no picture"),
        ("layers = [{ file = 'land.png', scrol = [1, 0] }]", "did you mean `scroll`?"),
        ("layers = [{ file = 'land.png', at = [1, 2, 3] }]", "must be [x, y]"),
        ("layers = [{ file = 'land.png', repeat = true }]", "every layer repeats"),
        ("mist = { blend = 'overlay' }", "`normal`, `add`, `multiply`, `screen`"),
        ("density = 3", "must be 1, 2, 4 or 8"),
        ("collision = 'land.png'", "blocks the whole map"),
        ("collision = 'walls.png'", "there is no file `walls.png`"),
        ("start = [900, 5]", "off the map of 200 by 100"),
        ("landmarks = [{ sprite = 'towr', at = [1, 1] }]", "did you mean `tower`?"),
        ("landmarks = [{ at = 'places.svg#twons' }]", "did you mean `towns`?"),
        (
            "layers = 'land.png'\n[[maps]]\nname = 'world'\nlayers = ['tower.png']",
            "makes `world`, and so does",
        ),
    ] {
        let project = project(keys);
        project.png("land.png", &solid(200, 100, [0, 0, 0, 255])).png("tower.png", &solid(2, 2, [9; 4]));
        project.file("places.svg", svg([9, 9], r#"<circle id="towns" r="1"/>"#));
        let faults = project.faults();
        assert!(faults.contains(message) && faults.contains("deckle.toml, line "), "{keys}: {faults}");
    }
}

#[test]
fn one_run_lists_every_fault() {
    let project = project(
        "spread = 2\nlayers = ['broken.png', 'huge.svg']\nlandmarks = [{ sprite = 'gone', at = [1, 1] }]",
    );
    project.file("broken.png", "no picture").file("huge.svg", svg([20_000, 10], ""));
    let faults = project.faults();
    for message in
        ["folds over itself", "broken.png: is not a readable", "no side may be over 16384", "`gone`"]
    {
        assert_eq!(faults.matches(message).count(), 1, "{message}: {faults}");
    }
}
