//! The vector tier, which runs several threads at once in the lanes of vector registers.
//!
//! This is *whole-function vectorisation*, as described by Karrenberg and Hack and as ISPC does it.
//! A *gang* is 8, 16 or 32 threads that are consecutive along x, and each of its threads is a
//! *lane*. The threads of a launch are unordered except at barriers, so no dependence analysis is
//! needed. The work lies in keeping as much as possible scalar, and in making divergent control
//! flow cheap.
//!
//! # An example
//!
//! ```text
//! fn @main(%len: i64, %data: ptr) {
//!   %i = index                          ; affine, stride 1
//!   %fits = lt.u %i, %len               ; varying, but likely uniform
//!   if %fits {} else { return }
//!   %p = offset %data, %i, 4            ; affine, stride 4
//!   %x: f32 = load %p                   ; varying
//!   %negative = flt %x, 0.0             ; varying
//!   if %negative { store %p, 0.0 }
//!   return
//! }
//! ```
//!
//! First [`plan`] gives each value a *shape*, as the comments show. A *uniform* value, such as
//! `%len`, is the same in all lanes. An *affine* value is `base + lane * stride` with a constant
//! stride. Both are kept in one scalar, so only *varying* values need vectors. Then [`emit`] writes
//! the code of one gang, in which an *execution mask* says which lanes are *active*:
//!
//! ```text
//! gang(i, mask):                        ; i is the index of lane 0
//!   mask &= low_lanes(len - i)          ; a comparison of affine values takes only scalar code
//!   if mask == 0 { return }
//!   p = data + 4 * i
//!   x = masked_load(p, mask)            ; the stride is the element's size, so this is no gather
//!   negative = mask & (x < 0.0)
//!   if negative != 0 { masked_store(p, 0.0, negative) }
//! ```
//!
//! Nearly every gang has all its lanes active and passes the test against `len`. So a small kernel
//! also gets a *speculative* copy that assumes this. If a *speculation check* fails, that copy
//! *bails out* to the code above, which is called the *fallback*. Finally [`gang_loop`] puts both
//! in a loop:
//!
//! ```text
//! for i in (first..end).step_by(16):
//!   if i + 16 <= end && i + 16 <= len:
//!     x = load(data + 4 * i)
//!     ...
//!   else:
//!     gang(i, low_lanes(end - i))
//! ```
//!
//! A warp operation makes the gang 32 lanes wide, so that a shuffle is a permutation and a ballot
//! is a mask. A block barrier makes gangs wait for each other, which is done by loop fission where
//! possible and by coroutines otherwise.
//!
//! # Other terms
//!
//! - A *check* is an `If` with an arm that always panics. It never divides a gang, since a panic in
//!   any lane ends them all.
//! - A kernel *cooperates* if it has a barrier or a warp operation. Only the entry can have one,
//!   because the inliner leaves none in a callee.
//! - A *row* is the threads of a block or launch that differ only in x. The loops of `cpu/launch`
//!   visit *segments* of consecutive threads, such as the rows of a block, and no gang spans two.
//! - A *block* is a block of threads, unless it is the IR's `Block`, which has a label and results.
//!   A *region* is the IR's list of instructions, unless it is a *barrier region*.
//! - A *group* is the gangs that take turns in an interchanged loop, unless it is a group of accesses.
//! - The *general code* of a gang assumes nothing. It is the fallback if there is a speculative copy.
//!
//! # Reading order
//!
//! 1. `analysis/uniformity`, `plan/shape` and `plan/shape_analysis`, then `emit/values`, `emit/phis`
//!    and `emit/control`, are the core.
//! 2. `plan/storage`, `emit/instructions`, `emit/arithmetic`, `emit/memory`, `emit/scalarise` and
//!    `gang_loop` complete a working vectoriser.
//! 3. `plan/likely_strides` and `plan/speculation`, then `emit/affine`, `emit/conditions` and
//!    `emit/speculation`, handle values that are affine in most gangs but not in all.
//! 4. `plan/fission` and `emit/barrier_regions` handle barriers.
//!
//! Each of the other files is one independent refinement. [`plan`] and [`emit`] list them.

mod emit;
mod gang_loop;
mod plan;

pub use gang_loop::run;
pub use plan::{NotVectorised, Plan, Vectorise};
