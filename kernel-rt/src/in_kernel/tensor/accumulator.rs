//! The matrix that products are added to.

use super::element::{Element, Half, Readable};
use super::factor::{MatrixA, MatrixB};
use super::layout::{Layout, aligned_span, position, require_whole_warp, strided};
use super::{mma, software};
use crate::bytemuck::cast;
use crate::in_kernel::primitives::has_ptx;
use crate::in_kernel::slot::Slot;
use crate::in_kernel::warp;

/// A lane's fragment of a 16 x 16 matrix of `f32` sums, which is distributed over a warp.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accumulator([f32; 8]);

impl Accumulator {
    /// The matrix whose every element is `value`.
    pub const fn filled(value: f32) -> Accumulator {
        Accumulator([value; 8])
    }

    /// The matrix of `element(row, column)`. Each lane calls it for its own eight elements.
    pub fn from_fn(mut element: impl FnMut(usize, usize) -> f32) -> Accumulator {
        Accumulator::default().map(|row, column, _| element(row, column))
    }

    /// The matrix of which this lane holds `elements`, each at its [`position`](Self::position).
    pub const fn from_elements(elements: [f32; 8]) -> Accumulator {
        Accumulator(elements)
    }

    /// This lane's elements, each at its [`position`](Self::position).
    pub const fn elements(self) -> [f32; 8] {
        self.0
    }

    /// The row and column of this lane's element number `at`, from 0 to 7. They are the same as in a
    /// [`MatrixA`], and a row is in four neighbouring lanes.
    pub fn position(at: usize) -> (usize, usize) {
        position(Layout::RowMajor, warp::lane(), at)
    }

    /// Reads the matrix whose first element is `memory[start]`, and whose lines are `stride` apart.
    ///
    /// # Panics
    ///
    /// If the matrix is out of bounds.
    #[track_caller]
    pub fn load<T: Element, M: Readable<T>>(
        memory: &[M],
        start: usize,
        stride: usize,
        layout: Layout,
    ) -> Accumulator {
        let mut elements = [0.0; 8];
        for (at, element) in elements.iter_mut().enumerate() {
            let (line, along) = layout.orient(Accumulator::position(at));
            *element = (memory[strided(start, stride, line, along)].__get()).__widen();
        }
        Accumulator(elements)
    }

    /// Adds the product of `a` and `b`, on tensor cores. `f16` needs sm_75, and `bf16` sm_80.
    ///
    /// # Panics
    ///
    /// If part of the warp is missing.
    #[track_caller]
    pub fn add_product<T: Half>(&mut self, a: MatrixA<T>, b: MatrixB<T>) {
        require_whole_warp();
        if !has_ptx() {
            self.0 = software::add_product::<T>(self.0, a.words, b.words);
            return;
        }
        let ([s0, s1, s2, s3, s4, s5, s6, s7], [b0, b1, b2, b3]) = (self.0, b.words);
        let [s0, s1, s2, s3] = mma::add_product::<T>([s0, s1, s2, s3], a.words, [b0, b1]);
        let [s4, s5, s6, s7] = mma::add_product::<T>([s4, s5, s6, s7], a.words, [b2, b3]);
        self.0 = [s0, s1, s2, s3, s4, s5, s6, s7];
    }

    /// The matrix of `change(row, column, element)`. Each lane changes its own eight.
    pub fn map(self, mut change: impl FnMut(usize, usize, f32) -> f32) -> Accumulator {
        Accumulator(core::array::from_fn(|at| {
            let (row, column) = Accumulator::position(at);
            change(row, column, self.0[at])
        }))
    }

    /// Calls `visit(row, column, element)`. Each lane visits its own eight.
    pub fn for_each(self, mut visit: impl FnMut(usize, usize, f32)) {
        for (at, element) in self.0.into_iter().enumerate() {
            let (row, column) = Accumulator::position(at);
            visit(row, column, element);
        }
    }

    /// Rounds the sums into the left factor of another product, without moving any between lanes.
    pub fn to_factor<T: Half>(self) -> MatrixA<T> {
        MatrixA::from_elements(self.0.map(T::__narrow))
    }

    /// Writes the matrix, rounded to `T`, from `memory[start]` on, with its lines `stride` apart.
    ///
    /// # Panics
    ///
    /// If the matrix is out of bounds. Rows are written two elements at a time, so for
    /// [`Layout::RowMajor`] also if `start` or `stride` is odd, or `memory` starts at an odd element.
    #[track_caller]
    pub fn store<T: Element>(
        self,
        memory: &[Slot<T>],
        start: usize,
        stride: usize,
        layout: Layout,
    ) {
        if layout == Layout::RowMajor {
            return self.store_with(memory, |row, column| {
                Some(strided(start, stride, row, column))
            });
        }
        for (at, element) in self.0.into_iter().enumerate() {
            let (row, column) = Accumulator::position(at);
            memory[strided(start, stride, column, row)].set(T::__narrow(element));
        }
    }

    /// Writes each pair of neighbours in a row at `index(row, column)`, where `column` is even. `None`
    /// leaves the pair out, as at the edge of a matrix.
    ///
    /// # Panics
    ///
    /// If an index is odd or out of bounds, or `memory` starts at an odd element.
    #[track_caller]
    pub fn store_with<T: Element>(
        self,
        memory: &[Slot<T>],
        index: impl Fn(usize, usize) -> Option<usize>,
    ) {
        for tile in 0..4 {
            let (row, column) = Accumulator::position(2 * tile);
            let Some(at) = index(row, column) else {
                continue;
            };
            let pair = [self.0[2 * tile], self.0[2 * tile + 1]].map(T::__narrow);
            let address = aligned_span(memory, at, 2);
            // SAFETY: these are two slots, aligned to their whole size.
            unsafe {
                if const { size_of::<T>() == 4 } {
                    (*(address as *const Slot<u64>)).set(cast::<[T; 2], u64>(pair));
                } else {
                    (*(address as *const Slot<u32>)).set(cast::<[T; 2], u32>(pair));
                }
            }
        }
    }
}
