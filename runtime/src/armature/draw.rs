//! From a posture and a skin to the list of what to draw.

use super::pose::{Node, Place};
use super::{Blend, Matrix, Mesh, Nested, Outfit, Part, Picture, Posture, Skin, Tint, WHITE};
use crate::{Error, Result};

/// One picture to draw, as a quad or on a mesh.
#[derive(Clone, Copy, Debug)]
pub struct Draw<'a> {
    /// The armature whose slot it is in.
    pub armature: &'a str,
    /// That slot.
    pub slot: u16,
    /// What that armature is nested in, if anything.
    pub host: Option<&'a Host<'a>>,
    /// What it shows.
    pub picture: &'a Picture,
    /// The mesh, if it is not a quad.
    pub mesh: Option<&'a Mesh>,
    /// Leads to the outermost armature's space, from the unit square that a quad's picture fills or
    /// from the skinned vertices of a mesh.
    pub matrix: Matrix,
    /// Its colour.
    pub tint: Tint,
    /// How it is drawn over what is behind.
    pub blend: Blend,
    posture: &'a Posture<'a>,
}

/// A slot that shows an armature.
#[derive(Clone, Copy, Debug)]
pub struct Host<'a> {
    /// The armature that has the slot.
    pub armature: &'a str,
    /// The slot.
    pub slot: u16,
    /// What that armature is nested in, if anything.
    pub host: Option<&'a Host<'a>>,
    matrix: Matrix,
    tint: Tint,
}

impl Draw<'_> {
    /// The corners of a quad in the unit square, clockwise from the top left. They are also its
    /// points of the picture.
    const CORNERS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

    /// Replaces `out` with its vertices before [`Self::matrix`].
    #[inline]
    pub(crate) fn local_vertices(&self, out: &mut Vec<[f32; 2]>) {
        match self.mesh {
            Some(mesh) => mesh.skin(self.posture.bones, mesh.id.and_then(|id| self.posture.deform(id)), out),
            None => {
                out.clear();
                out.extend(Self::CORNERS);
            }
        }
    }

    /// Replaces `out` with its vertices in the outermost armature's space.
    #[inline(always)]
    pub fn vertices(&self, out: &mut Vec<[f32; 2]>) {
        if self.mesh.is_some() {
            return self.mesh_vertices(out);
        }
        let [a, b, c, d, x, y] = self.matrix.0;
        out.clear();
        out.extend_from_slice(&[[x, y], [a + x, b + y], [a + c + x, b + d + y], [c + x, d + y]]);
    }

    #[inline(never)]
    fn mesh_vertices(&self, out: &mut Vec<[f32; 2]>) {
        self.local_vertices(out);
        if self.matrix != Matrix::IDENTITY {
            out.iter_mut().for_each(|vertex| *vertex = self.matrix.apply(*vertex));
        }
    }

    /// The point of the picture at each vertex, in fractions of its size.
    pub fn uvs(&self) -> &[[f32; 2]] {
        self.mesh.map_or(&Self::CORNERS, |mesh| &mesh.uvs)
    }

    /// Three vertices for each triangle.
    pub fn triangles(&self) -> &[u16] {
        self.mesh.map_or(&[0, 1, 2, 0, 2, 3], |mesh| &mesh.triangles)
    }

    /// Whether its colour leaves anything to see.
    #[inline]
    pub fn is_visible(&self) -> bool {
        self.tint[3] > 0.0 || self.tint[7] > 0.0
    }
}

impl Outfit {
    /// The index of the part that a slot shows for `display`.
    #[inline]
    pub(super) fn index(&self, display: i16) -> Option<usize> {
        Some(usize::try_from(display).ok()?.min(self.parts.len().checked_sub(1)?))
    }

    #[inline]
    pub(super) fn shown(&self, display: i16) -> Option<&Part> {
        self.parts.get(self.index(display)?)
    }

    /// The place of `nested`, one of its parts, when its armature is `node`. When that appears
    /// depends on the number of parts, so skins that differ in it do not share a place.
    pub(super) fn place(&self, node: u32, nested: &Nested) -> Place {
        [node, self.slot.into(), nested.key.wrapping_add(self.parts.len() as u32)]
    }
}

