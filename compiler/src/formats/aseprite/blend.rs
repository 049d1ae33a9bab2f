//! Aseprite's blend modes, on straight alpha and with its rounding, so that a frame is what it exports.

use aseprite::BlendMode::{self, *};

use crate::picture::blend::{Pixel, straight_over, times};
use crate::picture::{trim, wide};

pub fn row(target: &mut [Pixel], source: &[Pixel], mode: BlendMode, opacity: u8) {
    let len = target.len().min(source.len());
    // Nothing is under the lowest layer, in any mode, and this loop becomes vector code.
    if !trim::any_visible(&target[..len]) {
        return wide!(for (under, over) in target.iter_mut().zip(source) {
            let [below, over] = [*under, *over].map(u32::from_le_bytes);
            let faded = over & 0xff_ffff | u32::from(times((over >> 24) as u8, opacity)) << 24;
            *under = if over >> 24 == 0 { below } else { faded }.to_le_bytes();
        });
    }
    for (under, &over) in target.iter_mut().zip(source).filter(|(_, over)| over[3] != 0) {
        let plain = straight_over(*under, over, opacity);
        *under = if mode == Normal || under[3] == 0 {
            plain
        } else {
            // The mode counts for as much as there is under it.
            let [red, green, blue] = mix(mode, [under[0], under[1], under[2]], [over[0], over[1], over[2]]);
            let mixed = straight_over(*under, [red, green, blue, over[3]], opacity);
            towards(towards(plain, mixed, under[3]), mixed, times(under[3], times(over[3], opacity)))
        };
    }
}

fn towards(from: Pixel, to: Pixel, amount: u8) -> Pixel {
    std::array::from_fn(|channel| {
        let step = (i32::from(to[channel]) - i32::from(from[channel])) * i32::from(amount) + 128;
        (i32::from(from[channel]) + ((step + (step >> 8)) >> 8)) as u8
    })
}

fn mix(mode: BlendMode, under: [u8; 3], over: [u8; 3]) -> [u8; 3] {
    let [back, front] = [under, over].map(|color| color.map(fraction));
    let color = match mode {
        Hue => lit(saturated(front, spread(back)), light(back)),
        Saturation => lit(saturated(back, spread(front)), light(back)),
        Color => lit(front, light(back)),
        Luminosity => lit(back, light(front)),
        _ => return std::array::from_fn(|index| channel(mode, under[index], over[index])),
    };
    color.map(|channel| (channel * 255.0) as u8)
}

fn channel(mode: BlendMode, under: u8, over: u8) -> u8 {
    let ratio = |a: u8, b: u8| match (u32::from(a), u32::from(b)) {
        (0, _) => 0,
        (a, b) if a >= b => 255,
        (a, b) => ((a * 255 + b / 2) / b) as u8,
    };
    match mode {
        Multiply => times(under, over),
        Screen => under + (over - times(under, over)),
        Overlay => channel(HardLight, over, under),
        Darken => under.min(over),
        Lighten => under.max(over),
        ColorDodge => ratio(under, !over),
        ColorBurn => !ratio(!under, over),
        HardLight if over < 128 => times(under, over * 2),
        HardLight => channel(Screen, under, over - !over),
        SoftLight => {
            let [back, front] = [under, over].map(fraction);
            let lightest =
                if back <= 0.25 { ((16.0 * back - 12.0) * back + 4.0) * back } else { back.sqrt() };
            let reach = if front <= 0.5 { back * (1.0 - back) } else { lightest - back };
            ((back + (2.0 * front - 1.0) * reach) * 255.0).round() as u8
        }
        Difference => under.abs_diff(over),
        Exclusion => (under - times(under, over)).saturating_add(over - times(under, over)),
        Addition => under.saturating_add(over),
        Subtract => under.saturating_sub(over),
        Divide => ratio(under, over),
        _ => over,
    }
}

fn fraction(channel: u8) -> f64 {
    f64::from(channel) / 255.0
}

fn light([red, green, blue]: [f64; 3]) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn extremes([red, green, blue]: [f64; 3]) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn spread(color: [f64; 3]) -> f64 {
    let (least, most) = extremes(color);
    most - least
}

/// `color` with another lightness, pulled towards grey as far as it takes to stay in range.
fn lit(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let lift = wanted - light(color);
    let mut color = color.map(|channel| channel + lift);
    let (grey, (least, most)) = (light(color), extremes(color));
    if least < 0.0 {
        color = color.map(|channel| grey + (channel - grey) * grey / (grey - least));
    }
    if most > 1.0 {
        color = color.map(|channel| grey + (channel - grey) * (1.0 - grey) / (most - grey));
    }
    color
}

/// `color` with another spread. Where channels are equal, Aseprite can take one for two ranks and leave
/// another as it was; art is painted to look right with that.
fn saturated(mut color: [f64; 3], wanted: f64) -> [f64; 3] {
    let [red, green, blue] = color;
    let lesser = |a: usize, b: usize| if color[a] < color[b] { a } else { b };
    let greater = |a: usize, b: usize| if color[a] > color[b] { a } else { b };
    let (least, most) = (lesser(0, lesser(1, 2)), greater(0, greater(1, 2)));
    let middle = match (red > green, green > blue) {
        (true, false) => lesser(2, 0),
        (false, true) => greater(2, 0),
        _ => 1,
    };
    let range = color[most] - color[least];
    color[middle] = if range > 0.0 { (color[middle] - color[least]) * wanted / range } else { 0.0 };
    color[most] = if range > 0.0 { wanted } else { 0.0 };
    color[least] = 0.0;
    color
}
