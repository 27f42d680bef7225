//! The code that records a panic and ends its thread.
//!
//! In the general version all of a function's panics jump to one copy of that code. ptxas takes such
//! a shared exit for a place where the warp comes together again, so lanes that a loop has
//! separated stay apart for the rest of the kernel. It also moves each panic's arguments into place
//! before the check. A guarded version therefore calls a function that never returns, which ptxas
//! treats as an exit from the check itself.

use std::collections::BTreeMap;

use super::indices::Indices;
use super::machine::{GRID_FOLD, PANIC_RECORD};
use super::{inline, spread};
use crate::abi::Spread;
use crate::ir::{Axis, MessageId, Module};
use crate::target::llvm::{
    AtomicScope, AttributeLoc, Builder, FunctionValue, Join, Likelihood, Val,
};
use crate::target::lower::{ImplicitArgs, ImplicitParam, Panic, PanicRecord};

/// What the recording code needs to know of its kernel.
pub struct Recorder<'a> {
    pub module: &'a Module,
    pub block: Option<[u32; 3]>,
    pub spread: Option<Spread>,
    /// Whether its grid may have more blocks along y than a GPU's, as the `abi` module describes.
    pub may_fold: bool,
    pub starts_copies: bool,
}

/// Where each message's panics go.
pub enum Targets<'c> {
    /// To a block of the current function.
    Blocks(BTreeMap<MessageId, Join<'c>>),
    /// To a function of the module.
    Functions(BTreeMap<MessageId, FunctionValue<'c>>),
}

impl Recorder<'_> {
    /// What a function that may panic must be passed.
    pub fn implicit_params(&self) -> Vec<ImplicitParam> {
        let mut implicit = vec![PANIC_RECORD];
        implicit.extend(self.may_fold.then_some(GRID_FOLD));
        implicit.extend(spread::implicit_params(self.spread));
        implicit
    }

    /// Ends the current block with a panic.
    pub fn panic<'c>(
        &self,
        b: &Builder<'c>,
        targets: &mut Targets<'c>,
        panic: Panic<'c>,
        implicit: &ImplicitArgs<'c>,
    ) {
        match targets {
            Targets::Blocks(blocks) => {
                let path = blocks.entry(panic.message).or_insert_with(|| Join::new(b));
                path.jump(b, &panic.values);
            }
            Targets::Functions(functions) => {
                let mut args = panic.values;
                let hidden = self.implicit_params().into_iter();
                args.extend(hidden.map(|name| implicit.get(name)));
                let define = || b.aside(|| self.define(b, panic.message, &args));
                b.call(
                    *functions.entry(panic.message).or_insert_with(define),
                    &args,
                );
                b.unreachable();
            }
        }
    }

    /// Defines the function for a message, whose calls have arguments like `args`.
    fn define<'c>(
        &self,
        b: &Builder<'c>,
        message: MessageId,
        args: &[Val<'c>],
    ) -> FunctionValue<'c> {
        let types = Vec::from_iter(args.iter().map(|arg| arg.get_type()));
        let function = b.function(&format!("record_panic_{}", message.into_raw()), &types, &[]);
        for name in ["noinline", "noreturn", "cold"] {
            b.attribute(function, AttributeLoc::Function, name, 0);
        }
        let (mut values, names) = (b.define(function), self.implicit_params());
        let mut hidden = values.split_off(values.len() - names.len()).into_iter();
        let implicit = ImplicitArgs::new(&names, |_| hidden.next().expect("one for each name"));
        let mut path = Join::new(b);
        path.jump(b, &values);
        self.record(b, BTreeMap::from([(message, path)]), &implicit);
        function
    }

    /// Emits the code that the panics in `paths` jump to.
    pub fn record<'c>(
        &self,
        b: &Builder<'c>,
        paths: BTreeMap<MessageId, Join<'c>>,
        implicit: &ImplicitArgs<'c>,
    ) {
        let record = implicit.get(PANIC_RECORD);
        let writer = PanicRecord { b, record };
        let (mut sign, mut end) = (Join::new(b), Join::new(b));
        for (message, path) in paths {
            let values = path.land(b).expect("a panic jumps here");
            let is_late = b.not(writer.claim(AtomicScope::Device));
            end.jump_if(b, is_late, Likelihood::Unknown, &[]);
            writer.write_message(&Panic { message, values }, &self.module.messages[message]);
            sign.jump(b, &[]);
        }
        sign.land(b);
        let indices = Indices {
            b,
            block: self.block,
            small: None,
            fold: self.may_fold.then(|| implicit.get(GRID_FOLD)),
            moved_shared_bytes: 0,
        };
        let position = Axis::ALL.map(|axis| indices.global(axis));
        writer.write_thread(spread::owner(b, self.spread, position, implicit));
        end.jump(b, &[]);
        end.land(b);
        self.before_exit(b);
        b.intrinsic("llvm.nvvm.exit", &[], &[]);
        b.unreachable();
    }

    /// Does what must come before a thread ends, whether or not it panicked.
    pub fn before_exit(&self, b: &Builder) {
        if self.starts_copies {
            inline::finish_copies(b);
        }
    }
}
