// The layers and the mist of a map. Follows `sprite.wgsl`, whose buffers and banks it reads.
//
// An item is a rectangle of the target, the place of its numbers among the vertices, and flags.

// The flags of `plane.rs`.
const PLANE_TILED = 1u;
const PLANE_CLASSIC = 2u;
const PLANE_HARD = 4u;
const PLANE_ADD = 8u;
const PLANE_REPEAT = vec2u(16u, 32u);
// Pairs of texels along each axis of a pixel. A wider pixel spreads them out.
const PLANE_PAIRS = 6;

struct Plane {
    @builtin(position) position: vec4f,
    // Smooth: a point of the target; the texel's x there; texels for each column of the map.
    // Classic: the view's corner; what takes the camera's column, and the map's rows, to the layer's.
    @location(0) @interpolate(flat) across: vec4f,
    // Smooth: the texel's y, as a polynomial in the pixels below that point.
    // Classic: the zoom; the view's columns; the place of its scanlines among the vertices.
    @location(1) @interpolate(flat) down: vec4f,
    // Smooth: pixels for each column of the map, likewise. Classic: texels for each pixel of the map.
    // Then the row where it starts to fade, and how much it fades in a row.
    @location(2) @interpolate(flat) scale_fade: vec4f,
    // The first column and row of the table of tiles, and how many it has of each.
    @location(3) @interpolate(flat) cells: vec4f,
    // The tier's size; a tile's side; the place of the table among the vertices.
    @location(4) @interpolate(flat) tier: vec4f,
    @location(5) @interpolate(flat) tint: vec4f,
    @location(6) @interpolate(flat) flags: u32,
}

