//! The colours and the order of slots at a moment of a clip.

use super::{Clock, Rig, Tint, Track};

/// Appends the colour of each slot to `tints`. `alphas` is scratch space.
#[inline]
pub(super) fn tints(rig: &Rig, clock: Option<&Clock<'_>>, tints: &mut Vec<Tint>, alphas: &mut Vec<f32>) {
    let start = tints.len();
    tints.extend_from_slice(&rig.tints);
    let tints = &mut tints[start..];
    if let Some(clock) = clock {
        Track::apply(&clock.clip.tints, clock, tints, |tint, value| *tint = value);
    }
    let fades =
        clock.filter(|clock| !(clock.clip.bone_alphas.is_empty() && clock.clip.slot_alphas.is_empty()));
    if rig.has_alphas || fades.is_some() {
        fade(rig, fades, tints, alphas);
    }
}

/// Multiplies in the opacity of each slot and of all the bones above it.
fn fade(rig: &Rig, clock: Option<&Clock<'_>>, tints: &mut [Tint], alphas: &mut Vec<f32>) {
    let (bones, slots) = (&rig.armature.bones, &rig.armature.slots);
    alphas.clear();
    alphas.extend(bones.iter().map(|bone| bone.alpha).chain(slots.iter().map(|slot| slot.alpha)));
    let (of_bones, of_slots) = alphas.split_at_mut(bones.len());
    if let Some(clock) = clock {
        Track::apply(&clock.clip.bone_alphas, clock, of_bones, |alpha, [value]| *alpha = value);
        Track::apply(&clock.clip.slot_alphas, clock, of_slots, |alpha, [value]| *alpha = value);
    }
    for (index, bone) in bones.iter().enumerate() {
        of_bones[index] *= bone.parent.map_or(1.0, |parent| of_bones[usize::from(parent)]);
    }
    for ((tint, slot), alpha) in tints.iter_mut().zip(slots).zip(of_slots) {
        tint[3] *= *alpha * of_bones[usize::from(slot.bone)];
    }
}

/// Appends the slots, back to front, to `order`. `layers` is scratch space.
#[inline]
pub(super) fn order(
    rig: &Rig,
    clock: Option<&Clock<'_>>,
    order: &mut Vec<u16>,
    layers: &mut Vec<(f32, usize)>,
) {
    let start = order.len();
    order.extend(0..rig.displays.len() as u16);
    let order = &mut order[start..];
    if let Some((moved, ..)) = clock.and_then(|clock| clock.clip.order.as_ref()?.between(clock)) {
        rearrange(order, moved);
    }
    let shifts = clock.filter(|clock| !clock.clip.layers.is_empty());
    if rig.has_layers || shifts.is_some() {
        layers.clear();
        layers.extend(rig.armature.slots.iter().map(|slot| (slot.layer.into(), 0)));
        if let Some(clock) = shifts {
            Track::apply(&clock.clip.layers, clock, layers, |(layer, _), [value]| *layer = value + 0.0);
        }
        order.iter().enumerate().for_each(|(place, &slot)| layers[usize::from(slot)].1 = place);
        // Places break ties, because a stable sort would allocate.
        order.sort_unstable_by(|&a, &b| {
            let (a, b) = (layers[usize::from(a)], layers[usize::from(b)]);
            a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
        });
    }
}

/// Puts the `moved` slots in their places, and lets the rest fill the gaps in order.
fn rearrange(order: &mut [u16], moved: &[[u16; 2]]) {
    const GAP: u16 = u16::MAX;
    let count = order.len() as u16;
    order.fill(GAP);
    for &[slot, place] in moved.iter().filter(|moved| moved[0].max(moved[1]) < count) {
        order[usize::from(place)] = slot;
    }
    let mut moved = moved.iter().peekable();
    let mut rest = (0..count).filter(|&slot| moved.next_if(|moved| moved[0] == slot).is_none());
    order.iter_mut().filter(|slot| **slot == GAP).for_each(|gap| *gap = rest.next().unwrap_or(0));
}
