//! What a target adds to the shared lowering.

use super::{Dialect, Needs, Panic};
use crate::analysis::Waiting;
use crate::ir::{AtomicOp, FuncId, GlobalId, GpuOp, Op, Query, Type};
use crate::target::llvm::{Builder, FunctionValue, Val};

/// A fact about the thread, which a function that needs it takes as a hidden parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ambient {
    Query(Query),
    /// The address of the panic record.
    Record,
    /// On a GPU, how many bits of the grid's z stand for y.
    Fold,
    /// On a GPU, the bytes of stack that recursion may still take.
    StackLeft,
    /// On a GPU, an address in the caller's frame if that is recursive, and otherwise zero.
    CallerFrame,
    /// The address of the parameter block.
    Header,
    /// The address of the block's shared memory.
    Shared,
}

/// The ambient values that the current function has.
#[derive(Clone, Default)]
pub struct Ambients<'c>(pub Vec<(Ambient, Val<'c>)>);

/// One thread of a target.
pub trait Machine<'c> {
    fn dialect(&self) -> Dialect;

    /// What a function needs besides the answers to its queries.
    fn ambients(&self, needs: &Needs) -> Vec<Ambient>;

    /// Gives a function the target's attributes.
    fn prepare(&self, b: &Builder<'c>, function: FunctionValue<'c>);

    /// Starts a called function, and may change the ambient values that it has and passes on.
    fn enter(&self, _: &Builder<'c>, _: FuncId, _: &Needs, _: &mut Ambients<'c>) {}

    /// The address of block memory.
    fn shared(&self, b: &Builder<'c>, global: GlobalId, ambients: &Ambients<'c>) -> Val<'c>;

    /// Runs a barrier, shuffle or ballot.
    fn cooperate(&mut self, b: &Builder<'c>, op: &Op, args: &[Val<'c>]) -> Option<Val<'c>>;

    /// Runs an operation whose results have these types.
    fn gpu(&self, _: &Builder<'c>, op: &GpuOp, _: &[Val<'c>], _: &[Type]) -> Vec<Val<'c>> {
        unreachable!("`arch()` keeps {op:?} from this target")
    }

    /// Adds atomically, and gives the old value.
    fn add_f32(&self, b: &Builder<'c>, address: Val<'c>, addend: Val<'c>) -> Val<'c> {
        b.atomic(
            AtomicOp::Add,
            address,
            addend,
            self.dialect().atomic_scope(),
        )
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
    fn pause_interval(&self, waiting: Waiting, needs: &Needs) -> Option<u32>;

    /// Lets other threads run, and ends this one if another has panicked. If it must unwind for
    /// that, this gives the condition.
    fn pause(&self, b: &Builder<'c>, ambients: &Ambients<'c>) -> Option<Val<'c>>;

    /// Reports a panic. Where panics do not unwind, this also ends the thread and the block.
    fn panic(&mut self, b: &Builder<'c>, panic: Panic<'c>, ambients: &Ambients<'c>);

    /// Writes what the current function's panics share.
    fn finish_panics(&mut self, _: &Builder<'c>, _: &Ambients<'c>) {}
}

impl Ambient {
    pub fn ty(self) -> Type {
        match self {
            Ambient::Query(Query::IsDevice | Query::StackIsFull) => Type::Bool,
            Ambient::Query(Query::Arch) | Ambient::Fold | Ambient::StackLeft => Type::I32,
            Ambient::Query(_) | Ambient::CallerFrame => Type::I64,
            Ambient::Record | Ambient::Header | Ambient::Shared => Type::Ptr,
        }
    }
}

impl<'c> Ambients<'c> {
    pub fn new(wanted: &[Ambient], mut value: impl FnMut(Ambient) -> Val<'c>) -> Ambients<'c> {
        Ambients(wanted.iter().map(|&name| (name, value(name))).collect())
    }

    pub fn set(&mut self, wanted: Ambient, value: Val<'c>) {
        let found = self.0.iter_mut().find(|(name, _)| *name == wanted);
        found.expect("the survey finds all that a function needs").1 = value;
    }

    pub fn get(&self, wanted: Ambient) -> Val<'c> {
        let found = self.0.iter().find(|(name, _)| *name == wanted);
        found.expect("the survey finds all that a function needs").1
    }
}
