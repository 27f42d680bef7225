//! Names the launch's own thread in the panic of an explicit-SIMD kernel.

use crate::abi::Spread;
use crate::ir::{Axis, Query, WARP_LANES};
use crate::target::llvm::{Builder, Opcode, Val};
use crate::target::lower::{Ambient, Ambients};

/// What [`owner`] needs.
pub fn ambients(spread: Option<Spread>) -> &'static [Ambient] {
    match spread {
        Some(Spread::Line) => &[WIDTH, HEIGHT],
        _ => &[],
    }
}

const WIDTH: Ambient = Ambient::Query(Query::GlobalDim(Axis::X));
const HEIGHT: Ambient = Ambient::Query(Query::GlobalDim(Axis::Y));

/// The `global_idx()` of the thread that the GPU's thread at `[x, y, z]` works for.
pub fn owner<'c>(
    b: &Builder<'c>,
    spread: Option<Spread>,
    [x, y, z]: [Val<'c>; 3],
    ambients: &Ambients<'c>,
) -> [Val<'c>; 3] {
    let divide = |a, by| [Opcode::UDiv, Opcode::URem].map(|op| b.binary(op, a, by));
    let warp = || b.binary(Opcode::UDiv, x, b.i64(WARP_LANES.into()));
    match spread {
        None => [x, y, z],
        Some(Spread::Blocks) => [warp(), y, z],
        Some(Spread::Line) => {
            let [row, x] = divide(warp(), ambients.get(WIDTH));
            let [z, y] = divide(row, ambients.get(HEIGHT));
            [x, y, z]
        }
    }
}
