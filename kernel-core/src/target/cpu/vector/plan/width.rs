//! Chooses the vectorisation factor, which is the number of lanes in a gang.
//!
//! The plan starts from [`initial`], and is made again at twice that width if [`should_double`]
//! says so. A gang that spans more registers amortises its scalar work and hides latency, as
//! interleaving does in a loop vectoriser, but it needs more registers.

use super::speculation::LARGE_KERNEL;
use super::{NotVectorised, Plan, Shape, Shapes, accessed_address};
use crate::abi::Schedule;
use crate::analysis::size;
use crate::ir::*;
use crate::target::cpu::isa::Vectors;
use crate::target::cpu::layout::Layout;
use crate::target::cpu::layout::MIN_GANG;

/// The most lanes to start from. In rows of unknown length, wider gangs would often be half empty.
const MAX_INITIAL: u32 = 16;
/// A light loop carries at most this many bytes for each lane, and has at most this many accesses
/// to addresses that are not uniform.
const MAX_CARRIED_BYTES: u64 = 32;
const MAX_STREAMS: usize = 4;
/// A latency-bound loop computes at most this many varying values, and carries at most this many
/// bytes for each lane.
const MAX_CHAIN_VALUES: usize = 16;
const MAX_CHAIN_BYTES: u64 = 8;

/// The lanes that fill two registers with the function's numbers, up to [`MAX_INITIAL`], unless the block
/// or a warp operation needs another width.
pub fn initial(
    function: &Function,
    layout: &Layout,
    vectors: Vectors,
) -> Result<u32, NotVectorised> {
    let preferred = (2 * vectors.bytes / number_bytes(function)).clamp(MIN_GANG, MAX_INITIAL);
    match layout.block {
        Some([x, ..]) if layout.uses_warp && x % WARP_SIZE != 0 => Err(NotVectorised::NarrowBlock),
        _ if layout.uses_warp => Ok(WARP_SIZE),
        _ if layout.schedule == Schedule::Threads => Ok(preferred),
        Some([x, ..]) if x < MIN_GANG => Err(NotVectorised::NarrowBlock),
        Some([x, ..]) if x % preferred != 0 && x % MIN_GANG == 0 => Ok(MIN_GANG),
        _ => Ok(preferred),
    }
}

/// The size of the numbers that a function mostly computes with. Its `I64`s are mostly scalar indices.
fn number_bytes(function: &Function) -> u32 {
    let mut lead = 0;
    walk(
        &function.body,
        &mut |inst| match inst.results.first().map(|&value| function.values[value]) {
            Some(Type::F64) => lead += 1,
            Some(Type::F32 | Type::I32) => lead -= 1,
            _ => {}
        },
    );
    if lead > 0 { 8 } else { 4 }
}

/// Whether a gang twice as wide as the one that was analysed should be faster.
pub fn should_double(plan: &Plan, layout: &Layout) -> bool {
    let (function, shapes, width) = (&plan.function, &plan.shapes, plan.width);
    let doubled = 2 * width;
    if doubled > WARP_SIZE || layout.block.is_some_and(|[x, ..]| x % doubled != 0) {
        return false;
    }
    let has_long_rows = (layout.schedule == Schedule::Threads || layout.block.is_some())
        && !plan.splits.iter().any(|split| split.is_at_most(width));
    let is_one_register = width * number_bytes(function) <= plan.vectors.bytes;
    is_one_register && has_long_rows && is_light(function, shapes)
        || is_latency_bound(function, shapes)
}

/// The types of the varying values that a loop carries from one iteration to the next.
fn carried_types(function: &Function, shapes: &Shapes, params: &[Value]) -> Vec<Type> {
    let varying = (params.iter()).filter(|&&value| shapes.get(value) == Shape::Varying);
    varying.map(|&value| function.values[value]).collect()
}

/// Whether the code is short, and its loops leave room for twice as much in registers and caches.
fn is_light(function: &Function, shapes: &Shapes) -> bool {
    let mut has_room = true;
    walk(&function.body, &mut |inst| {
        has_room &= !matches!(inst.op, Op::Call { .. });
        if let Op::Loop { params, body, .. } = &inst.op {
            let carried: u64 = carried_types(function, shapes, params)
                .iter()
                .map(|ty| ty.size())
                .sum();
            let mut streams = 0;
            walk(body, &mut |inner| {
                let address = accessed_address(&inner.op);
                streams += usize::from(address.is_some_and(|at| !shapes.is_uniform(at.into())));
            });
            has_room &= carried <= MAX_CARRIED_BYTES && streams <= MAX_STREAMS;
        }
    });
    size(&function.body) <= LARGE_KERNEL && has_room
}

/// Whether each innermost loop is a short chain of float operations, which leaves registers free
/// and is limited by latency.
fn is_latency_bound(function: &Function, shapes: &Shapes) -> bool {
    let (mut any, mut all) = (false, true);
    walk(&function.body, &mut |inst| {
        let Op::Loop { params, body, .. } = &inst.op else {
            return;
        };
        let (mut size, mut is_innermost) = (0, true);
        let varies = |value: &&Value| shapes.get(**value) == Shape::Varying;
        walk(body, &mut |inner| {
            size += inner.results.iter().filter(varies).count();
            is_innermost &= !matches!(inner.op, Op::Loop { .. });
        });
        let carried = carried_types(function, shapes, params);
        if is_innermost {
            any |= carried.iter().any(|ty| ty.is_float());
            all &= size <= MAX_CHAIN_VALUES
                && carried.iter().map(|ty| ty.size()).sum::<u64>() <= MAX_CHAIN_BYTES;
        }
    });
    any && all
}
