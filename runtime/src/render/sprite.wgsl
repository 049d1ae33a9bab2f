// One shader for quads and triangles. `pipeline.rs` appends the banks' bindings and `filtered`.
//
// A quad's fragments find their place in the untrimmed sprite from their place on the target, and
// texels are filtered by hand. So nothing depends on the quad's corners or on where the image lies
// in its texture, and trimming cannot change a bit.

// The records of `list.rs` and `placement.rs`.
struct Item { a: vec2u, b: vec2u, c: vec2u, tint: u32, word: u32 }
struct Extra { part: vec4f, clip: vec4f, offset: vec2u, use_number: u32 }
struct Placement { domain: vec4f, tier_size: u32, offset: u32, size: u32, origin: u32, layer_bank: u32, joined: u32 }

const TRIANGLES = 1u << 31;
const EXTRA = 1u << 30;
const NEAREST = 1u << 29;
const ADD = 1u << 28;
const POSED = 1u << 24;
// In a fragment's flags, in the place of `POSED`: the quad reaches a pixel past the sprite.
const FEATHERED = POSED;
const REPEAT = vec2u(1u << 27, 1u << 26);
const EVERYWHERE = vec4f(-1e30, -1e30, 1e30, 1e30);
// Taps along each axis when a sprite is shrunk; each covers two texels.
const MAX_TAPS = 4.0;
// In pixels: a sprite that is thinner would visibly swell by a feathered edge.
const MIN_FEATHERED = 6.0;
// In texels: more than rounding errors, so that they never decide a tie.
const NUDGE = 1.0 / 256.0;

// Off where samples smooth the edges, and for blend modes in which an overlap would show.
override FEATHERING: bool;

@group(0) @binding(0) var<uniform> target_size: vec4f;
@group(0) @binding(1) var<storage> items: array<Item>;
@group(0) @binding(2) var<storage> extras: array<Extra>;
@group(0) @binding(3) var<storage> vertices: array<vec4f>;
@group(0) @binding(4) var<storage> placements: array<Placement>;

struct Fragment {
    @builtin(position) position: vec4f,
    // The place in the untrimmed sprite, from 0 to 1, is `uv + to_uv * (position - anchor)`.
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) to_uv: vec4f,
    // The anchor, and the uv there: for quads, whose `uv` is 0.
    @location(2) @interpolate(flat) anchor: vec4f,
    @location(3) @interpolate(flat) tint: vec4f,
    @location(4) @interpolate(flat) offset: vec4f,
    @location(5) @interpolate(flat) clip: vec4f,
    @location(6) @interpolate(flat) domain: vec4f,
    // In texels of the tier, first and last: beyond `limits` the edge repeats, and what is left
    // outside `image` is clear.
    @location(7) @interpolate(flat) limits: vec4i,
    @location(8) @interpolate(flat) image: vec4i,
    // From texels of the tier to those of the layer; the layer; the bank.
    @location(9) @interpolate(flat) place: vec4i,
    // The tier's size; the item's flags.
    @location(10) @interpolate(flat) tier_flags: vec3u,
}

fn halves(word: u32) -> vec2i {
    return vec2i(vec2u(word & 0xffffu, word >> 16));
}

fn signed_halves(word: u32) -> vec2f {
    return vec2f(vec2i(bitcast<i32>(word << 16), bitcast<i32>(word)) >> vec2u(16));
}

// Cosine and sine. The built-in ones may be off by 2^-11, and miss the pixel grid at quarter turns.
fn direction(radians: f32) -> vec2f {
    let quarters = round(radians * 0.63661977);
    let x = radians - quarters * 1.57079633;
    let xx = x * x;
    var turned = vec2f(
        1.0 + xx * (-0.49999895 + xx * (0.041656294 - xx * 0.0013597823)),
        x + x * xx * (-0.16666655 + xx * (0.008332161 - xx * 0.00019515296)),
    );
    turned = select(turned, vec2f(-turned.y, turned.x), (i32(quarters) & 1) != 0);
    return select(turned, -turned, (i32(quarters) & 2) != 0);
}

// What takes the unit square to a quad's place on the target: two axes and an origin.
fn matrix_of(item: Item) -> mat3x2f {
    let a = bitcast<vec2f>(item.a);
    let b = bitcast<vec2f>(item.b);
    if (item.word & POSED) == 0u {
        return mat3x2f(a, b, bitcast<vec2f>(item.c));
    }
    let along = direction(bitcast<f32>(item.c.x));
    let axes = mat2x2f(along * b.x, vec2f(-along.y, along.x) * b.y);
    let pivot = bitcast<vec2f>(vec2u(item.c.y & 0xffff0000u, item.c.y << 16));
    return mat3x2f(axes[0], axes[1], a - axes * pivot);
}

// How much of the sprite's width, and of its height, one pixel of the target is.
fn pixel_of(in: Fragment) -> vec2f {
    return vec2f(length(in.to_uv.xz), length(in.to_uv.yw));
}

