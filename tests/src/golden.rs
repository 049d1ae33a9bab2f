//! Compares a picture with the one in `tests/golden`.
//!
//! With `UPDATE_GOLDEN=1` a picture that differs replaces its golden one. The test fails all the
//! same, so that no picture is accepted without a second run; look at it first.

use std::path::Path;

use image::{Rgba, RgbaImage, imageops};

/// How far a picture may stray from its golden one.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// The difference in a channel that counts as none.
    pub levels: u8,
    /// The part of the pixels that may differ by more.
    pub outliers: f64,
}

/// For what the compiler draws: processors may round floating point differently.
pub const CPU: Tolerance = Tolerance { levels: 1, outliers: 0.0 };
/// For what an adapter draws: they differ in filtering precision, and on the edges of triangles.
pub const GPU: Tolerance = Tolerance { levels: 3, outliers: 0.002 };

#[track_caller]
pub fn check(name: &str, actual: &RgbaImage, tolerance: Tolerance) {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = tests.join(format!("golden/{name}.png"));
    let expected = image::open(&path).map(image::DynamicImage::into_rgba8).unwrap_or_default();
    let (width, height) = actual.dimensions();
    let differs = |x: u32, y: u32| {
        let close = |other: &Rgba<u8>| {
            other.0.iter().zip(actual[(x, y)].0).all(|(a, b)| a.abs_diff(b) <= tolerance.levels)
        };
        !expected.get_pixel_checked(x, y).is_some_and(close)
    };
    let marks = RgbaImage::from_fn(width, height, |x, y| Rgba([255 * u8::from(differs(x, y)), 0, 0, 255]));
    let count = marks.pixels().filter(|mark| mark[0] != 0).count();
    if expected.dimensions() == actual.dimensions()
        && count as f64 <= tolerance.outliers * f64::from(width * height)
    {
        return;
    }

    let mut strip = RgbaImage::new(width * 3, height);
    for (index, picture) in (0..).zip([&expected, &marks, actual]) {
        imageops::replace(&mut strip, picture, index * i64::from(width), 0);
    }
    let report = tests.join(format!("../target/golden/{name}.png"));
    save(&strip, &report);
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        save(actual, &path);
    }
    panic!(
        "{count} pixels differ from {}; {} shows expected, difference and actual",
        path.display(),
        report.display()
    );
}

fn save(picture: &RgbaImage, path: &Path) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    picture.save(path).unwrap();
}
