// Quads and triangles. Follows `common.wgsl` and `scribble.wgsl`.

// In pixels: a sprite that is thinner would visibly swell by a feathered edge.
const MIN_FEATHERED = 6.0;
const UNIT = vec4f(0.0, 0.0, 1.0, 1.0);

// WebGL2 allows 15 of these.
struct Fragment {
    @builtin(position) position: vec4f,
    // The place in the frame, in `STEPS`; and the opacity there.
    @location(0) at: vec3f,
    // The place in the sprite is `start.xy + steps.xy * at.x + steps.zw * at.y`. Times `start.zw` it counts
    // the steps in which the sprite is sampled, and `to_page` takes those to the page.
    @location(1) @interpolate(flat, either) steps: vec4f,
    @location(2) @interpolate(flat, either) start: vec4f,
    @location(3) @interpolate(flat, either) to_page: vec4f,
    @location(4) @interpolate(flat, either) limits: vec4f,
    // A fragment is `place * steepness + edges` beyond each side.
    @location(5) @interpolate(flat, either) edges: vec4f,
    @location(6) @interpolate(flat, either) steepness: vec4f,
    @location(7) @interpolate(flat, either) clip: vec4f,
    // For the sum of two samples.
    @location(8) @interpolate(flat, either) tint: vec3f,
    // The colour offset; whether it covers what is under it.
    @location(9) @interpolate(flat, either) offset: vec4f,
    // The bits of the way from the texel to each of two samples; the page; all flags.
    @location(10) @interpolate(flat, either) sampling: vec4u,
    // Those of `Scribble`.
    @location(11) @interpolate(flat, either) cell_steps: vec4f,
    @location(12) @interpolate(flat, either) cell_start: vec4f,
    @location(13) @interpolate(flat, either) timing: vec4u,
    @location(14) @interpolate(flat, either) sheets: vec4u,
}

// The part of a quad's unit square that can show anything, which is what trimming saves. `rim` is the
// sprite with its feathering, and `margin` half a pixel, both in fractions of the sprite.
fn coloured(placement: Placement, part: vec4f, rim: vec4f, margin: vec2f) -> vec4f {
    let outward = vec4f(-1.0, -1.0, 1.0, 1.0);
    let unpadded = select(vec4f(), outward, (vec4u(placement.flags) & UNPADDED) != vec4u());
    let window = (placement.window + unpadded) / placement.size.xyxy;
    // The sprite's outermost texels go on into its feathering.
    let open = select(window, EVERYWHERE, (window - UNIT) * outward > vec4f(-1e-6));
    let reach = vec4f(max(open.xy, placement.domain.xy), min(open.zw, placement.domain.zw)) + margin.xyxy * outward;
    let box = clamp(reach, rim.xyxy, rim.zwzw);
    if any(box.xy >= box.zw) {
        return vec4f();
    }
    // A hard edge keeps its whole length, so that it is rasterised as it is without trimming.
    let hard = (box.xy == rim.xy) | (box.zw == rim.zw);
    let whole = all(abs(placement.domain) >= vec4f(FAR));
    let shown = select(box, rim, hard.yxyx & vec4(whole));
    // Exact at the part's own corners, where the next slice meets it.
    return select((shown - part.xyxy) / (part.zw - part.xy).xyxy, UNIT, shown == part);
}

// The texels that `part` of a sprite may be sampled from. Halved ones that straddle its sides may not.
fn texels_of(placement: Placement, part: vec4f) -> vec4f {
    let exact = part * placement.size.xyxy;
    let halved = (vec2u(placement.flags) & HALVED) != vec2u();
    let low = select(floor(exact.xy + NUDGE), ceil(exact.xy - NUDGE), halved);
    let high = select(ceil(exact.zw - NUDGE), floor(exact.zw + NUDGE), halved & (part.zw < vec2f(1.0)));
    return vec4f(low, max(high, low + 1.0));
}

