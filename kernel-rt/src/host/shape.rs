//! How a caller says which threads to run.

use crate::in_kernel::index::Dim3;

/// A size in up to three dimensions: `n`, `[nx, ny]` or `[nx, ny, nz]`, of `usize`.
#[diagnostic::on_unimplemented(note = "write `n`, `[nx, ny]` or `[nx, ny, nz]`, of `usize`")]
pub trait Extent {
    /// The size in each dimension, with 1 for those left out.
    fn to_dim3(self) -> Dim3;
}

macro_rules! extents {
    ($($ty:ty: $pattern:pat => $sizes:expr;)*) => {$(
        impl Extent for $ty {
            fn to_dim3(self) -> Dim3 {
                let $pattern = self;
                Dim3::from_array($sizes)
            }
        }

        impl Shape for $ty {
            fn request(self) -> Request {
                Request::Exact(self.to_dim3())
            }
        }
    )*};
}

extents! {
    usize: x => [x, 1, 1];
    [usize; 1]: [x] => [x, 1, 1];
    [usize; 2]: [x, y] => [x, y, 1];
    [usize; 3]: sizes => sizes;
    Dim3: sizes => sizes.to_array();
}

/// A launch's shape, as a number of blocks and the size of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(super) blocks: Dim3,
    pub(super) threads_per_block: Dim3,
    pub(super) shared_bytes: usize,
}

impl Grid {
    /// A grid of `blocks` blocks, each of `threads_per_block` threads.
    pub fn new(blocks: impl Extent, threads_per_block: impl Extent) -> Grid {
        Grid {
            blocks: blocks.to_dim3(),
            threads_per_block: threads_per_block.to_dim3(),
            shared_bytes: 0,
        }
    }

    /// Gives each block this much memory for `dynamic_shared`.
    #[must_use]
    pub fn shared_bytes(self, shared_bytes: usize) -> Grid {
        Grid {
            shared_bytes,
            ..self
        }
    }
}

/// The threads of a launch: an [`Extent`] for exactly those threads, or a [`Grid`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the shape of a launch",
    note = "write `n`, `[nx, ny]` or `[nx, ny, nz]`, of `usize`, or `Grid::new(blocks, threads_per_block)`"
)]
pub trait Shape {
    #[doc(hidden)]
    fn request(self) -> Request;
}

impl Shape for Grid {
    fn request(self) -> Request {
        Request::Grid(self)
    }
}

/// Either kind of shape. Other crates cannot name this type, which seals [`Shape`].
pub enum Request {
    Exact(Dim3),
    Grid(Grid),
}
