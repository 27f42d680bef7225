//! The two matrices that are multiplied.

use core::marker::PhantomData;

use super::element::{Half, Readable};
use super::layout::{Layout, aligned_span, position, require_whole_warp, strided, tile_origin};
use super::{mma, shuffles, software};
use crate::in_kernel::primitives::{has_hardware_warps, has_ptx, in_shared_memory};
use crate::in_kernel::slot::Slot;
use crate::in_kernel::warp;

/// The left factor of a product: 16 x 16 of `f16` or `bf16`, distributed over a warp.
pub type MatrixA<T> = Factor<T, false>;

/// The right factor of a product: 16 x 16 of `f16` or `bf16`, distributed over a warp.
pub type MatrixB<T> = Factor<T, true>;

/// A lane's fragment of a [`MatrixA`] or a [`MatrixB`].
#[derive(Clone, Copy)]
pub struct Factor<T, const IS_RIGHT: bool> {
    pub(super) words: [u32; 4],
    element: PhantomData<T>,
}

/// Eight elements that are read at once.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Segment([u32; 4]);

impl<T: Half, const IS_RIGHT: bool> Factor<T, IS_RIGHT> {
    /// The direction in which the two elements of each of a lane's words are adjacent.
    const PAIRS: Layout = match IS_RIGHT {
        false => Layout::RowMajor,
        true => Layout::ColumnMajor,
    };

    fn from_words(words: [u32; 4]) -> Self {
        let element = PhantomData;
        Factor { words, element }
    }

    /// The matrix whose every element is `value`.
    pub fn filled(value: T) -> Self {
        Self::from_elements([value; 8])
    }

    /// The matrix of `element(row, column)`. Each lane calls it for its own eight elements, so this
    /// works with any memory at any alignment, and can pad an edge with zeros.
    pub fn from_fn(mut element: impl FnMut(usize, usize) -> T) -> Self {
        Self::from_elements(core::array::from_fn(|at| {
            let (row, column) = Self::position(at);
            element(row, column)
        }))
    }

    /// The matrix of which this lane holds `elements`, each at its [`position`](Self::position).
    pub fn from_elements(elements: [T; 8]) -> Self {
        let bits = |at: usize| u32::from(elements[at].__bits());
        Self::from_words(core::array::from_fn(|word| {
            bits(2 * word) | bits(2 * word + 1) << 16
        }))
    }

    /// This lane's elements, each at its [`position`](Self::position).
    pub fn elements(self) -> [T; 8] {
        core::array::from_fn(|at| T::__from_bits((self.words[at / 2] >> (at % 2 * 16)) as u16))
    }

    /// The row and column of this lane's element number `at`, from 0 to 7.
    pub fn position(at: usize) -> (usize, usize) {
        position(Self::PAIRS, warp::lane(), at)
    }

    /// Reads the matrix whose first element is `memory[start]`, and whose lines are `stride` apart.
    /// From shared memory this is one `ldmatrix`.
    ///
    /// # Panics
    ///
    /// If the matrix is out of bounds, if `start` or `stride` is not a multiple of 8, or if `memory`
    /// is not aligned to 16 bytes. From slots, also if part of the warp is missing.
    #[track_caller]
    pub fn load<M: Readable<T>>(memory: &[M], start: usize, stride: usize, layout: Layout) -> Self {
        Self::load_with(memory, layout, |line, along| {
            strided(start, stride, line, along)
        })
    }

    /// Reads a matrix that is stored in segments of 8 elements, as a swizzled one is.
    /// `index(line, along)` is the index of the segment that starts 0 or 8 elements along a line.
    ///
    /// # Panics
    ///
    /// As [`load`](Self::load) does; each index must be a multiple of 8.
    #[track_caller]
    pub fn load_with<M: Readable<T>>(
        memory: &[M],
        layout: Layout,
        index: impl Fn(usize, usize) -> usize,
    ) -> Self {
        if !M::__IS_SLOT {
            return Self::read_own(memory, layout, index);
        }
        let (first, along) = layout.orient(tile_origin(warp::lane() / 8));
        let line = aligned_span(memory, index(first + warp::lane() % 8, along), 8);
        // SAFETY: these are 16 aligned bytes of slots.
        let read = || unsafe { (*(line as *const Slot<Segment>)).get().0 };
        // Each arm checks for a whole warp, because lanes that disagree on the layout or on the address
        // space diverge here.
        Self::from_words(match layout != Self::PAIRS {
            transpose if !has_hardware_warps() => {
                require_whole_warp();
                software::distribute(read(), transpose)
            }
            transpose if !has_ptx() || !in_shared_memory(line) => {
                require_whole_warp();
                shuffles::distribute(read(), transpose)
            }
            true => {
                require_whole_warp();
                // SAFETY: every lane is here, with 16 aligned bytes of shared memory.
                unsafe { mma::load_fragment(line as *const u32, true) }
            }
            false => {
                require_whole_warp();
                // SAFETY: as above.
                unsafe { mma::load_fragment(line as *const u32, false) }
            }
        })
    }

    /// Loads from read-only memory, where each lane can read its own elements directly.
    #[track_caller]
    fn read_own<M>(memory: &[M], layout: Layout, index: impl Fn(usize, usize) -> usize) -> Self {
        let mut words = [0; 4];
        for (tile, word) in words.iter_mut().enumerate() {
            let (line, along) = layout.orient(Self::position(2 * tile));
            let (start, within) = (layout.orient(tile_origin(tile)).1, along % 8);
            let first = aligned_span(memory, index(line, start), 8) as *const u16;
            *word = if layout == Self::PAIRS {
                // SAFETY: a pair starts at an even index in its aligned segment.
                unsafe { *(first.add(within) as *const u32) }
            } else {
                let second = aligned_span(memory, index(line + 1, start), 8) as *const u16;
                // SAFETY: each is in its segment.
                unsafe { u32::from(*first.add(within)) | u32::from(*second.add(within)) << 16 }
            };
        }
        Self::from_words(words)
    }
}
