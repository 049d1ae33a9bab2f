// The scribble effect's mask. Follows `common.wgsl`; `scene/scribble` lays out its rows and its masks.

// Off in the pipelines for frames without a scribble, which then have none of this code.
override SCRIBBLING: bool;

// The sizes of a sheet that a schedule lists.
const SIZES = 9u;

struct Scribble {
    // The place on the grid is `start.xy + steps.xy * at.x + steps.zw * at.y`; `start.zw` is the grid's size.
    steps: vec4f,
    start: vec4f,
    // The row of the delays; their columns and rows; the time; the time between two strokes.
    timing: vec4u,
    // The strokes: their corner; side, and how many in a row; how many. Then the eraser's frame: corner; side, or 0.
    sheets: vec4u,
}

fn is_scribbled(word: u32) -> bool {
    return SCRIBBLING && (word & SCRIBBLED) != 0u;
}

// The row, of those from `first`, for a sheet of `side` where a pixel is that part of a frame.
fn sheet_for(first: u32, side: u32, pixel: vec2f) -> vec4u {
    let halvings = log2(max(f32(side) * max(pixel.x, pixel.y) * 1.005, 1.0));
    return row(first + min(u32(halvings), SIZES - 1u));
}

// `to_uv` and `uv` take the frame to the untrimmed sprite, over which the grid lies unless it has an area.
fn scribble_of(effect: vec4u, grid: vec2f, to_uv: vec4f, uv: vec2f) -> Scribble {
    let has_area = effect.w != 0u;
    let steps = select(to_uv, numbers(effect.w), has_area);
    let pixel = vec2f(length(steps.xz), length(steps.yw));
    let start = select(uv, numbers(effect.w + 1u).xy, has_area) + pixel * (NUDGE / 4.0);

    let heading = row(effect.y);
    let strokes = sheet_for(effect.y + 1u, heading.z, pixel * grid);
    let eraser = sheet_for(effect.y + 1u + SIZES, heading.w, pixel);
    let rubs = effect.z >> 24;
    let rubbed = eraser.x + ((rubs % eraser.z) | ((rubs / eraser.z) << 16)) * eraser.y;
    return Scribble(
        steps * grid.xyxy / STEPS, vec4f(start * grid, grid),
        vec4u(effect.y + 1u + 2u * SIZES, heading.x, effect.z & 0xffffffu, heading.y),
        vec4u(strokes.x, strokes.y | (strokes.z << 16), strokes.w | ((eraser.y * min(rubs, 1u)) << 16), rubbed),
    );
}

// The coverage at a `point` of the unit square, in the frame of `side` at `corner`.
fn masked(corner: vec2f, side: f32, point: vec2f) -> f32 {
    let at = corner + clamp(point * side, vec2f(0.5), vec2f(side - 0.5));
    return textureSampleLevel(masks, bilinear, at / vec2f(textureDimensions(masks)), 0.0).r;
}

// How much of a scribbled fragment shows.
fn scribble_mask(in: Scribble, at: vec2f) -> f32 {
    let point = in.start.xy + in.steps.xy * at.x + in.steps.zw * at.y;
    let cell = floor(point);
    let grid = in.start.zw;

    // The schedule is stretched over the grid, first cell to first and last to last.
    let cells = halves(in.timing.y);
    let timed = floor(saturate(cell / max(ceil(grid - NUDGE) - 1.0, vec2f(1.0))) * (cells - 1.0) + (0.5 + NUDGE));
    let delay = f32(row(in.timing.x + u32(timed.y * cells.x + timed.x)).x);
    let shape = halves(in.sheets.y);
    let more = halves(in.sheets.z);
    let frame = clamp(floor((f32(in.timing.z) - delay + 0.5) / f32(in.timing.w)) + 1.0, 0.0, more.x - 1.0);
    let line = floor((frame + 0.5) / shape.y);
    let corner = halves(in.sheets.x) + vec2f(frame - line * shape.y, line) * shape.x;

    let inside = point - cell;
    let upright = (i32(cell.x + cell.y) & 1) != 0;
    // The strokes, and then the eraser if it has begun.
    var frame_at = vec3f(corner, shape.x);
    var within = select(inside, inside.yx, upright);
    var shown = -1.0;
    loop {
        let covered = masked(frame_at.xy, frame_at.z, within);
        let is_last = shown >= 0.0 || more.y == 0.0;
        shown = select(covered, shown * (1.0 - covered), shown >= 0.0);
        if is_last { break; }
        frame_at = vec3f(halves(in.sheets.w), more.y);
        within = point / grid;
    }
    return shown;
}
