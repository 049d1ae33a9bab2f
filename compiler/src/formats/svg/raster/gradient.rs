//! The colours of a linear or a radial gradient, row by row.

use resvg::tiny_skia::{Point, Transform};
use resvg::usvg::{BaseGradient, ColorInterpolation, LinearGradient, RadialGradient, SpreadMethod, Stop};

use crate::formats::svg::geometry;
use crate::picture::blend::{self, Pixel};
use crate::picture::{ROUNDER, nearest_byte, wide};

/// No premultiplied colour is this.
const UNKNOWN: Pixel = [255, 0, 0, 0];

#[derive(Clone, Copy)]
enum Shape {
    /// From 0 to 1 along x.
    Line,
    /// From the origin to a radius of 1.
    Disc,
    /// From a circle of this radius round the origin, to one of radius 1 round this centre.
    Cone(f32, Point),
}

pub struct Gradient<'a> {
    base: &'a BaseGradient,
    opacity: f32,
    shape: Shape,
    /// From pixels to the space of the shape.
    back: Transform,
    /// How many steps there are from the first colour to the last: a power of two.
    steps: u32,
    /// The colour at each step, once a pixel has needed it, and then clear.
    colors: Vec<Pixel>,
}

impl<'a> Gradient<'a> {
    pub fn linear(gradient: &'a LinearGradient, opacity: f32, transform: Transform) -> Option<Self> {
        let [x, y] = [gradient.x2() - gradient.x1(), gradient.y2() - gradient.y1()];
        let space = Transform::from_row(x, y, -y, x, gradient.x1(), gradient.y1());
        Self::new(gradient, Shape::Line, space, opacity, transform).or_else(|| {
            // One with no length has its last colour, or the mean of them all if it repeats.
            let mut flat = Self::new(gradient, Shape::Line, Transform::identity(), opacity, transform)?;
            let place = |at: u8| {
                if gradient.spread_method() == SpreadMethod::Pad { 1.0 } else { f32::from(at) / 255.0 }
            };
            let colors: Vec<Pixel> = (0..=255).map(|at| color_at(gradient, place(at), opacity)).collect();
            let mean =
                |channel: usize| colors.iter().map(|color| u32::from(color[channel])).sum::<u32>() / 256;
            flat.colors.fill(std::array::from_fn(|channel| mean(channel) as u8));
            Some(flat)
        })
    }

    pub fn radial(gradient: &'a RadialGradient, opacity: f32, transform: Transform) -> Option<Self> {
        let (radius, [x, y]) = (gradient.r().get(), [gradient.fx(), gradient.fy()]);
        let centre = Point::from_xy((gradient.cx() - x) / radius, (gradient.cy() - y) / radius);
        let inner = gradient.fr().get() / radius;
        // Two circles that are one make a hard edge.
        let inner = if inner == 1.0 && centre.is_zero() { 0.999 } else { inner };
        let shape = if inner == 0.0 && centre.is_zero() { Shape::Disc } else { Shape::Cone(inner, centre) };
        Self::new(gradient, shape, Transform::from_row(radius, 0.0, 0.0, radius, x, y), opacity, transform)
    }

    fn new(
        base: &'a BaseGradient,
        shape: Shape,
        space: Transform,
        opacity: f32,
        transform: Transform,
    ) -> Option<Self> {
        let forth = transform.pre_concat(base.transform()).pre_concat(space);
        let [across, down] = geometry::stretch(forth);
        let steps = ((across.max(down) * 4.0) as u32).clamp(256, 16_384).next_power_of_two();
        let mut colors = vec![UNKNOWN; steps as usize + 2];
        colors[steps as usize + 1] = [0; 4];
        Some(Self { base, opacity, shape, back: forth.invert().filter(Transform::is_finite)?, steps, colors })
    }

