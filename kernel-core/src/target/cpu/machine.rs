//! The CPU's hooks for the shared lowering: shared memory, barriers, warp operations and panics.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::coroutine::Coroutine;
use super::isa::InstructionSet;
use super::launch::{HEADER, SHARED_MEMORY, counts, unflatten};
use super::layout::Layout;
use crate::analysis::Waiting;
use crate::ir::*;
use crate::target::llvm::{AtomicScope, AttributeLoc, Builder, FunctionValue, Likelihood, Val};
use crate::target::lower::{
    FunctionSummary, ImplicitArgs, ImplicitParam, LoweringInfo, Machine, Panic, PanicRecord,
};

/// The iterations that a thread spins before it lets the rest of its block run.
const PAUSE_INTERVAL: u32 = 256;

/// The function that reports each message.
pub type PanicFunctions<'c> = RefCell<FxHashMap<MessageId, FunctionValue<'c>>>;

/// The [`Machine`] for one instruction set.
#[derive(Clone, Copy)]
pub struct CpuThread<'a, 'c> {
    module: &'a Module,
    pub isa: &'a InstructionSet,
    pub layout: &'a Layout,
    panics: &'a PanicFunctions<'c>,
    /// Set while the thread is a coroutine.
    coroutine: Option<Coroutine<'c>>,
}

impl<'a, 'c> CpuThread<'a, 'c> {
    pub fn new(
        module: &'a Module,
        isa: &'a InstructionSet,
        layout: &'a Layout,
        panics: &'a PanicFunctions<'c>,
    ) -> CpuThread<'a, 'c> {
        CpuThread {
            module,
            isa,
            layout,
            panics,
            coroutine: None,
        }
    }

    /// The same thread, inside its coroutine.
    pub fn in_coroutine(&self, coroutine: Coroutine<'c>) -> CpuThread<'a, 'c> {
        CpuThread {
            coroutine: Some(coroutine),
            ..*self
        }
    }

    pub fn coroutine(&self) -> Coroutine<'c> {
        self.coroutine
            .expect("a kernel that waits runs as coroutines")
    }

    /// Reports the panic of the thread with this `index()`.
    pub fn report(&self, b: &Builder<'c>, panic: Panic<'c>, header: Val<'c>, index: Val<'c>) {
        let args = [&[header, index], panic.values.as_slice()].concat();
        let mut functions = self.panics.borrow_mut();
        let define = || b.aside(|| self.define_reporter(b, panic.message, &args));
        let function = *functions.entry(panic.message).or_insert_with(define);
        b.call(function, &args);
    }

    /// Defines a cold function that fills in the panic record, unless another thread has claimed
    /// it. It takes arguments of the same types as `model`.
    fn define_reporter(
        &self,
        b: &Builder<'c>,
        message: MessageId,
        model: &[Val<'c>],
    ) -> FunctionValue<'c> {
        let types: Vec<_> = model.iter().map(|arg| arg.get_type()).collect();
        let function = b.function(&format!("panic{}", message.into_raw()), &types, &[]);
        for attribute in ["cold", "noinline", "optsize"] {
            b.attribute(function, AttributeLoc::Function, attribute, 0);
        }
        let mut params = b.define(function);
        let values = params.split_off(2);
        let (header, index) = (params[0], params[1]);
        let record = b.load(b.ty(Type::Ptr), header, 8);
        let writer = PanicRecord { b, record };
        b.when(
            writer.claim(AtomicScope::System),
            Likelihood::Unknown,
            || {
                writer.write_thread(unflatten(b, index, counts(b, header)));
                writer.write_message(&Panic { message, values }, &self.module.messages[message]);
            },
        );
        b.ret(&[]);
        function
    }
}

impl<'c> Machine<'c> for CpuThread<'_, 'c> {
    fn lowering(&self) -> &'static LoweringInfo {
        self.isa.lowering
    }

    fn implicit_params(&self, needs: &FunctionSummary) -> Vec<ImplicitParam> {
        let mut implicit = Vec::from_iter(needs.uses_shared.then_some(SHARED_MEMORY));
        if needs.may_panic {
            implicit.extend([HEADER, ImplicitParam::Query(Query::Index)]);
        }
        implicit
    }

    fn prepare(&self, b: &Builder<'c>, function: FunctionValue<'c>) {
        self.isa.prepare(b, function);
    }

    fn shared(&self, b: &Builder<'c>, global: GlobalId, implicit: &ImplicitArgs<'c>) -> Val<'c> {
        b.field(implicit.get(SHARED_MEMORY), self.layout.shared[&global])
    }

    fn cooperate(&mut self, b: &Builder<'c>, op: &Op, args: &[Val<'c>]) -> Option<Val<'c>> {
        self.coroutine().cooperate(b, op, args)
    }

    fn fence(&self, b: &Builder<'c>) {
        b.fence();
    }

    fn pause_interval(&self, waiting: Waiting, needs: &FunctionSummary) -> Option<u32> {
        // Barriers and warp operations already let other threads run, and a panic ends the whole
        // block, so only a spinning loop needs to pause.
        let can_pause = self.coroutine.is_some() || needs.may_panic;
        (waiting == Waiting::Spinning && can_pause).then_some(PAUSE_INTERVAL)
    }

    fn pause(&self, b: &Builder<'c>, implicit: &ImplicitArgs<'c>) -> Option<Val<'c>> {
        if let Some(coroutine) = self.coroutine {
            coroutine.pause(b);
            return None;
        }
        let record = b.load(b.ty(Type::Ptr), implicit.get(HEADER), 8);
        Some(PanicRecord { b, record }.is_claimed(AtomicScope::System))
    }

    fn panic(&mut self, b: &Builder<'c>, panic: Panic<'c>, implicit: &ImplicitArgs<'c>) {
        let index = implicit.get(ImplicitParam::Query(Query::Index));
        self.report(b, panic, implicit.get(HEADER), index);
    }
}
