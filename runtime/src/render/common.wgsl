// What both shaders read, and how both end. `scene/list.rs` lays out the two tables.
//
// A fragment works out its place in the untrimmed sprite from its place in the frame, and takes all
// else from flat inputs. So nothing depends on the corners of its triangle or on where its texels lie,
// and trimming cannot change a bit.

// The tables are textures of 2 to this power rows to a line: WebGL2 has no storage buffers.
override LINE_SHIFT: u32;
// Whether there are any pages of compressed blocks.
override HAS_BLOCKS: bool;
// Whether the target holds linear light.
override IN_LIGHT: bool;
// Off where samples smooth the edges, and for blend modes in which an overlap would show.
override FEATHERING: bool;

@group(0) @binding(0) var items: texture_2d<u32>;
@group(0) @binding(1) var rows: texture_2d<u32>;
@group(0) @binding(2) var rgba_pages: texture_2d_array<f32>;
@group(0) @binding(3) var block_pages: texture_2d_array<f32>;
@group(0) @binding(4) var masks: texture_2d<f32>;
@group(0) @binding(5) var bilinear: sampler;

// The flags of an item.
const TRIANGLES = 1u << 31;
const EXTRA = 1u << 30;
const NEAREST = 1u << 29;
const ADD = 1u << 28;
const REPEAT = vec2u(1u << 27, 1u << 26);
const SCRIBBLED = 1u << 25;
const FRINGE = 1u << 24;
const ROW = FRINGE - 1u;

// The flags of a placement.
const IN_BLOCKS = 1u;
const WHITE = 2u;
const HALVED = vec2u(4u, 8u);
const UNPADDED = vec4u(16u, 32u, 64u, 128u);

const FAR = 1e9;
const EVERYWHERE = vec4f(-FAR, -FAR, FAR, FAR);
// The steepness of a hard edge: a power of two, so that the two sides of it round alike.
const HARD = 1073741824.0;
// More than rounding errors, so that they never decide a tie.
const NUDGE = 1.0 / 256.0;
// A place in the frame is rounded to so many steps in a pixel, which takes out the errors of interpolation.
const STEPS = 16.0;

struct Item { shape: vec4u, more: vec2u, tint: vec4f, word: u32 }

// Lengths are texels of the untrimmed sprite, at the size that shows.
struct Placement {
    // In fractions of the sprite: what this piece answers for.
    domain: vec4f,
    size: vec2f,
    window: vec4f,
    // A texel is at `texel * to_page.xy + to_page.zw` on its page.
    to_page: vec4f,
    page: u32,
    flags: u32,
}

fn cell_of(index: u32) -> vec2u {
    return vec2u(index & ((1u << LINE_SHIFT) - 1u), index >> LINE_SHIFT);
}

fn row(index: u32) -> vec4u {
    return textureLoad(rows, cell_of(index), 0);
}

fn numbers(index: u32) -> vec4f {
    return bitcast<vec4f>(row(index));
}

fn halves(word: u32) -> vec2f {
    return vec2f(vec2u(word & 0xffffu, word >> 16));
}

fn signed_halves(word: u32) -> vec2f {
    return vec2f(vec2i(bitcast<i32>(word << 16), bitcast<i32>(word)) >> vec2u(16));
}

fn item_of(vertex: u32) -> Item {
    let first = vertex / 6u * 2u;
    let tail = textureLoad(items, cell_of(first + 1u), 0);
    let tint = vec4f((vec4u(tail.z) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu)) / 255.0;
    return Item(textureLoad(items, cell_of(first), 0), tail.xy, tint, tail.w);
}

// Whether one of a quad's six vertices is on its right, and at its bottom.
fn is_far(vertex: u32) -> vec2<bool> {
    return ((vec2u(0x1au, 0x34u) >> vec2u(vertex % 6u)) & vec2u(1)) != vec2u();
}

fn placement_in(index: u32) -> Placement {
    let texels = row(index + 1u);
    let page = row(index + 2u);
    let start = signed_halves(texels.z);
    let scale = 1.0 / max(halves(page.z), vec2f(1.0));
    return Placement(
        numbers(index), bitcast<vec2f>(texels.xy), vec4f(start, start + halves(texels.w)),
        vec4f(scale, (halves(page.x) - start) * scale), page.y, page.w,
    );
}

// The part of the page that may be sampled: between the middles of the outermost `texels` that it has.
fn limits_of(placement: Placement, texels: vec4f) -> vec4f {
    let inward = vec4f(0.5, 0.5, -0.5, -0.5);
    let window = placement.window + inward;
    return min(max(texels + inward, window.xyxy), window.zwzw) * placement.to_page.xyxy + placement.to_page.zwzw;
}

// An image that is not resident has no window, and nothing is drawn.
fn position_of(point: vec2f, placement: Placement) -> vec4f {
    let shown = select(vec2f(), point, placement.window.x < placement.window.z);
    return vec4f((shown / numbers(0u).xy * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0);
}

fn sampled(at: vec2f, page: u32, flags: u32) -> vec4f {
    if HAS_BLOCKS && (flags & IN_BLOCKS) != 0u {
        return textureSampleLevel(block_pages, bilinear, at, page, 0.0);
    }
    return textureSampleLevel(rgba_pages, bilinear, at, page, 0.0);
}

// How much shows of a fragment that is so far `beyond` each of four edges, in widths of their softness. An
// opaque edge fades outside itself, and not across it, so that neighbours still cover all between them.
// Any other stays hard, as an overlap would show.
fn coverage(beyond: vec4f, alpha: f32) -> f32 {
    let most = max(max(beyond.x, beyond.y), max(beyond.z, beyond.w));
    return select(select(0.0, max(1.0 - most, 0.0), FEATHERING && alpha > 0.999), 1.0, most <= 0.0);
}

fn is_within(point: vec2f, box: vec4f) -> bool {
    return all(point >= box.xy) && all(point < box.zw);
}

// What is blended, from a premultiplied colour. With `covers` at 0 it adds to what is there.
fn finished(colour: vec4f, covers: f32) -> vec4f {
    var rgb = colour.rgb;
    if IN_LIGHT {
        let straight = saturate(rgb / max(colour.a, 1e-6));
        rgb = select(pow((straight + 0.055) / 1.055, vec3f(2.4)), straight / 12.92, straight <= vec3f(0.04045)) * colour.a;
    }
    return vec4f(rgb, colour.a * covers);
}
