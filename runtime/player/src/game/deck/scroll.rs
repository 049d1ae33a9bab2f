//! Smooth scrolling that comes to rest on a row or a page. Distances are in the grid's steps.

/// The time in which the rest of the way shrinks by a factor of e, in seconds.
const EASE: f64 = 0.09;
/// How long a fling would run on at the speed that it was let go with, in seconds.
const COAST: f64 = 0.22;

#[derive(Clone, Copy, Debug, Default)]
pub struct Scroll {
    /// Where it is. Under a finger this may be a little past either end.
    pub at: f64,
    /// Where it is going.
    target: f64,
    /// The furthest place of rest.
    end: f64,
    /// Its speed while it is held, in steps a second.
    held: Option<f64>,
    /// How far it has been dragged in this frame.
    dragged: f64,
    /// Seconds since the target was last nudged to between two steps.
    idle: f64,
}

impl Scroll {
    pub fn end(&self) -> f64 {
        self.end
    }

    pub fn set_end(&mut self, end: usize) {
        self.end = end as f64;
        self.target = self.target.min(self.end);
        self.at = self.at.min(self.end + 1.0);
    }

    /// The place where it will come to rest.
    pub fn target(&self) -> f64 {
        self.target.round()
    }

    pub fn glide_to(&mut self, target: f64) {
        self.target = target.clamp(0.0, self.end);
        self.idle = 0.0;
    }

    /// Moves the target, by a part of a step if need be.
    pub fn nudge(&mut self, by: f64) {
        self.glide_to(self.target + by);
    }

    pub fn jump_to(&mut self, at: f64) {
        self.glide_to(at);
        self.at = self.target;
    }

    /// Follows a finger.
    pub fn drag(&mut self, by: f64) {
        self.held.get_or_insert(0.0);
        let resistance = if (0.0..=self.end).contains(&self.at) { 1.0 } else { 0.25 };
        self.at = (self.at + by * resistance).clamp(-0.5, self.end + 0.5);
        self.dragged += by;
    }

    pub fn release(&mut self) {
        if let Some(speed) = self.held.take() {
            self.glide_to((self.at + speed * COAST).round());
        }
    }

    /// Lets time pass. Returns whether it has further to go.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let dragged = std::mem::take(&mut self.dragged);
        if let Some(speed) = &mut self.held {
            *speed += (dragged / seconds.max(0.001) - *speed) * (1.0 - (-seconds / 0.04).exp());
            return true;
        }
        self.idle += seconds;
        if self.idle > 0.15 {
            self.target = self.target.round();
        }
        self.at += (self.target - self.at) * (1.0 - (-seconds / EASE).exp());
        if (self.target - self.at).abs() < 0.001 {
            self.at = self.target;
        }
        self.at != self.target()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where it rests after being dragged this far in each of ten frames, then held still for some.
    fn rest_after(per_frame: f64, still: usize) -> f64 {
        let mut scroll = Scroll::default();
        scroll.set_end(5);
        for by in std::iter::repeat_n(per_frame, 10).chain(std::iter::repeat_n(0.0, still)) {
            scroll.drag(by);
            scroll.advance(1.0 / 60.0);
        }
        scroll.release();
        assert!((0..120).any(|_| !scroll.advance(1.0 / 60.0)), "it never rests");
        scroll.at
    }

    #[test]
    fn a_flick_turns_the_page_and_a_short_slow_drag_does_not() {
        assert_eq!([rest_after(0.03, 0), rest_after(0.03, 20)], [1.0, 0.0]);
    }

    #[test]
    fn it_rests_within_its_ends() {
        assert_eq!([rest_after(-0.2, 0), rest_after(2.0, 0)], [0.0, 5.0]);
    }
}
