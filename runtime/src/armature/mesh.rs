//! Meshes, and skinning.

use serde::{Deserialize, Serialize};

use super::packed::View;
use super::{Matrix, Packed};
use crate::format::wire::stored_as;

stored_as! {
    StoredMesh;
    /// Triangles that a picture is stretched over.
    #[derive(Clone, Debug)]
    pub struct Mesh {
        /// What [deforms](super::Deform) know it by. One that is swapped in has none.
        pub(crate) id: Option<u16>,
        /// Its vertices, before bones and deforms move them.
        pub(crate) positions: Packed<[f32; 2]>,
        /// The point of the picture at each vertex, in fractions of its size.
        pub uvs: Packed<[f32; 2]>,
        /// Three vertices for each triangle, in the order of drawing.
        pub triangles: Packed<u16>,
        /// The bones that pull on its vertices. With none, it follows its slot's bone.
        pub(crate) bindings: Vec<Binding>,
        /// For each binding in turn, the vertices that it pulls on.
        pub(crate) pulled: Packed<u16>,
        /// How hard each of those is pulled.
        pub(crate) weights: Packed<f32>,
    }
}

/// One bone's hold on a mesh.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Binding {
    /// The bone.
    pub bone: u16,
    /// From the mesh's space to the bone's.
    pub bind: Matrix,
    /// How many of the mesh's pulled vertices are this bone's.
    pub count: u32,
}

impl Mesh {
    /// Whether its arrays agree, so that every index leads somewhere.
    pub(super) fn is_sound(&self) -> bool {
        let within = |indices: &[u16]| {
            indices.is_empty()
                || usize::from(indices.iter().fold(0, |most, &index| index.max(most))) < self.positions.len()
        };
        self.uvs.len() == self.positions.len()
            && self.triangles.len().is_multiple_of(3)
            && within(&self.triangles)
            && within(&self.pulled)
            && self.weights.len() == self.pulled.len()
            && self.bindings.iter().map(|binding| u64::from(binding.count)).sum::<u64>()
                == self.pulled.len() as u64
    }

    /// Replaces `out` with its vertices, moved by `deform` and then by `bones`.
    pub(super) fn skin(
        &self,
        bones: View<'_, [f32; 6]>,
        deform: Option<View<'_, [f32; 2]>>,
        out: &mut Vec<[f32; 2]>,
    ) {
        let count = self.positions.len();
        out.clear();
        // The sums of a weighted mesh come first, and the deformed vertices that they are made of after.
        out.resize(if self.bindings.is_empty() { 0 } else { count }, [0.0; 2]);
        out.extend_from_slice(&self.positions);
        let start = out.len() - count;
        let (sums, points) = out.split_at_mut(start);
        for (point, [x, y]) in points.iter_mut().zip(deform.iter().flat_map(View::iter)) {
            *point = [point[0] + x, point[1] + y];
        }
        let mut pulls = self.pulled.iter().zip(self.weights.iter());
        for binding in &self.bindings {
            let matrix = bones.get(binding.bone.into()).map_or(Matrix::IDENTITY, Matrix) * binding.bind;
            for (&vertex, &weight) in pulls.by_ref().take(binding.count as usize) {
                if let (Some(sum), Some(&point)) =
                    (sums.get_mut(usize::from(vertex)), points.get(usize::from(vertex)))
                {
                    let [x, y] = matrix.apply(point);
                    *sum = [sum[0] + x * weight, sum[1] + y * weight];
                }
            }
        }
        out.truncate(count);
    }
}
