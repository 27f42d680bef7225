//! How many threads make a gang.

use super::hopes::LARGE_KERNEL;
use super::{Cut, Declined, Plan, Shape, Shapes};
use crate::abi::Schedule;
use crate::ir::*;
use crate::target::cpu::coroutine::MIN_GANG;
use crate::target::cpu::host::Vectors;
use crate::target::cpu::launch::Layout;

/// Wider gangs would often be half empty, in rows that are not known.
const USUAL: u32 = 16;
/// What a light loop may carry for each thread, and how many accesses it may have.
const MAX_CARRIED_BYTES: u64 = 32;
const MAX_STREAMS: usize = 4;

/// Two registers of 32-bit numbers or [`USUAL`], unless the block asks for something else.
pub fn least(layout: &Layout, vectors: Vectors) -> Result<u32, Declined> {
    let usual = USUAL.min(vectors.bytes / 2);
    match layout.block {
        Some([x, ..]) if layout.uses_warp && x % WARP_SIZE != 0 => Err(Declined::NarrowBlock),
        _ if layout.uses_warp => Ok(WARP_SIZE),
        _ if layout.schedule == Schedule::Threads => Ok(usual),
        Some([x, ..]) if x < MIN_GANG => Err(Declined::NarrowBlock),
        Some([x, ..]) if x % usual != 0 && x % MIN_GANG == 0 => Ok(MIN_GANG),
        _ => Ok(usual),
    }
}

/// Whether a gang twice as wide as the one that was analysed should be faster.
pub fn doubles(plan: &Plan, layout: &Layout) -> bool {
    let (function, shapes, width) = (&plan.function, &plan.shapes, plan.width);
    let doubled = 2 * width;
    if doubled > WARP_SIZE || layout.block.is_some_and(|[x, ..]| x % doubled != 0) {
        return false;
    }
    let is_short = |cut: &Cut| matches!(cut.divisor, Operand::Const(_, run) if run <= width.into());
    let has_long_rows = (layout.schedule == Schedule::Threads || layout.block.is_some())
        && !plan.cuts.iter().any(is_short);
    let is_one_register = width * 4 <= plan.vectors.bytes;
    is_one_register && has_long_rows && is_light(function, shapes)
        || waits_on_latency(function, shapes)
}

/// Whether the code is short, and its loops leave room for twice as much in registers and caches.
fn is_light(function: &Function, shapes: &Shapes) -> bool {
    let (mut size, mut has_room) = (0, true);
    walk(&function.body, &mut |inst| {
        size += 1;
        has_room &= !matches!(inst.op, Op::Call { .. });
        if let Op::Loop { params, body, .. } = &inst.op {
            let varying = params
                .iter()
                .filter(|&&value| shapes.get(value) == Shape::Varying);
            let carried: u64 = varying.map(|&value| function.values[value].size()).sum();
            let mut streams = 0;
            walk(body, &mut |inner| {
                if let Op::Load {
                    address: Operand::Value(address),
                    ..
                }
                | Op::Store {
                    address: Operand::Value(address),
                    ..
                } = inner.op
                {
                    streams += usize::from(!shapes.is_uniform(address.into()));
                }
            });
            has_room &= carried <= MAX_CARRIED_BYTES && streams <= MAX_STREAMS;
        }
    });
    size <= LARGE_KERNEL && has_room
}

/// Whether each innermost loop is a short chain of float operations, which leaves registers free
/// and the processor waiting.
fn waits_on_latency(function: &Function, shapes: &Shapes) -> bool {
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
        let carried: Vec<_> = params
            .iter()
            .filter(varies)
            .map(|&value| function.values[value])
            .collect();
        if is_innermost {
            any |= carried.iter().any(|ty| ty.is_float());
            all &= size <= 16 && carried.iter().map(|ty| ty.size()).sum::<u64>() <= 8;
        }
    });
    any && all
}