// The part of a quad's unit square that can show anything, which is what trimming saves.
fn coloured(out: Fragment, part: vec4f) -> vec4f {
    let span = (part.zw - part.xy).xyxy;
    // Only the sprite's own edges are feathered, and not the cuts between its slices.
    let feathered = (part == vec4f(0.0, 0.0, 1.0, 1.0)) & vec4((out.tier_flags.z & FEATHERED) != 0u);
    let rim = vec4f(0.0, 0.0, 1.0, 1.0) + select(vec4f(), pixel_of(out).xyxy * vec4f(-1.0, -1.0, 1.0, 1.0) / span, feathered);
    let tier = vec2f(out.tier_flags.xy);
    let margin = 0.51 / tier + abs(out.to_uv.xy) + abs(out.to_uv.zw);
    let low = max(vec2f(out.image.xy) / tier, out.domain.xy) - margin;
    let high = min(vec2f(out.image.zw + 1) / tier, out.domain.zw) + margin;
    let box = clamp((vec4f(low, high) - part.xyxy) / span, rim.xyxy, rim.zwzw);
    if any(box.xy >= box.zw) {
        return vec4f();
    }
    // A hard edge keeps its whole length, so that it is rasterised as it is without trimming.
    let hard = (box.xy == rim.xy) | (box.zw == rim.zw);
    let whole = all(abs(out.domain) > vec4f(1e29));
    return select(box, rim, hard.yxyx & vec4(whole));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let item = items[index / 6u];
    let corner = index % 6u;
    var extra = Extra(vec4f(0.0, 0.0, 1.0, 1.0), EVERYWHERE, vec2u(), number_in(item.word));
    if (item.word & EXTRA) != 0u {
        extra = extras[extra.use_number];
    }
    let placement = placements[extra.use_number];

    var out: Fragment;
    let tier = halves(placement.tier_size);
    let first = halves(placement.offset);
    out.tint = unpack4x8unorm(item.tint);
    out.offset = vec4f(signed_halves(extra.offset.x), signed_halves(extra.offset.y)) / 255.0;
    out.clip = extra.clip;
    out.domain = placement.domain;
    out.image = vec4i(first, first + halves(placement.size) - 1);
    out.place = vec4i(halves(placement.origin) - first, halves(placement.layer_bank));
    out.tier_flags = vec3u(vec2u(tier), item.word & ~FEATHERED);
    let part = extra.part * vec2f(tier).xyxy;
    let limits = vec4i(vec2i(floor(part.xy + NUDGE)), vec2i(ceil(part.zw - NUDGE)) - 1);
    let in_image = vec4i(max(limits.xy, out.image.xy), min(limits.zw, out.image.zw));
    out.limits = select(limits, in_image, unpack4x8unorm(placement.joined) > vec4f());

    var position: vec2f;
    if (item.word & TRIANGLES) != 0u {
        let pair = select(select(item.a, item.b, corner >= 2u), item.c, corner >= 4u);
        let chosen = vertices[select(pair.x, pair.y, (corner & 1u) != 0u)];
        position = chosen.xy;
        out.uv = chosen.zw;
    } else {
        let matrix = matrix_of(item);
        let x_axis = matrix[0];
        let y_axis = matrix[1];
        let origin = matrix[2];
        let area = x_axis.x * y_axis.y - x_axis.y * y_axis.x;
        if abs(area) > 0.0 {
            let span = extra.part.zw - extra.part.xy;
            out.to_uv = vec4f(y_axis.y, -x_axis.y, -y_axis.x, x_axis.x) * span.xyxy / area;
            out.anchor = vec4f(origin, extra.part.xy);
            let lean = abs(vec4f(x_axis, y_axis));
            let turned = min(lean.y + lean.z, lean.x + lean.w) > 0.05;
            let solid = (item.word & (NEAREST | ADD)) == 0u && out.tint.a + out.offset.a >= 1.0;
            if FEATHERING && turned && solid && all(pixel_of(out) < vec2f(1.0 / MIN_FEATHERED)) {
                out.tier_flags.z |= FEATHERED;
            }
            let box = coloured(out, extra.part);
            let at = select(box.xy, box.zw, ((vec2u(0x1au, 0x34u) >> vec2u(corner)) & vec2u(1)) != vec2u());
            position = origin + at.x * x_axis + at.y * y_axis;
        }
    }
    // An image that is not resident has no size, and nothing is drawn.
    position = select(position, vec2f(), placement.size == 0u);
    out.position = vec4f((position / target_size.xy * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0);
    return out;
}

// Four texels of one layer, weighted: left and right columns in `at.xz`, top and bottom rows in `at.yw`.
fn weighted(bank: texture_2d_array<f32>, layer: i32, at: vec4i, weights: vec4f) -> vec4f {
    let top = textureLoad(bank, at.xy, layer, 0) * weights.x + textureLoad(bank, at.zy, layer, 0) * weights.z;
    let bottom = textureLoad(bank, at.xw, layer, 0) * weights.x + textureLoad(bank, at.zw, layer, 0) * weights.z;
    return top * weights.y + bottom * weights.w;
}

// The colour at a point of the untrimmed tier, in texels.
fn tap(in: Fragment, point: vec2f) -> vec4f {
    let centred = select(point - 0.5, floor(point + NUDGE), (in.tier_flags.z & NEAREST) != 0u);
    let before = floor(centred);
    let past = centred - before;
    var wanted = before.xyxy + vec4f(0.0, 0.0, 1.0, 1.0);
    let repeats = (in.tier_flags.zz & REPEAT) != vec2u();
    if any(repeats) {
        let tier = vec2f(in.tier_flags.xy).xyxy;
        wanted = select(wanted, wanted - floor((wanted + 0.5) / tier) * tier, repeats.xyxy);
    }
    let at = min(max(vec4i(wanted), in.limits.xyxy), in.limits.zwzw);
    let stored = clamp(at, in.image.xyxy, in.image.zwzw);
    let weights = select(vec4f(), vec4f(1.0 - past, past), at == stored);
    return filtered(in.place.w, in.place.z, stored + in.place.xyxy, weights);
}

// How much shows of a texel at `uv`. An opaque edge fades over the pixel outside it, and not across
// it, so that neighbours still cover all between them. Any other stays hard, as an overlap would show.
fn feather(in: Fragment, uv: vec2f, alpha: f32) -> f32 {
    // The same small step on the target for all quads settles ties between neighbours.
    let nudged = uv + (in.to_uv.xy * 0.81 + in.to_uv.zw * 0.37) * NUDGE;
    let outside = saturate(max(-nudged, nudged - 1.0) / pixel_of(in));
    return select(f32(all(outside == vec2f())), (1.0 - outside.x) * (1.0 - outside.y), alpha > 0.999);
}

// The premultiplied colour of a fragment, before blending.
fn shade(in: Fragment) -> vec4f {
    let from_anchor = in.position.xy - in.anchor.xy;
    let uv = in.uv + in.anchor.zw + in.to_uv.xy * from_anchor.x + in.to_uv.zw * from_anchor.y;
    let tier = vec2f(in.tier_flags.xy);
    let across = (in.to_uv.xy + dpdx(in.uv)) * tier;
    let down = (in.to_uv.zw + dpdy(in.uv)) * tier;
    let here = vec4f(in.position.xy, uv);
    if any(here < vec4f(in.clip.xy, in.domain.xy)) || any(here >= vec4f(in.clip.zw, in.domain.zw)) {
        return vec4f();
    }
    // A mesh may reach past its picture, whose edge must not be drawn out into streaks.
    let is_mesh = (in.tier_flags.z & (TRIANGLES | REPEAT.x | REPEAT.y)) == TRIANGLES;
    if is_mesh && any((abs(uv - 0.5) - 0.5) * tier > vec2f(1.0)) {
        return vec4f();
    }

    let wanted = clamp(ceil(vec2f(length(across), length(down)) * 0.5 - 0.01), vec2f(1.0), vec2f(MAX_TAPS));
    let taps = select(wanted, vec2f(1.0), (in.tier_flags.z & NEAREST) != 0u);
    var texel = vec4f();
    for (var i = 0.5; i < taps.x * taps.y; i += 1.0) {
        let row = floor(i / taps.x);
        let step = vec2f(i - row * taps.x, row + 0.5) / taps - 0.5;
        texel += tap(in, uv * tier + across * step.x + down * step.y);
    }
    texel /= taps.x * taps.y;
    if FEATHERING && (in.tier_flags.z & FEATHERED) != 0u {
        texel *= feather(in, uv, texel.a);
    }
    if is_scribbled(in.tier_flags.z) {
        texel *= scribble_mask(in, uv);
    }

    var colour = texel.rgb * in.tint.rgb;
    if any(in.offset.rgb != vec3f()) {
        colour = clamp(colour + in.offset.rgb * texel.a, vec3f(), vec3f(texel.a));
    }
    return vec4f(colour, texel.a) * saturate(in.tint.a + in.offset.a);
}

// Premultiplied colour without alpha adds to what is there.
fn blended(in: Fragment, colour: vec4f) -> vec4f {
    return vec4f(colour.rgb, select(colour.a, 0.0, (in.tier_flags.z & ADD) != 0u));
}

@fragment
fn to_gamma_target(in: Fragment) -> @location(0) vec4f {
    return blended(in, shade(in));
}

// A premultiplied colour in linear light.
fn in_light(colour: vec4f) -> vec4f {
    let straight = saturate(colour.rgb / max(colour.a, 1e-6));
    let light = select(pow((straight + 0.055) / 1.055, vec3f(2.4)), straight / 12.92, straight <= vec3f(0.04045));
    return vec4f(light * colour.a, colour.a);
}

@fragment
fn to_srgb_target(in: Fragment) -> @location(0) vec4f {
    return blended(in, in_light(shade(in)));
}