    /// Fills `row` with the colours from this pixel on.
    pub fn row(&mut self, at: [u32; 2], row: &mut [Pixel]) {
        wide!(self.steps(at, row));
        for pixel in row {
            let step = u32::from_ne_bytes(*pixel);
            let color = &mut self.colors[step as usize];
            if *color == UNKNOWN {
                *color = color_at(self.base, step as f32 / self.steps as f32, self.opacity);
            }
            *pixel = *color;
        }
    }

    /// Puts in the place of each pixel the step of its colour.
    #[inline(always)]
    fn steps(&self, [x, y]: [u32; 2], row: &mut [Pixel]) {
        let (Transform { sx, ky, kx, sy, tx, ty }, y) = (self.back, y as f32 + 0.5);
        let start = Point::from_xy(kx * y + tx + sx / 2.0, sy * y + ty + ky / 2.0);
        let point = |x: i32| Point::from_xy(start.x + sx * x as f32, start.y + ky * x as f32);
        // Loops that do one thing each become vector code, so the row first holds places, and then steps.
        let places = (x as i32..).zip(&mut *row);
        match self.shape {
            Shape::Line => places.for_each(|(x, place)| *place = point(x).x.to_ne_bytes()),
            Shape::Disc => places.for_each(|(x, place)| *place = point(x).dot(point(x)).sqrt().to_ne_bytes()),
            Shape::Cone(inner, centre) => {
                places.for_each(|(x, place)| *place = on_cone(point(x), inner, centre).to_ne_bytes())
            }
        }
        let (steps, spread) = (self.steps, self.base.spread_method());
        let step = |place: f32| (place * steps as f32 + ROUNDER).to_bits() & (2 * steps - 1);
        for pixel in row {
            let place = f32::from_ne_bytes(*pixel);
            let step = match spread {
                SpreadMethod::Pad => step(place.clamp(0.0, 1.0)),
                SpreadMethod::Repeat => step(place) & (steps - 1),
                SpreadMethod::Reflect => step(place).min(2 * steps - step(place)),
            };
            *pixel = if place.is_nan() { steps + 1 } else { step }.to_ne_bytes();
        }
    }
}

/// How far along a cone is the last of its circles that goes through `point`. Not a number if none does.
fn on_cone(point: Point, inner: f32, centre: Point) -> f32 {
    let growth = 1.0 - inner;
    let (a, b) = (centre.dot(centre) - growth * growth, point.dot(centre) + inner * growth);
    let c = point.dot(point) - inner * inner;
    let root = (b * b - a * c).sqrt();
    let places =
        if a.abs() < 5e-4 * growth * growth { [c / (2.0 * b); 2] } else { [(b + root) / a, (b - root) / a] };
    places.into_iter().filter(|place| inner + place * growth >= 0.0).fold(f32::NAN, f32::max)
}

fn color_at(gradient: &BaseGradient, place: f32, opacity: f32) -> Pixel {
    let stops = gradient.stops();
    let next = stops.partition_point(|stop| stop.offset().get() < place || place == 1.0);
    let (from, to) = (&stops[next.saturating_sub(1)], &stops[next.min(stops.len() - 1)]);
    let (start, end) = (from.offset().get(), to.offset().get());
    let part = if end > start { (place - start) / (end - start) } else { 0.0 };
    let [from, to] = [from, to].map(|stop: &Stop| {
        let [red, green, blue] = [stop.color().red, stop.color().green, stop.color().blue].map(f32::from);
        [red, green, blue, stop.opacity().get() * opacity]
    });
    let mix = |from: f32, to: f32| from + (to - from) * part;
    let mut color: [f32; 4] = std::array::from_fn(|channel| mix(from[channel], to[channel]));
    if gradient.color_interpolation() == ColorInterpolation::LinearRGB {
        for channel in 0..3 {
            color[channel] = blend::from_light(mix(
                blend::LIGHTS[from[channel] as usize],
                blend::LIGHTS[to[channel] as usize],
            ));
        }
    }
    let [red, green, blue, alpha] = color;
    [red, green, blue, 255.0].map(|level| nearest_byte(level * alpha))
}
