//! Works out a posture from clips and times.

use super::nested::Timed;
use super::packed::View;
use super::pose::{Node, Place};
use super::{Clock, Local, Matrix, Part, Play, Posture, Rig, Shape, Skin, Tint, nested, place_bone, slots};
use crate::Result;
use crate::affine::Real;

/// Room for the posture of one character. It keeps no state from one call to the next, so one
/// serves any number of characters in turn, and allocates only until it has seen the largest.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    nodes: Vec<[u32; 9]>,
    bones: Vec<[f32; 6]>,
    order: Vec<u16>,
    displays: Vec<i16>,
    tints: Vec<Tint>,
    deforms: Vec<[u32; 3]>,
    offsets: Vec<[f32; 2]>,
    locals: Vec<Local>,
    sines: Vec<[f32; 4]>,
    alphas: Vec<f32>,
    layers: Vec<(f32, usize)>,
}

/// One play, and perhaps another that has some weight, up to a half, beside it.
struct Mix<'a>(Timed<'a>, Option<(Timed<'a>, f32)>);

/// Has the last word on an armature's bones; see [`snapshot`].
type Refine<'a> = Option<&'a dyn Fn(&Rig, &Clock<'_>, &mut [Local])>;

impl Frame {
    /// Works out the posture of `rig` at a moment of one of its clips. The `skin` says which nested
    /// armatures there are.
    #[inline]
    pub fn set(&mut self, rig: &Rig, skin: &Skin, play: Play<'_>) -> Result<()> {
        self.start(rig, skin, &Mix(Timed::new(play), None))
    }

    /// Cross-fades: works out the posture that is `weight` of the way, from 0 to 1, between two plays.
    /// What cannot blend, such as the order of slots, changes half way.
    pub fn cross_fade(
        &mut self,
        rig: &Rig,
        skin: &Skin,
        from: Play<'_>,
        to: Play<'_>,
        weight: f32,
    ) -> Result<()> {
        let (main, other, weight) = if weight < 0.5 { (from, to, weight) } else { (to, from, 1.0 - weight) };
        self.start(rig, skin, &Mix(Timed::new(main), (weight > 0.0).then(|| (Timed::new(other), weight))))
    }

    /// What was last worked out.
    #[inline]
    pub fn posture(&self) -> Posture<'_> {
        Posture {
            nodes: View::of(&self.nodes),
            bones: View::of(&self.bones),
            order: View::of(&self.order),
            displays: View::of(&self.displays),
            tints: View::of(&self.tints),
            deforms: View::of(&self.deforms),
            offsets: View::of(&self.offsets),
        }
    }

    fn start(&mut self, rig: &Rig, skin: &Skin, mix: &Mix<'_>) -> Result<()> {
        let fits = |timed: &Timed<'_>| timed.play.clip.is_none_or(|clip| rig.has(clip));
        if skin.key != rig.key || !fits(&mix.0) || !mix.1.as_ref().is_none_or(|(other, _)| fits(other)) {
            return Err(rig.misfit());
        }
        self.nodes.clear();
        self.bones.clear();
        self.order.clear();
        self.displays.clear();
        self.tints.clear();
        self.deforms.clear();
        self.offsets.clear();
        self.add(Node::outermost(rig.key), rig, mix, None);
        if skin.nesting.is_empty() { Ok(()) } else { self.nest(0, rig, skin, mix, None) }
    }

    /// Appends one armature, without those nested in it.
    fn add(&mut self, place: Place, rig: &Rig, Mix(main, other): &Mix<'_>, refine: Refine<'_>) {
        let (bones, slots, deforms) = (self.bones.len(), self.displays.len(), self.deforms.len());
        let clock = &main.clock;
        self.locals.clear();
        self.read(rig, clock.as_ref(), deforms, 1.0 - other.map_or(0.0, |(_, weight)| weight));
        if let (Some(refine), Some(clock)) = (refine, clock) {
            refine(rig, clock, &mut self.locals);
        }
        if let &Some((other, weight)) = other {
            self.read(rig, other.clock.as_ref(), deforms, weight);
            let (ours, theirs) = self.locals.split_at_mut(rig.locals.len());
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours = ours.mix(theirs, weight));
            let (ours, theirs) = self.tints[slots..].split_at_mut(rig.tints.len());
            let pairs = ours.as_flattened_mut().iter_mut().zip(theirs.as_flattened());
            pairs.for_each(|(ours, theirs)| *ours += (theirs - *ours) * weight);
            self.tints.truncate(slots + rig.tints.len());
        }
        self.place_bones(rig);

        slots::order(rig, clock.as_ref(), &mut self.order, &mut self.layers);
        self.displays.extend_from_slice(&rig.displays);
        if let Some(clock) = clock {
            for track in &clock.clip.displays {
                let display = self.displays.get_mut(slots + usize::from(track.target));
                if let (Some(display), Some((value, ..))) = (display, track.between(clock)) {
                    *display = *value;
                }
            }
        }
        let span = |start: usize, end: usize| [start as u32, (end - start) as u32];
        let (bones, slots) = (span(bones, self.bones.len()), span(slots, self.displays.len()));
        self.nodes.push(Node { place, bones, slots, deforms: span(deforms, self.deforms.len()) }.pack());
    }

    /// Appends what one play says of bones and colours, and adds `weight` of its deforms to those
    /// from `first_deform` on.
    #[inline]
    fn read(&mut self, rig: &Rig, clock: Option<&Clock<'_>>, first_deform: usize, weight: f32) {
        let start = self.locals.len();
        self.locals.extend_from_slice(&rig.locals);
        slots::tints(rig, clock, &mut self.tints, &mut self.alphas);
        let Some(clock) = clock else { return };
        clock.move_bones(&mut self.locals[start..]);
        for deform in &clock.clip.deforms {
            let Some((&from, &to, p)) = deform.track.between(clock) else { continue };
            let id = u32::from(deform.track.target);
            let [_, start, len] =
                self.deforms[first_deform..].iter().copied().find(|known| known[0] == id).unwrap_or_else(
                    || {
                        let new = [id, self.offsets.len() as u32, deform.vertices.into()];
                        self.offsets.resize(self.offsets.len() + usize::from(deform.vertices), [0.0; 2]);
                        self.deforms.push(new);
                        new
                    },
                );
            let offsets = self.offsets[start as usize..][..len as usize].as_flattened_mut();
            for (shape, share) in [(from, 1.0 - p), (to, p)] {
                let Some(shape) = deform.shapes.get(shape as usize).filter(|_| share != 0.0) else {
                    continue;
                };
                let (moved, share) = (
                    offsets.get_mut(shape.start as usize..).unwrap_or_default(),
                    share * weight * Shape::UNIT,
                );
                moved.iter_mut().zip(&shape.offsets).for_each(|(sum, &offset)| *sum += offset as f32 * share);
            }
        }
    }

    #[inline]
    fn place_bones(&mut self, rig: &Rig) {
        let (all, start) = (&rig.armature.bones, self.bones.len());
        // All sines are taken in one go, which fills the vector lanes and waits for no parent.
        self.sines.clear();
        self.sines.extend(self.locals.iter().take(all.len()).map(Local::phases));
        self.sines.as_flattened_mut().iter_mut().for_each(|phase| *phase = phase.sine());
        self.bones.resize(start + all.len(), [0.0; 6]);
        let placed = &mut self.bones[start..];
        for (index, (local, sines)) in self.locals.iter().zip(&self.sines).enumerate() {
            let own = local.matrix_from(*sines);
            let matrix = place_bone((all, &self.locals), index, own, |parent| Matrix(placed[parent]));
            placed[index] = if local.turn == 0.0 { matrix } else { matrix.turned(local.turn) }.0;
        }
    }

    /// Appends the armatures that `skin` nests in the armature `node`, unless they are there.
    fn nest(
        &mut self,
        node: u32,
        rig: &Rig,
        skin: &Skin,
        Mix(main, other): &Mix<'_>,
        refine: Refine<'_>,
    ) -> Result<()> {
        let first_slot = Node::unpack(self.nodes[node as usize]).slots[0] as usize;
        for &slot in skin.nesting.iter().take_while(|&&slot| usize::from(slot) < rig.displays.len()) {
            let (outfit, display) =
                (&skin.outfits[usize::from(slot)], self.displays[first_slot + usize::from(slot)]);
            let Some(Part::Armature(_, part)) = outfit.shown(display) else { continue };
            let place = outfit.place(node, part);
            if refine.is_some() && self.posture().find(place).is_some() {
                continue;
            }
            let child = part.rig(rig)?;
            let mut mix = Mix(Timed::new(nested::play(rig, main, outfit, part, child)?), None);
            if let Some((other, weight)) = other
                && outfit.index(other.display(rig, slot)) == outfit.index(display)
            {
                mix.1 = Some((Timed::new(nested::play(rig, other, outfit, part, child)?), *weight));
            }
            self.add(place, child, &mix, refine);
            if !part.skin.nesting.is_empty() {
                self.nest(self.nodes.len() as u32 - 1, child, &part.skin, &mix, refine)?;
            }
        }
        Ok(())
    }
}

/// A frame that each of `skins` can wear, as the compiler stores it in a pose. For each armature
/// that plays a clip, `refine` may correct the bones that were read from it.
pub fn snapshot<'s>(
    rig: &Rig,
    skins: impl IntoIterator<Item = &'s Skin>,
    play: Play<'_>,
    refine: &dyn Fn(&Rig, &Clock<'_>, &mut [Local]),
) -> Result<Frame> {
    let (mut frame, mix) = (Frame::default(), &Mix(Timed::new(play), None));
    frame.add(Node::outermost(rig.key), rig, mix, Some(refine));
    for skin in skins {
        frame.nest(0, rig, skin, mix, Some(refine))?;
    }
    Ok(frame)
}