@vertex
fn plane_vertex(@builtin(vertex_index) index: u32) -> Plane {
    let item = items[index / 6u];
    let far_side = ((vec2u(0x1au, 0x34u) >> vec2u(index % 6u)) & vec2u(1)) != vec2u();
    let corner = select(bitcast<vec2f>(item.a), bitcast<vec2f>(item.b), far_side);
    let at = item.c.x;
    return Plane(
        vec4f((corner / target_size.xy * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0),
        vertices[at], vertices[at + 1], vertices[at + 2], vertices[at + 3], vertices[at + 4],
        unpack4x8unorm(item.tint), item.word,
    );
}

fn wrapped(texel: vec2f, size: vec2f) -> vec2f {
    return texel - size * floor((texel + 0.5) / size);
}

// The texel `first`, mixed with a `share` of the next along each axis. A tile repeats the first
// texels of its neighbours, so it holds all four.
fn tile_tap(in: Plane, first: vec2f, share: vec2f) -> vec4f {
    let cell = floor((first + 0.5) / in.tier.z) - in.cells.xy;
    if any(cell < vec2f()) || any(cell >= in.cells.zw) {
        return vec4f();
    }
    let use_number = vertices[u32(in.tier.w + cell.y * in.cells.z + cell.x)].x;
    if use_number < 0.0 {
        return vec4f();
    }
    let placement = &placements[u32(use_number)];
    let size = halves((*placement).size);
    // A coarser tier may be standing in.
    let shown = vec2f(halves((*placement).tier_size));
    let point = select((first + share + 0.5) * shown / in.tier.xy - 0.5, first + share, shown == in.tier.xy);
    let before = floor(point);
    let past = point - before;
    let inside = (vec2i(before) - halves((*placement).offset)).xyxy + vec4i(0, 0, 1, 1);
    let at = max(min(inside, size.xyxy - 1), vec4i()) + halves((*placement).origin).xyxy;
    let place = halves((*placement).layer_bank);
    return filtered(place.y, place.x, at, vec4f(1.0 - past, past)) * f32(size.x != 0);
}

// The mean of the texels between two corners, each weighted by the area that it has there. The areas
// of all pixels add up to the whole, so a small shape keeps its weight wherever it lies.
fn tile_mean(in: Plane, low: vec2f, high: vec2f) -> vec4f {
    let skip = floor((high - low) / f32(PLANE_PAIRS * 2 - 2));
    var sum = vec4f();
    var area = 0.0;
    var texel = floor(low);
    var left = PLANE_PAIRS * PLANE_PAIRS;
    loop {
        let first = wrapped(texel, in.tier.xy);
        // The last texel has no next in its tile.
        let paired = first + 1.5 < in.tier.xy;
        let second = select(vec2f(), saturate(high - texel - 1.0), paired);
        let both = max(min(texel + 1.0, high) - max(texel, low) + second, vec2f(1e-6));
        sum += tile_tap(in, first, second / both) * both.x * both.y;
        area += both.x * both.y;
        let next = texel + select(vec2f(1.0), vec2f(2.0), paired) + skip * 2.0;
        texel = select(vec2f(floor(low.x), next.y), vec2f(next.x, texel.y), next.x < high.x);
        left--;
        // At the end, since a software adapter runs the body once more after a test at the start.
        continuing { break if left == 0 || texel.y >= high.y; }
    }
    return sum / max(area, 1e-12);
}

// The texels under a pixel, and how much of the pixel the layer covers.
struct Footprint { low: vec2f, high: vec2f, covered: f32 }

fn smooth_footprint(in: Plane) -> Footprint {
    let offset = in.position.xy - in.across.xy;
    let across = in.across.w / max(in.scale_fade.x + in.scale_fade.y * offset.y, 1e-4);
    let middle = vec2f(in.across.z + offset.x * across, in.down.x + offset.y * (in.down.y + offset.y * in.down.z));
    let pixel = vec2f(across, in.down.y + 2.0 * offset.y * in.down.z);
    // A box one texel wide is linear filtering; a narrower one keeps the edges of pixel art.
    let half = max(pixel, vec2f(select(1.0, 1.0 / 32.0, (in.flags & PLANE_HARD) != 0u))) / 2.0;
    let repeats = (vec2u(in.flags) & PLANE_REPEAT) != vec2u();
    let low = select(max(middle - half, vec2f()), middle - half, repeats);
    let high = select(min(middle + half, in.tier.xy), middle + half, repeats);
    let covered = select(saturate(min(middle, in.tier.xy - middle) / pixel + 0.5), vec2f(1.0), repeats);
    return Footprint(low, high, select(0.0, covered.x * covered.y, all(low < high)));
}

// In whole numbers, which are the same on every adapter.
fn classic_footprint(in: Plane) -> Footprint {
    let pixel = floor((in.position.xy - in.across.xy) / in.down.x);
    let line = vertices[u32(in.down.z + pixel.y)];
    let reach = i32(2.0 * pixel.x + 1.0 - in.down.y);
    let column = (reach * i32(line.y) + ((reach * i32(line.z)) >> 16)) >> 1;
    let texel = floor((vec2f(f32(column), line.x) + in.across.zw + 0.5) * in.scale_fade.xy);
    let repeats = (vec2u(in.flags) & PLANE_REPEAT) != vec2u();
    return Footprint(texel, texel + 1.0, f32(all(repeats | ((texel >= vec2f()) & (texel < in.tier.xy)))));
}

fn plane_shade(in: Plane) -> vec4f {
    var texel = vec4f(1.0);
    if (in.flags & PLANE_TILED) != 0u {
        var under = smooth_footprint(in);
        if (in.flags & PLANE_CLASSIC) != 0u {
            under = classic_footprint(in);
        }
        texel = vec4f();
        if under.covered > 0.0 {
            texel = tile_mean(in, under.low, under.high) * under.covered;
        }
    }
    let left = saturate(1.0 - (in.position.y - in.scale_fade.z) * in.scale_fade.w);
    return texel * vec4f(in.tint.rgb, 1.0) * in.tint.a * left * left;
}

fn plane_blended(in: Plane, colour: vec4f) -> vec4f {
    return vec4f(colour.rgb, select(colour.a, 0.0, (in.flags & PLANE_ADD) != 0u));
}

@fragment
fn plane_to_gamma_target(in: Plane) -> @location(0) vec4f {
    return plane_blended(in, plane_shade(in));
}

@fragment
fn plane_to_srgb_target(in: Plane) -> @location(0) vec4f {
    return plane_blended(in, in_light(plane_shade(in)));
}
