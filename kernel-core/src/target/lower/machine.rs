//! What a target adds to the shared lowering.

use super::{FunctionSummary, LoweringInfo, Panic};
use crate::analysis::Waiting;
use crate::ir::{AtomicOp, FuncId, GlobalId, GpuOp, Op, Query, Type};
use crate::target::llvm::{Builder, FunctionValue, Val};

/// A value that a function needs from its thread, and so takes after its declared parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImplicitParam {
    /// The answer to a query.
    Query(Query),
    /// A value that only one target's lowering uses, with a name that tells it from that target's others.
    Target(&'static str, Type),
}

/// The values of the current function's implicit parameters.
#[derive(Clone, Default)]
pub struct ImplicitArgs<'c>(pub Vec<(ImplicitParam, Val<'c>)>);

/// One thread of a target.
pub trait Machine<'c> {
    fn lowering(&self) -> &'static LoweringInfo;

    /// What a function needs besides the answers to its queries.
    fn implicit_params(&self, needs: &FunctionSummary) -> Vec<ImplicitParam>;

    /// Gives a function the target's attributes.
    fn prepare(&self, b: &Builder<'c>, function: FunctionValue<'c>);

    /// Starts a called function, and may change the implicit arguments that it has and passes on.
    fn enter(&self, _: &Builder<'c>, _: FuncId, _: &FunctionSummary, _: &mut ImplicitArgs<'c>) {}

    /// The address of block memory.
    fn shared(&self, b: &Builder<'c>, global: GlobalId, implicit: &ImplicitArgs<'c>) -> Val<'c>;

    /// Runs a barrier, shuffle or ballot.
    fn cooperate(&mut self, b: &Builder<'c>, op: &Op, args: &[Val<'c>]) -> Option<Val<'c>>;

    /// Runs an operation whose results have these types.
    fn gpu(&self, _: &Builder<'c>, op: &GpuOp, _: &[Val<'c>], _: &[Type]) -> Vec<Val<'c>> {
        unreachable!("this target lacks the capability for {op:?}")
    }

    /// Adds atomically, and gives the old value.
    fn add_f32(&self, b: &Builder<'c>, address: Val<'c>, addend: Val<'c>) -> Val<'c> {
        b.atomic(AtomicOp::Add, address, addend, self.lowering().atomic_scope)
    }

    /// Atomically replaces an 8- or 16-bit integer by `update` of it, and gives the old value;
    /// `None` if the target has instructions for that.
    fn update_narrow(
        &self,
        _: &Builder<'c>,
        _address: Val<'c>,
        _: Type,
        _update: &dyn Fn(Val<'c>) -> Val<'c>,
    ) -> Option<Val<'c>> {
        None
    }

    fn fence(&self, b: &Builder<'c>);

    /// How many iterations a waiting loop runs between calls of `pause`, if it needs any.
    fn pause_interval(&self, waiting: Waiting, needs: &FunctionSummary) -> Option<u32>;

    /// Lets other threads run, and ends this one if another has panicked. If it must unwind for
    /// that, this gives the condition.
    fn pause(&self, b: &Builder<'c>, implicit: &ImplicitArgs<'c>) -> Option<Val<'c>>;

    /// Reports a panic. Where panics do not unwind, this also ends the thread and the block.
    fn panic(&mut self, b: &Builder<'c>, panic: Panic<'c>, implicit: &ImplicitArgs<'c>);

    /// Writes what the current function's panics share.
    fn finish_panics(&mut self, _: &Builder<'c>, _: &ImplicitArgs<'c>) {}
}

impl ImplicitParam {
    pub fn ty(self) -> Type {
        match self {
            ImplicitParam::Query(query) => query.ty(),
            ImplicitParam::Target(_, ty) => ty,
        }
    }
}

impl<'c> ImplicitArgs<'c> {
    pub fn new(
        wanted: &[ImplicitParam],
        mut value: impl FnMut(ImplicitParam) -> Val<'c>,
    ) -> ImplicitArgs<'c> {
        ImplicitArgs(wanted.iter().map(|&name| (name, value(name))).collect())
    }

    pub fn set(&mut self, wanted: ImplicitParam, value: Val<'c>) {
        let found = self.0.iter_mut().find(|(name, _)| *name == wanted);
        found
            .expect("the summary finds all that a function needs")
            .1 = value;
    }

    pub fn get(&self, wanted: ImplicitParam) -> Val<'c> {
        let found = self.0.iter().find(|(name, _)| *name == wanted);
        found
            .expect("the summary finds all that a function needs")
            .1
    }
}
