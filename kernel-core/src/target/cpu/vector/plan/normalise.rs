//! Rewrites a function so that fewer lanes have to wait under a mask.

use super::{Origin, Origins, Role};
use crate::ir::*;
use crate::target::lower::Survey;

/// The most pieces that a copy is split into.
const MAX_COPY_PIECES: u64 = 64;

pub(super) fn normalise(survey: &Survey, mut function: Function, role: Role) -> Function {
    let mut body = Vec::new();
    flatten(
        std::mem::take(&mut function.body),
        false,
        &mut Vec::new(),
        &mut body,
    );
    function.body = body;
    let origins = Origins::ignoring_copies(survey, &function, role);
    let mut body = std::mem::take(&mut function.body);
    split_copies(&mut body, &origins, &mut function);
    function.body = body;
    function
}

fn waits(region: &[Inst]) -> bool {
    let mut found = false;
    walk(region, &mut |inst| found |= inst.op.is_convergent());
    found
}

/// Makes each `If` with an arm that jumps away into a guard, followed by its other arm. A jump
/// that leads straight to the end becomes a `Return`, whose lanes nobody waits for.
///
/// `ends` says whether the thread ends after the region, and `last` lists such blocks.
fn flatten(region: Region, ends: bool, last: &mut Vec<Label>, out: &mut Region) {
    let mut insts = region.into_iter().peekable();
    while let Some(mut inst) = insts.next() {
        let is_return = |op: &Op| match op {
            Op::Break { label, .. } => last.contains(label),
            _ => matches!(op, Op::Return(_)),
        };
        let is_last = insts.peek().map_or(ends, |next| is_return(&next.op));
        if is_return(&inst.op) {
            inst.op = Op::Return(Vec::new());
        }
        let is_loop = matches!(inst.op, Op::Loop { .. });
        if let (true, Op::Block { label, .. }) = (is_last, &inst.op) {
            last.push(*label);
        }
        inst.op.for_each_region_mut(|region| {
            let nested = std::mem::take(region);
            flatten(nested, is_last && !is_loop, last, region);
        });
        let site = inst.site;
        let finish = |arm: &mut Region| {
            if falls_through(arm) {
                let (op, results) = (Op::Return(Vec::new()), Vec::new());
                arm.push(Inst { op, results, site });
            }
        };
        let rest = match &mut inst.op {
            Op::Block { body, .. } if is_last => {
                finish(body);
                out.append(body);
                return;
            }
            Op::If {
                then, otherwise, ..
            } => {
                if is_last && (waits(then) || waits(otherwise)) {
                    finish(then);
                    finish(otherwise);
                }
                main_arm(then, otherwise).map(std::mem::take)
            }
            _ => None,
        };
        out.push(inst);
        if let Some(mut rest) = rest {
            let goes_on = falls_through(&rest);
            out.append(&mut rest);
            if !goes_on {
                return;
            }
        }
    }
}

/// The arm that can follow the `If` instead, because the other one jumps away.
fn main_arm<'r>(then: &'r mut Region, otherwise: &'r mut Region) -> Option<&'r mut Region> {
    let rank = |arm: &Region| {
        let repeats = matches!(
            arm.last(),
            Some(Inst {
                op: Op::Continue { .. },
                ..
            })
        );
        (!super::is_fatal(arm), waits(arm), repeats, arm.len())
    };
    match (falls_through(then), falls_through(otherwise)) {
        (true, true) => None,
        (true, false) => Some(then),
        (false, false) if rank(then) > rank(otherwise) => Some(then),
        (false, _) => Some(otherwise),
    }
}

/// Turns small copies into loads and stores, which a gang does for all lanes at once.
fn split_copies(region: &mut Region, origins: &Origins, function: &mut Function) {
    for mut inst in std::mem::take(region) {
        inst.op
            .for_each_region_mut(|nested| split_copies(nested, origins, function));
        let Op::Copy {
            to,
            from,
            size: Operand::Const(_, size),
            align,
        } = inst.op
        else {
            region.push(inst);
            continue;
        };
        let element = |address| match origins.of(address) {
            Origin::Interleaved { element } => Some(element),
            _ => None,
        };
        let size = size as u64;
        let piece = element(to).or(element(from)).unwrap_or(4).min(align);
        let piece = piece.min(1 << size.trailing_zeros().min(4));
        if size / piece > MAX_COPY_PIECES {
            region.push(inst);
            continue;
        }
        let mut add = |op, ty: Option<Type>| {
            let results = Vec::from_iter(ty.map(|ty| function.values.alloc(ty)));
            let result = results.first().map(|&value| Operand::Value(value));
            region.push(Inst {
                op,
                results,
                site: inst.site,
            });
            result.unwrap_or(Operand::Undef(Type::Ptr))
        };
        let offset = |base, at| Op::Offset {
            base,
            index: Operand::usize(at),
            stride: piece,
            in_bounds: true,
        };
        let (align, access) = (piece, Access::Plain);
        let load = |at| {
            let address = add(offset(from, at), Some(Type::Ptr));
            add(
                Op::Load {
                    address,
                    align,
                    access,
                },
                Type::integer(piece),
            )
        };
        let values: Vec<_> = (0..size / piece).map(load).collect();
        for (at, value) in (0..).zip(values) {
            let address = add(offset(to, at), Some(Type::Ptr));
            add(
                Op::Store {
                    address,
                    value,
                    align,
                    access,
                },
                None,
            );
        }
    }
}
