//! Indices and sizes in three dimensions.

/// An index or a size in three dimensions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Dim3 {
    /// The dimension that varies fastest.
    pub x: usize,
    /// The middle dimension.
    pub y: usize,
    /// The dimension that varies slowest.
    pub z: usize,
}

impl Dim3 {
    pub(crate) fn from_array([x, y, z]: [usize; 3]) -> Dim3 {
        Dim3 { x, y, z }
    }

    pub(crate) fn to_array(self) -> [usize; 3] {
        [self.x, self.y, self.z]
    }

    pub(crate) fn zip(self, other: Dim3, combine: impl Fn(usize, usize) -> usize) -> Dim3 {
        Dim3 {
            x: combine(self.x, other.x),
            y: combine(self.y, other.y),
            z: combine(self.z, other.z),
        }
    }

    pub(crate) fn product(self) -> usize {
        self.x * self.y * self.z
    }

    /// The linear index of this position in a box of `size`, with x varying fastest.
    pub(crate) fn flatten(self, size: Dim3) -> usize {
        (self.z * size.y + self.y) * size.x + self.x
    }
}
