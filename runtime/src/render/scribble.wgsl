// The scribble effect's mask. `scribble.rs` lays out the records and the table.

struct Scribbled { number: u32, schedule: u32, clock: u32, area: u32, grid: vec2u }

// Off in the pipelines for frames without a scribble, which then have none of this code.
override SCRIBBLING: bool;

const SCRIBBLED = 1u << 25;
const OWN_AREA = 0xffffffffu;

@group(0) @binding(5) var<storage> scribbled: array<Scribbled>;
// A schedule is its columns and rows, its step, where its two sheets start, and then the delays.
// A sheet is its side, its frames, and then bytes: all frames, all at half the size, and so on.
@group(0) @binding(6) var<storage> scribble_table: array<u32>;

fn is_scribbled(word: u32) -> bool {
    return SCRIBBLING && (word & SCRIBBLED) != 0u;
}

// The number of an item's use, or of its extra.
fn number_in(word: u32) -> u32 {
    let number = word & (POSED - 1u);
    if is_scribbled(word) {
        return scribbled[number].number;
    }
    return number;
}

fn sheet_byte(at: u32) -> f32 {
    return f32((scribble_table[at / 4u] >> (at % 4u * 8u)) & 0xffu);
}

// The coverage at a `point` of the unit square after so many of a sheet's frames: none after 0, and
// all after more than it has. `pixel` is the size of a pixel of the target in that square.
fn covered(sheet: u32, shown: u32, point: vec2f, pixel: f32) -> f32 {
    let frames = scribble_table[sheet + 1u];
    if shown == 0u || shown > frames {
        return f32(shown != 0u);
    }
    var side = scribble_table[sheet];
    var start = (sheet + 2u) * 4u;
    while side > 1u && f32(side) * pixel > 1.99 {
        start += side * side * frames;
        side = (side + 1u) / 2u;
    }
    start += side * side * (shown - 1u);
    let centred = clamp(point * f32(side) - 0.5, vec2f(), vec2f(f32(side - 1u)));
    let low = vec2u(centred);
    let high = min(low + 1u, vec2u(side - 1u));
    let past = centred - vec2f(low);
    let rows = start + vec2u(low.y, high.y) * side;
    let left = vec2f(sheet_byte(rows.x + low.x), sheet_byte(rows.y + low.x));
    let right = vec2f(sheet_byte(rows.x + high.x), sheet_byte(rows.y + high.x));
    let column = mix(left, right, past.x);
    return mix(column.x, column.y, past.y) / 255.0;
}

// How much of a scribbled fragment shows. `uv` is its place in the untrimmed sprite.
fn scribble_mask(in: Fragment, uv: vec2f) -> f32 {
    let effect = scribbled[in.tier_flags.z & (POSED - 1u)];
    var point = uv;
    var steps = in.to_uv;
    if effect.area != OWN_AREA {
        let area = scribbled[effect.area];
        steps = bitcast<vec4f>(vec4u(area.number, area.schedule, area.clock, area.area));
        point = bitcast<vec2f>(area.grid) + steps.xy * in.position.x + steps.zw * in.position.y;
    }
    let pixel = vec2f(length(steps.xz), length(steps.yw));
    let grid = bitcast<vec2f>(effect.grid);
    let cell = floor(point * grid + NUDGE * pixel * grid);

    // The schedule is stretched over the grid, first cell to first and last to last.
    let cells = vec2f(halves(scribble_table[effect.schedule]));
    let last = max(ceil(grid - NUDGE) - 1.0, vec2f(1.0));
    let timed = vec2u(floor(saturate(cell / last) * (cells - 1.0) + 0.5 + NUDGE));
    let delay = scribble_table[effect.schedule + 4u + timed.y * u32(cells.x) + timed.x];
    let time = effect.clock & 0xffffffu;
    let strokes = select((time - delay) / scribble_table[effect.schedule + 1u] + 1u, 0u, time < delay);

    let inside = point * grid - cell;
    let upright = (i32(cell.x + cell.y) & 1) != 0;
    let in_cells = pixel * grid;
    let stroke_sheet = scribble_table[effect.schedule + 2u];
    let drawn = covered(stroke_sheet, strokes, select(inside, inside.yx, upright), max(in_cells.x, in_cells.y));
    let erased = covered(scribble_table[effect.schedule + 3u], effect.clock >> 24, point, max(pixel.x, pixel.y));
    return drawn * (1.0 - erased);
}
