//! The runtime's replaceable functions, and the hidden parameters that they need.
//!
//! A kernel is first lowered with no such parameter. If any code asks for one, it is lowered again
//! with that parameter on every function, so a kernel that asks for none pays nothing.

use std::collections::BTreeMap;

use super::emit::{Lowered, Value};
use super::function::Builder;
use crate::front::names::{CrateId, DefId};
use crate::front::program::Program;
use crate::ir::{Access, FuncId, Op, Operand, Type};

/// An address that every function is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ImplicitParam {
    /// The launch's printed output.
    Output,
    /// The launch's scratch memory.
    Scratch,
    /// The innermost `hooks::Frame` of the calls so far.
    Frames,
}

/// The functions that have asked for each param.
pub type ImplicitUsers = BTreeMap<ImplicitParam, Vec<FuncId>>;

impl Program {
    pub(super) fn runtime(&self, path: &'static str) -> DefId {
        self.library_item(CrateId::RUNTIME, path)
    }
}

impl Builder<'_, '_> {
    /// Declares the hidden parameters, which come last.
    pub(super) fn implicit_params(&mut self) {
        for param in self.module.implicit.clone() {
            let value = self.param(Type::Ptr);
            self.implicit.insert(param, value);
        }
    }

    fn held(&self, param: ImplicitParam) -> Operand {
        self.implicit
            .get(&param)
            .copied()
            .unwrap_or(Operand::Const(Type::Ptr, 0))
    }

    pub(super) fn implicit_param(&mut self, param: ImplicitParam) -> Operand {
        self.module
            .implicit_users
            .entry(param)
            .or_default()
            .push(self.id);
        self.held(param)
    }

    /// The hidden arguments of a call made here.
    pub(super) fn implicit_args(&mut self) -> Vec<Operand> {
        let implicit = self.module.implicit.clone();
        let argument = |param| {
            if param == ImplicitParam::Frames {
                self.frame()
            } else {
                self.held(param)
            }
        };

        implicit.into_iter().map(argument).collect()
    }

    /// The chain of frames, with this place on it unless it is the library's or the entry's.
    fn frame(&mut self) -> Operand {
        let outer = self.implicit.get(&ImplicitParam::Frames).copied();
        let Some(outer) = outer.filter(|_| !self.program.def(self.owner).krate.is_library()) else {
            return self.held(ImplicitParam::Frames);
        };
        let place = self.program.files.location(self.pos);
        let [function, file] =
            [self.function.name.clone(), place.file.to_string()].map(|text| self.text(&text));
        let words = [
            &[outer],
            function.operands(),
            file.operands(),
            &[Operand::usize(place.line.into())],
        ]
        .concat();
        let frame = self.slot(8 * words.len() as u64, 8);
        for (index, value) in (0..).zip(words) {
            let address = self.offset(frame, Operand::usize(index), 8);
            self.perform(Op::Store {
                address,
                value,
                align: 8,
                access: Access::Plain,
            });
        }
        frame
    }

    fn is_replaced(&self, hook: &'static str) -> bool {
        self.module
            .overlays
            .replacement(self.program, self.program.runtime(hook), &[])
            .is_some()
    }

    fn call_hook(
        &mut self,
        hook: &'static str,
        values: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Lowered<()> {
        if self.is_replaced(hook) {
            let values = values(self);
            self.call(self.program.runtime(hook), &[], values)?;
        }
        Ok(())
    }

    /// Calls those hooks of a panic that the kernel replaces. The others do nothing.
    pub(super) fn report_exception(&mut self, name: &str, template: &str) -> Lowered<()> {
        // A panic in a hook is reported plainly, or hooks would call themselves.
        if self.module.overlays.is_empty()
            || std::mem::replace(&mut self.module.context.is_reporting, true)
        {
            return Ok(());
        }
        let mut report = || {
            self.call_hook("hooks::report_exception_name", |this| vec![this.text(name)])?;
            self.call_hook("hooks::report_exception", |this| vec![this.text(template)])?;
            if self.is_replaced("hooks::report_exception_frame") {
                self.implicit_param(ImplicitParam::Frames);
                let innermost = self.frame().into();
                self.call(
                    self.program.runtime("hooks::report_frames"),
                    &[],
                    vec![innermost],
                )?;
            }
            self.call_hook("hooks::signal_exception", |_| Vec::new())
        };
        let outcome = report();
        self.module.context.is_reporting = false;
        outcome
    }
}
