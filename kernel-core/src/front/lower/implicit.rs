//! Implicit parameters: addresses that are passed to every function of a kernel.
//!
//! Printing, `with_scratch` and panic backtraces need memory that belongs to the launch, and a
//! device has no statics to keep it in. A kernel is first lowered with no implicit parameter. If
//! any code asks for one, the kernel is lowered again with that parameter on every function, so a
//! kernel that asks for none pays nothing. rustc passes the location for `#[track_caller]` in a
//! similar way.

use std::collections::BTreeMap;

use super::Builder;
use crate::ir::{Access, FuncId, Operand, Type};

/// An address that every function is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ImplicitParam {
    /// The launch's printed output.
    Output,
    /// The launch's scratch memory.
    Scratch,
    /// The innermost `lang::Frame` in the linked list of the open calls.
    Frames,
}

/// The functions that have asked for each implicit parameter.
pub type ImplicitUsers = BTreeMap<ImplicitParam, Vec<FuncId>>;

impl Builder<'_, '_> {
    /// Declares the implicit parameters, which come last.
    pub fn implicit_params(&mut self) {
        for param in self.module.implicit.clone() {
            let value = self.param(Type::Ptr);
            self.implicit.insert(param, value);
        }
    }

    /// The value of `param`, which is null in the first lowering.
    fn implicit_value(&self, param: ImplicitParam) -> Operand {
        let null = Operand::Const(Type::Ptr, 0);
        self.implicit.get(&param).copied().unwrap_or(null)
    }

    /// Returns the value of `param`, and records that this function uses it.
    pub fn implicit_param(&mut self, param: ImplicitParam) -> Operand {
        let users = self.module.implicit_users.entry(param).or_default();
        users.push(self.id);
        self.implicit_value(param)
    }

    /// Returns the implicit arguments for a call at this point.
    pub fn implicit_args(&mut self) -> Vec<Operand> {
        let implicit = self.module.implicit.clone();
        let argument = |param| match param {
            ImplicitParam::Frames => self.frame(),
            _ => self.implicit_value(param),
        };

        implicit.into_iter().map(argument).collect()
    }

    /// Returns the list of frames, with one for this point pushed on it unless this function is the
    /// library's or the entry point.
    pub fn frame(&mut self) -> Operand {
        let outer = self.implicit.get(&ImplicitParam::Frames).copied();
        let Some(outer) = outer.filter(|_| !self.is_in_library()) else {
            return self.implicit_value(ImplicitParam::Frames);
        };
        let place = self.program.files.location(self.pos);
        let [function, file] =
            [self.function.name.clone(), place.file.to_string()].map(|text| self.text(&text));
        let line = Operand::usize(place.line.into());
        let words = [&[outer], function.operands(), file.operands(), &[line]].concat();
        let frame = self.stack_slot(8 * words.len() as u64, 8);
        for (index, value) in (0..).zip(words) {
            let address = self.offset(frame, Operand::usize(index), 8);
            self.emit_store(address, value, 8, Access::Plain);
        }
        frame
    }
}