@vertex
fn sprite_vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let item = item_of(index);
    let corner = index % 6u;
    var number = item.word & ROW;
    var effect = vec4u();
    if is_scribbled(item.word) {
        effect = row(number);
        number = effect.x;
    }
    var part = UNIT;
    var clip = EVERYWHERE;
    var offset = vec4f();
    if (item.word & EXTRA) != 0u {
        let last = row(number + 2u);
        part = numbers(number);
        clip = numbers(number + 1u);
        offset = vec4f(signed_halves(last.x), signed_halves(last.y)) / 255.0;
        number = last.z;
    }
    let placement = placement_in(number);
    let size = placement.size;

    // Two sides of the shape and the corner that they share: in the frame, and in the sprite.
    var across = vec4f(bitcast<vec2f>(item.shape.xy), part.z - part.x, 0.0);
    var down = vec4f(bitcast<vec2f>(item.shape.zw), 0.0, part.w - part.y);
    var origin = vec4f(bitcast<vec2f>(item.more), part.xy);
    var point = vec2f();
    let is_triangle = (item.word & TRIANGLES) != 0u;
    if is_triangle {
        let corners = select(item.shape.xyz, vec3u(item.shape.w, item.more), corner >= 3u);
        let second = numbers(corners.y);
        let third = numbers(corners.z);
        origin = numbers(corners.x);
        across = second - origin;
        down = third - origin;
        point = select(select(origin.xy, second.xy, corner % 3u == 1u), third.xy, corner % 3u == 2u);
    }
    let area = across.x * down.y - across.y * down.x;
    let inverse = select(0.0, 1.0 / area, abs(area) > 1e-12);
    // Fractions of the sprite for a pixel to the right, and for a pixel down.
    let to_uv = vec4f(across.zw * down.y - down.zw * across.y, down.zw * across.x - across.zw * down.x) * inverse;
    let pixel = vec2f(length(to_uv.xz), length(to_uv.yw));

    let opacity = saturate(item.tint.a + offset.a);
    let nearest = (item.word & NEAREST) != 0u;
    let repeats = (vec2u(item.word) & REPEAT) != vec2u();
    let lean = abs(vec4f(across.xy, down.xy));
    let turned = min(lean.y + lean.z, lean.x + lean.w) > 0.05;
    let solid = (item.word & (TRIANGLES | NEAREST | ADD)) == 0u && opacity >= 1.0;
    // Only the sprite's own edges are feathered, and not the cuts between its slices.
    let feathered = vec4(FEATHERING && turned && solid && all(pixel < vec2f(1.0 / MIN_FEATHERED))) & (part == UNIT);
    let outward = vec4f(-1.0, -1.0, 1.0, 1.0);
    if !is_triangle {
        let rim = part + select(vec4f(), pixel.xyxy * outward, feathered);
        let box = coloured(placement, part, rim, 0.6 * (abs(to_uv.xy) + abs(to_uv.zw)));
        let at = select(box.xy, box.zw, is_far(index));
        point = origin.xy + at.x * across.xy + at.y * down.xy;
    }

    var out: Fragment;
    let fringe = (item.word & FRINGE) != 0u;
    let shown = inverse != 0.0 && (FEATHERING || !fringe);
    out.position = position_of(select(vec2f(), point, shown), placement);
    out.at = vec3f(point * STEPS, select(opacity, 0.0, fringe && ((0x34u >> corner) & 1u) != 0u));
    out.steps = to_uv / STEPS;
    // Hardware weighs texels in 256ths. On one of those steps, it does the same wherever they lie.
    let fineness = select(256.0, 1.0, nearest);
    let start = origin.zw - to_uv.xy * origin.x - to_uv.zw * origin.y;
    let rounding = select(0.5, NUDGE, nearest) / (size * fineness);
    out.start = vec4f(start + rounding, size * fineness);
    out.to_page = vec4f(placement.to_page.xy / fineness, placement.to_page.zw + placement.to_page.xy * select(0.0, 0.5, nearest));
    out.limits = limits_of(placement, select(texels_of(placement, part), EVERYWHERE, repeats.xyxy));

    // A mesh may reach past its picture, whose edge must not be drawn out into streaks.
    let joined = abs(placement.domain) < vec4f(FAR);
    let own = select(select(EVERYWHERE, UNIT + outward / size.xyxy, is_triangle && !any(repeats)), UNIT, feathered);
    // The same small step in the frame for all quads settles ties between neighbours.
    let nudge = (to_uv.xy * 0.81 + to_uv.zw * 0.37) * NUDGE;
    out.steepness = select(vec4f(HARD), 1.0 / pixel.xyxy, feathered & !joined) * outward;
    out.edges = ((nudge - rounding).xyxy - select(own, placement.domain, joined)) * out.steepness;
    out.clip = clip * STEPS;
    // White has no texels, so its colour is all offset.
    let white = (placement.flags & WHITE) != 0u;
    out.tint = select(item.tint.rgb * 0.5, vec3f(), white);
    out.offset = vec4f(offset.rgb + select(vec3f(), item.tint.rgb, white), f32((item.word & ADD) == 0u));

    // A patch is up to twice as fine as the frame. One sample would then pass over thin lines, so two
    // stand apart, by more the finer it is.
    let spread = select(round(clamp((pixel * size - 1.0) * 0.5, vec2f(), vec2f(0.5)) * 256.0) / 256.0, vec2f(), nearest);
    out.sampling = vec4u(bitcast<vec2u>(spread * placement.to_page.xy), placement.page, placement.flags | (item.word & ~ROW));
    if is_scribbled(item.word) {
        let scribble = scribble_of(effect, numbers((item.word & ROW) + 1u).xy, to_uv, start);
        out.cell_steps = scribble.steps;
        out.cell_start = scribble.start;
        out.timing = scribble.timing;
        out.sheets = scribble.sheets;
    }
    return out;
}

