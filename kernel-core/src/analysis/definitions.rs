//! Finds the instruction that defines a value.

use super::constant_offset;
use crate::ir::*;

/// The operation that defines each instruction result of a function.
pub struct Definitions<'a>(Vec<Option<&'a Op>>);

impl<'a> Definitions<'a> {
    pub fn new(function: &'a Function) -> Definitions<'a> {
        let mut ops = vec![None; function.values.len()];
        walk(&function.body, &mut |inst| {
            for &result in &inst.results {
                ops[index(result)] = Some(&inst.op);
            }
        });
        Definitions(ops)
    }

    /// `None` for a parameter of the function or of a loop, and for what is not a value.
    pub fn get(&self, operand: Operand) -> Option<&'a Op> {
        match operand {
            Operand::Value(value) => self.0[index(value)],
            _ => None,
        }
    }

    /// An address as a base pointer and a constant number of bytes, which wraps.
    pub fn split_address(&self, address: Operand) -> (Operand, u64) {
        let (mut base, mut total) = (address, 0u64);
        while let Some((inner, bytes)) = self.get(base).and_then(constant_offset) {
            (base, total) = (inner, total.wrapping_add(bytes));
        }
        (base, total)
    }
}
