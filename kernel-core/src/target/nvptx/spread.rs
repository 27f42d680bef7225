//! Names the launch's own thread in the panic of an explicit-SIMD kernel.

use crate::abi::Spread;
use crate::ir::{Axis, Query, WARP_SIZE};
use crate::target::llvm::{Builder, Opcode, Val};
use crate::target::lower::{ImplicitArgs, ImplicitParam};

/// What [`owner`] needs.
pub fn implicit_params(spread: Option<Spread>) -> &'static [ImplicitParam] {
    match spread {
        Some(Spread::Line) => &[WIDTH, HEIGHT],
        _ => &[],
    }
}

const WIDTH: ImplicitParam = ImplicitParam::Query(Query::GlobalDim(Axis::X));
const HEIGHT: ImplicitParam = ImplicitParam::Query(Query::GlobalDim(Axis::Y));

/// The `global_idx()` of the thread that the GPU's thread at `[x, y, z]` works for.
pub fn owner<'c>(
    b: &Builder<'c>,
    spread: Option<Spread>,
    [x, y, z]: [Val<'c>; 3],
    implicit: &ImplicitArgs<'c>,
) -> [Val<'c>; 3] {
    let divide = |a, by| [Opcode::UDiv, Opcode::URem].map(|op| b.binary(op, a, by));
    let warp = || b.binary(Opcode::UDiv, x, b.i64(WARP_SIZE.into()));
    match spread {
        None => [x, y, z],
        Some(Spread::Blocks) => [warp(), y, z],
        Some(Spread::Line) => {
            let [row, x] = divide(warp(), implicit.get(WIDTH));
            let [z, y] = divide(row, implicit.get(HEIGHT));
            [x, y, z]
        }
    }
}