// The colour at a point of the page.
fn tap(in: Fragment, point: vec2f) -> vec4f {
    let flags = in.sampling.w;
    let colour = sampled(clamp(point, in.limits.xy, in.limits.zw), in.sampling.z, flags);
    if !HAS_BLOCKS {
        return colour;
    }
    // Blocks have no clear texel beyond a side that was trimmed, so that is faded as if they had.
    let texel = in.to_page.xy * select(256.0, 1.0, (flags & NEAREST) != 0u);
    let beyond = vec4f(in.limits.xy - point, point - in.limits.zw) / texel.xyxy;
    let left = select(vec4f(1.0), saturate(1.0 - beyond), (vec4u(flags) & UNPADDED) != vec4u());
    return colour * (left.x * left.y * left.z * left.w);
}

@fragment
fn sprite_fragment(in: Fragment) -> @location(0) vec4f {
    let at = round(in.at.xy);
    let flags = in.sampling.w;
    let place = in.start.xy + in.steps.xy * at.x + in.steps.zw * at.y;
    let wrapped = select(place, place - floor(place), (vec2u(flags) & REPEAT) != vec2u());
    let middle = floor(wrapped * in.start.zw) * in.to_page.xy + in.to_page.zw;
    let spread = bitcast<vec2f>(in.sampling.xy);
    // Two samples that would coincide are one. A software adapter saves by a loop, and not by a branch.
    var sum = vec4f();
    var way = -spread;
    loop {
        sum += tap(in, middle + way);
        if way.x + way.y >= 0.0 { break; }
        way = spread;
    }
    sum *= select(1.0, 2.0, spread.x + spread.y == 0.0);
    let alpha = select(sum.a * 0.5, 1.0, (flags & WHITE) != 0u);

    var shown = select(0.0, coverage(place.xyxy * in.steepness + in.edges, alpha) * in.at.z, is_within(at, in.clip));
    if is_scribbled(flags) {
        shown *= scribble_mask(Scribble(in.cell_steps, in.cell_start, in.timing, in.sheets), at);
    }
    let tinted = sum.rgb * in.tint;
    let rgb = min(tinted + in.offset.rgb * alpha, max(tinted, vec3f(alpha)));
    return finished(vec4f(rgb, alpha) * shown, in.offset.w);
}
