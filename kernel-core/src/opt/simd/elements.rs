//! Turns `v[i]`, which Rust spells as an address and an access, into an extract or insert
//! of the vector. The vector's address then no longer escapes.
//!
//! ```text
//! %at = simd.element.f32.64 %v, %i        =>       %x = simd.extract.f32.64 %v, %i
//! %x: f32 = load %at
//! ```

use rustc_hash::FxHashMap;

use super::in_memory;
use crate::analysis::as_conditional_exit;
use crate::ir::*;
use crate::opt::canonicalise::dce;
use crate::opt::edit;

/// An address that has other uses stays, and keeps its vector in memory.
pub fn run(function: &mut Function) {
    if edit::with_body(function, |function, body| fuse(function, body)) {
        dce::run(function);
    }
}

/// Only code that all lanes reach has an `Element`, but an element's own code may use its address.
/// So an access counts only if no branch lies between, other than one to a panic.
fn fuse(function: &Function, region: &mut Region) -> bool {
    let mut addresses: FxHashMap<Operand, (Vector, Vec<Operand>)> = FxHashMap::default();
    let mut found = false;
    for inst in region {
        let element = |address, ty| addresses.get(&address).filter(|at| at.0.element == ty);
        match inst.op {
            Op::Simd(SimdOp::Element(vector), ref args) => {
                addresses.insert(inst.results[0].into(), (vector, args.clone()));
                *inst = in_memory(inst.clone());
                found = true;
            }
            Op::Load {
                address,
                access: Access::Plain,
                ..
            } if let Some((vector, args)) = element(address, function.values[inst.results[0]]) => {
                inst.op = Op::Simd(SimdOp::Extract(*vector), args.clone());
            }
            Op::Store {
                address,
                value,
                access: Access::Plain,
                ..
            } if let Some((vector, args)) = element(address, function.type_of(value)) => {
                inst.op = Op::Simd(SimdOp::Insert(*vector), vec![args[0], args[1], value]);
            }
            _ => {
                let panics = |arm: &Region| matches!(arm[arm.len() - 1].op, Op::Panic { .. });
                let is_check = as_conditional_exit(&inst.op).is_some_and(|exit| panics(exit.arm));
                inst.op.for_each_region_mut(|inner| {
                    found |= fuse(function, inner);
                    if !is_check {
                        addresses.clear();
                    }
                });
            }
        }
    }
    found
}
