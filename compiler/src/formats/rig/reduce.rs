//! Takes out the keys that a track does not need.

use deckle_runtime::stored::{Ease, Key, Track};

/// Drops each key that only goes on holding the value before it.
pub fn without_repeats<T: PartialEq>(mut track: Track<T>) -> Track<T> {
    let mut kept: Vec<Key<T>> = Vec::new();
    let mut keys = std::mem::take(&mut track.keys).into_iter().peekable();
    while let Some(mut key) = keys.next() {
        let next = keys.peek().map(|next| &next.value).or(track.closing.as_ref());
        if next.is_none_or(|next| *next == key.value) {
            key.ease = Ease::Hold;
        }
        if key.ease != Ease::Hold || kept.last().is_none_or(|last| last.value != key.value) {
            kept.push(key);
        }
    }
    track.closing = track.closing.filter(|_| kept.last().is_some_and(|last| last.ease != Ease::Hold));
    Track { warp: track.warp.filter(|_| kept.len() > 1), keys: kept, ..track }
}

/// Drops each even key that the line between the keys round it passes within its `tolerance` of.
pub fn straighten<const N: usize>(
    mut track: Track<[f32; N]>,
    tolerance: impl Fn(&Key<[f32; N]>) -> f32,
) -> Track<[f32; N]> {
    const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    let all = std::mem::take(&mut track.keys);
    // For each channel, the slopes from the last key kept that pass all those dropped since.
    let mut slopes = [ANY; N];
    for (index, key) in all.iter().enumerate() {
        if let (Some(from), Some(next)) = (track.keys.last(), all.get(index + 1))
            && [from.ease, key.ease] == [Ease::Linear; 2]
            && from.frame < key.frame
            && key.frame < next.frame
        {
            let slope = |to: &Key<[f32; N]>, channel: usize, off: f32| {
                (f64::from(to.value[channel]) + f64::from(off) - f64::from(from.value[channel]))
                    / f64::from(to.frame - from.frame)
            };
            let passes = slopes.iter_mut().enumerate().all(|(channel, [low, high])| {
                *low = low.max(slope(key, channel, -tolerance(key)));
                *high = high.min(slope(key, channel, tolerance(key)));
                (*low..=*high).contains(&slope(next, channel, 0.0))
            });
            if passes {
                continue;
            }
        }
        track.keys.push(*key);
        slopes = [ANY; N];
    }
    track
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames_kept(keys: &[(f32, Ease, f32)]) -> Vec<f32> {
        let keys = keys.iter().map(|&(frame, ease, value)| Key { frame, ease, value: [value] }).collect();
        let track = straighten(without_repeats(Track::new(0, keys)), |_| 0.01);
        track.keys.iter().map(|key| key.frame).collect()
    }

    #[test]
    fn keys_on_a_line_or_a_level_go_and_corners_and_steps_stay() {
        use Ease::{Hold, Linear, Quad};
        assert_eq!(
            frames_kept(&[(0.0, Linear, 0.0), (1.0, Linear, 1.0), (3.0, Linear, 3.0), (4.0, Linear, 0.0)]),
            [0.0, 3.0, 4.0]
        );
        assert_eq!(
            frames_kept(&[(0.0, Linear, 2.0), (1.0, Quad(1.0), 2.0), (2.0, Hold, 2.0), (5.0, Hold, 7.0)]),
            [0.0, 5.0]
        );
        assert_eq!(
            frames_kept(&[(0.0, Hold, 0.0), (1.0, Linear, 0.0), (2.0, Quad(1.0), 1.0), (3.0, Hold, 2.0)]),
            [0.0, 1.0, 2.0, 3.0]
        );
    }
}