impl Posture<'_> {
    /// Hands `each` what there is to draw when it wears `skin`, back to front. Allocates nothing.
    ///
    /// # Errors
    ///
    /// If the skin is another armature's, or shows a nested armature that the posture lacks.
    #[inline]
    pub fn draws(&self, skin: &Skin, mut each: impl FnMut(&Draw<'_>)) -> Result<()> {
        self.walk(Node::outermost(skin.key), skin, None, &mut each)
    }

    /// Where the part that [a slot](super::Rig::slot) shows is: from its space to the armature's.
    /// An image fills the unit square of that space. `None` if the slot shows nothing.
    pub fn slot(&self, skin: &Skin, slot: u16) -> Option<Matrix> {
        let (_, own) = self.find(Node::outermost(skin.key))?;
        let outfit = skin.outfits.get(usize::from(slot))?;
        let (Part::Image(matrix, _) | Part::Mesh(matrix, ..) | Part::Armature(matrix, _)) =
            outfit.shown(own.displays.get(slot.into())?)?
        else {
            return None;
        };
        Some(Matrix(own.bones.get(outfit.bone.into())?) * *matrix)
    }

    /// The left, top, right and bottom of the whole pixels that it covers when it wears `skin`;
    /// `None` if nothing shows.
    pub fn bounds(&self, skin: &Skin) -> Result<Option<[f32; 4]>> {
        /// An edge that only rounding takes past a whole pixel does not count as past it.
        const SLACK: f32 = 0.01;
        let (mut bounds, mut vertices) = (None, Vec::new());
        self.draws(skin, |draw| {
            draw.vertices(&mut vertices);
            for &[x, y] in vertices.iter().filter(|_| draw.is_visible()) {
                let [left, top, right, bottom]: [f32; 4] = bounds.unwrap_or([x, y, x, y]);
                bounds = Some([left.min(x), top.min(y), right.max(x), bottom.max(y)]);
            }
        })?;
        Ok(bounds.map(|[left, top, right, bottom]| {
            let [left, top] = [left, top].map(|edge| (edge + SLACK).floor());
            [left, top, (right - SLACK).ceil().max(left + 1.0), (bottom - SLACK).ceil().max(top + 1.0)]
        }))
    }

    /// The slot of the topmost part under `point`, when it wears `skin` and is drawn with `matrix`. A part is its
    /// picture's rectangle or its mesh, and one of a nested armature counts for the slot that holds that.
    pub fn slot_at(&self, skin: &Skin, matrix: Matrix, point: [f32; 2]) -> Result<Option<u16>> {
        let Some([x, y]) = matrix.inverse().map(|inverse| inverse.apply(point)) else { return Ok(None) };
        let (mut slot, mut vertices) = (None, Vec::new());
        self.draws(skin, |draw| {
            draw.vertices(&mut vertices);
            let holds = |triangle: &[u16; 3]| {
                let sides = [0, 1, 2].map(|side| {
                    let [from, to] = [side, (side + 1) % 3].map(|at| vertices[usize::from(triangle[at])]);
                    (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0])
                });
                sides.iter().any(|&side| side > 0.0) != sides.iter().any(|&side| side < 0.0)
            };
            if draw.is_visible() && draw.triangles().as_chunks().0.iter().any(holds) {
                let outermost = std::iter::successors(draw.host, |host| host.host).last();
                slot = Some(outermost.map_or(draw.slot, |host| host.slot));
            }
        })?;
        Ok(slot)
    }

    fn walk(
        &self,
        place: Place,
        skin: &Skin,
        host: Option<&Host<'_>>,
        each: &mut impl FnMut(&Draw<'_>),
    ) -> Result<()> {
        let (node, own) = self.find(place).ok_or_else(|| misfit(skin, host))?;
        let (armature, host_tint) =
            (skin.armature(), host.map(|host| &host.tint).filter(|&tint| *tint != WHITE));
        for slot in own.order.iter() {
            let state = || {
                let outfit = skin.outfits.get(usize::from(slot))?;
                let part = outfit.shown(own.displays.get(slot.into())?)?;
                Some((outfit, part, Matrix(own.bones.get(outfit.bone.into())?), own.tints.get(slot.into())?))
            };
            let Some((outfit, part, bone, mut tint)) = state() else { continue };
            let mut matrix = match part {
                Part::Empty => continue,
                Part::Mesh(_, _, mesh) if !mesh.bindings.is_empty() => Matrix::IDENTITY,
                Part::Image(matrix, _) | Part::Mesh(matrix, ..) | Part::Armature(matrix, _) => bone * *matrix,
            };
            if let Some(host) = host {
                matrix = host.matrix * matrix;
            }
            if let Some(outer) = host_tint {
                tint = tinted(tint, *outer);
            }
            let (picture, mesh) = match part {
                Part::Empty => continue,
                Part::Image(_, picture) => (picture, None),
                Part::Mesh(_, picture, mesh) => (picture, Some(&**mesh)),
                Part::Armature(_, nested) => {
                    let host = Host { armature, slot, host, matrix, tint };
                    self.walk(outfit.place(node, nested), &nested.skin, Some(&host), each)?;
                    continue;
                }
            };
            each(&Draw {
                armature,
                slot,
                host,
                picture,
                mesh,
                matrix,
                tint,
                blend: outfit.blend,
                posture: &own,
            });
        }
        Ok(())
    }
}

/// The tint that does `inner` and then `outer`.
fn tinted(inner: Tint, outer: Tint) -> Tint {
    std::array::from_fn(|i| inner[i] * outer[i % 4] + if i < 4 { 0.0 } else { outer[i] })
}

#[cold]
fn misfit(skin: &Skin, host: Option<&Host<'_>>) -> Error {
    let armature = skin.armature();
    Error::Misfit(match host {
        None => format!("the skin is for `{armature}`, but the pose or frame is of another armature"),
        Some(_) => format!(
            "the skin shows the nested armature `{armature}`, which the pose or frame was made without; \
             set a frame with this skin, or declare the skin under [[skins]]"
        ),
    })
}
