// The layers and the mist of a map. Follows `common.wgsl`.
//
// An item is a trapezoid round one tile. Its row names the rows of its plane and of its placement, and
// says which copy of the picture it is in. `TRIANGLES` marks a tile that repeats by itself.

override CLASSIC: bool;

struct Tile {
    @builtin(position) position: vec4f,
    // The place in the frame, in `STEPS`.
    @location(0) at: vec2f,
    // Smooth: a point of the frame; the texel's x there; texels for each column of the map.
    // Classic: the view's corner; what takes the camera's column, and the map's rows, to the layer's.
    @location(1) @interpolate(flat, either) across: vec4f,
    // Smooth: the texel's y, as a polynomial in the pixels below that point.
    // Classic: the zoom; the view's columns; the row of its scanlines; how many there are.
    @location(2) @interpolate(flat, either) down: vec4f,
    // Smooth: pixels for each column of the map, likewise. Classic: texels for each pixel of the map.
    // Then the row where it starts to fade, and how much it fades in a row.
    @location(3) @interpolate(flat, either) scale_fade: vec4f,
    @location(4) @interpolate(flat, either) clip: vec4f,
    // In texels of the tier that is drawn.
    @location(5) @interpolate(flat, either) edges: vec4f,
    @location(6) @interpolate(flat, either) steepness: vec4f,
    // What takes those texels to the ones that show: a factor, and a term.
    @location(7) @interpolate(flat, either) to_shown: vec4f,
    // After how many of them it repeats, and the inverse of that.
    @location(8) @interpolate(flat, either) period: vec4f,
    @location(9) @interpolate(flat, either) to_page: vec4f,
    @location(10) @interpolate(flat, either) limits: vec4f,
    @location(11) @interpolate(flat, either) tint: vec4f,
    @location(12) @interpolate(flat, either) page_flags: vec2u,
}

@vertex
fn map_vertex(@builtin(vertex_index) index: u32) -> Tile {
    let item = item_of(index);
    let tile = row(item.word & ROW);
    let placement = placement_in(tile.y);
    let tier = numbers(tile.x + 4u);
    let copy = bitcast<vec2f>(tile.zw);
    let far = is_far(index);
    let shape = bitcast<vec4f>(item.shape);
    let ends = select(shape.zw, bitcast<vec2f>(item.more), far.y);
    let point = vec2f(select(ends.x, ends.y, far.x), select(shape.x, shape.y, far.y));

    let repeats = (vec2u(item.word) & REPEAT) != vec2u();
    let wraps = repeats & vec2((item.word & TRIANGLES) != 0u);
    let endless = wraps | vec2((placement.flags & WHITE) != 0u);
    let edges = select((saturate(placement.domain) + copy.xyxy) * tier.xyxy, EVERYWHERE, endless.xyxy);
    let soft = (abs(placement.domain) >= vec4f(FAR)) & !repeats.xyxy & (tier.zwzw > vec4f());
    return Tile(
        position_of(point, placement), point * STEPS,
        numbers(tile.x), numbers(tile.x + 1u), numbers(tile.x + 2u), numbers(tile.x + 3u),
        edges - NUDGE / 4.0, select(vec4f(HARD), tier.zwzw, soft),
        vec4f(placement.size / tier.xy, -copy * placement.size), select(vec4f(), vec4f(placement.size, 1.0 / placement.size), wraps.xyxy),
        placement.to_page, limits_of(placement, EVERYWHERE), item.tint,
        vec2u(placement.page, placement.flags | (item.word & ~ROW)),
    );
}

// The texel under a pixel, and the width and height of that pixel in texels.
fn smooth_footprint(in: Tile, at: vec2f) -> vec4f {
    let offset = at - in.across.xy;
    let across = in.across.w / max(in.scale_fade.x + in.scale_fade.y * offset.y, 1e-4);
    let middle = vec2f(in.across.z + offset.x * across, in.down.x + offset.y * (in.down.y + offset.y * in.down.z));
    return vec4f(middle, across, in.down.y + 2.0 * offset.y * in.down.z);
}

// The same in whole numbers, which are the same on every adapter.
fn classic_footprint(in: Tile, at: vec2f) -> vec4f {
    let pixel = floor((at - in.across.xy) / in.down.x);
    let line = numbers(u32(in.down.z + clamp(pixel.y, 0.0, in.down.w - 1.0)));
    let reach = i32(2.0 * pixel.x + 1.0 - in.down.y);
    let column = (reach * i32(line.y) + ((reach * i32(line.z)) >> 16)) >> 1;
    return vec4f(floor((vec2f(f32(column), line.x) + in.across.zw + 0.5) * in.scale_fade.xy) + 0.5, 0.25, 0.25);
}

// The mean of the texels under a pixel of `size`. Four samples stand like rooks, one in each column and
// row, and so far apart that a small shape keeps its weight wherever it lies. Those that would coincide are one.
fn mean_under(in: Tile, texel: vec2f, size: vec2f) -> vec4f {
    let middle = (texel - in.period.xy * floor(texel * in.period.zw)) * in.to_page.xy + in.to_page.zw;
    let apart = sqrt(max(size * size - 1.0, vec2f()) * (1.0 / 15.0)) * in.to_page.xy;
    let is_one = CLASSIC || apart.x + apart.y == 0.0 || (in.page_flags.y & WHITE) != 0u;
    let count = select(4.0, 1.0, is_one);
    var way = select(vec2f(0.5, 1.5), vec2f(), CLASSIC);
    var sum = vec4f();
    var taken = 0.0;
    loop {
        sum += sampled(clamp(middle + apart * way, in.limits.xy, in.limits.zw), in.page_flags.x, in.page_flags.y);
        taken += 1.0;
        if taken >= count { break; }
        way = vec2f(way.y, -way.x);
    }
    return sum / count;
}

@fragment
fn map_fragment(in: Tile) -> @location(0) vec4f {
    let at = round(in.at) / STEPS;
    let flags = in.page_flags.y;
    var under = smooth_footprint(in, at);
    if CLASSIC {
        under = classic_footprint(in, at);
    }
    let middle = under.xy * in.to_shown.xy + in.to_shown.zw;
    let size = under.zw * in.to_shown.xy;
    // Pixel art blends over one pixel of the frame, and not over one of its own.
    let seam = round(middle);
    let blending = select(vec2f(1.0), clamp(size, vec2f(1.0 / 32.0), vec2f(1.0)), (flags & NEAREST) != 0u);
    let crisp = seam + clamp((middle - seam) / blending, vec2f(-0.5), vec2f(0.5));
    let colour = select(mean_under(in, crisp, size), vec4f(1.0), (flags & WHITE) != 0u);

    let outside = vec4f(in.edges.xy - under.xy, under.xy - in.edges.zw);
    let covered = select(0.0, coverage(outside * in.steepness * (1.0 / under.zw).xyxy, colour.a), is_within(at, in.clip));
    let left = saturate(1.0 - (at.y - in.scale_fade.z) * in.scale_fade.w);
    return finished(colour * vec4f(in.tint.rgb, 1.0) * (in.tint.a * left * left * covered), f32((flags & ADD) == 0u));
}
