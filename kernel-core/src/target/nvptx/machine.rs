//! What a GPU thread does its own way: shared memory, cooperation and panics.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::panics::{Recorder, Targets};
use super::shared::SharedMemory;
use super::stack::{CALLER_FRAME, STACK_LEFT};
use super::{atomics, inline, stack};
use crate::analysis::Waiting;
use crate::ir::*;
use crate::target::Settings;
use crate::target::llvm::{AtomicScope, AttributeLoc, Builder, FunctionValue, Likelihood, Val};
use crate::target::lower::{
    FunctionSummary, ImplicitArgs, ImplicitParam, KernelSummary, LoweringInfo, Machine, Panic,
    PanicRecord,
};

pub const GLOBAL_SPACE: u16 = 1;
pub const SHARED_SPACE: u16 = 3;
/// The iterations of a waiting loop for each read of the panic record, which is in global memory.
const PAUSE_INTERVAL: u32 = 1024;

/// The address of the panic record.
pub const PANIC_RECORD: ImplicitParam = ImplicitParam::Target("panic record", Type::Ptr);
/// How many bits of the grid's z stand for y.
pub const GRID_FOLD: ImplicitParam = ImplicitParam::Target("grid fold", Type::I32);

pub struct GpuThread<'a, 'c> {
    pub recorder: Recorder<'a>,
    pub shared: SharedMemory<'c>,
    recursive: FxHashSet<FuncId>,
    panics: Targets<'c>,
}

impl<'a, 'c> GpuThread<'a, 'c> {
    pub fn new(
        b: &Builder<'c>,
        summary: &KernelSummary<'a>,
        settings: &Settings,
    ) -> GpuThread<'a, 'c> {
        GpuThread {
            recorder: Recorder {
                module: &summary.kernel.module,
                block: settings.block,
                spread: settings.properties.spread(),
                may_fold: settings.block.is_none()
                    && settings.small.is_none()
                    && !settings.cooperates(),
                starts_copies: inline::starts_copies(summary),
            },
            shared: SharedMemory::declare(b, summary),
            recursive: summary.recursive_functions(),
            panics: match settings.small {
                None => Targets::Blocks(BTreeMap::new()),
                Some(_) => Targets::Functions(BTreeMap::new()),
            },
        }
    }
}

fn shuffle<'c>(b: &Builder<'c>, kind: ShuffleKind, value: Val<'c>, lane: Val<'c>) -> Val<'c> {
    let (mode, last_lane) = match kind {
        ShuffleKind::Index => ("idx", 31),
        ShuffleKind::Up => ("up", 0),
        ShuffleKind::Down => ("down", 31),
        ShuffleKind::Xor => ("bfly", 31),
    };
    // The instruction reads five bits, so 32 is a distance of zero, but is lane zero as an index.
    let args = [
        b.i32(u32::MAX),
        value,
        b.and(lane, b.i32(31)),
        b.i32(last_lane),
    ];
    let moved = b.intrinsic(&format!("llvm.nvvm.shfl.sync.{mode}.i32"), &[], &args)[0];
    match kind {
        ShuffleKind::Index => b.select(b.ult(lane, b.i32(32)), moved, value),
        _ => moved,
    }
}

impl<'c> Machine<'c> for GpuThread<'_, 'c> {
    fn lowering(&self) -> &'static LoweringInfo {
        &super::arithmetic::LOWERING
    }

    fn implicit_params(&self, needs: &FunctionSummary) -> Vec<ImplicitParam> {
        let mut implicit = Vec::new();
        if needs.may_panic {
            implicit.extend(self.recorder.implicit_params());
        }
        if needs.queries.contains(&Query::StackIsFull) {
            implicit.extend([STACK_LEFT, CALLER_FRAME]);
        }
        implicit
    }

    fn enter(
        &self,
        b: &Builder<'c>,
        function: FuncId,
        needs: &FunctionSummary,
        implicit: &mut ImplicitArgs<'c>,
    ) {
        if needs.queries.contains(&Query::StackIsFull) {
            stack::enter(b, self.recursive.contains(&function), implicit);
        }
    }

    fn prepare(&self, b: &Builder<'c>, function: FunctionValue<'c>) {
        // The lanes of one thread make its calls together.
        if self.recorder.spread.is_some() {
            b.attribute(function, AttributeLoc::Function, "convergent", 0);
        }
    }

    fn shared(&self, _: &Builder<'c>, global: GlobalId, _: &ImplicitArgs<'c>) -> Val<'c> {
        self.shared.address(global)
    }

    fn cooperate(&mut self, b: &Builder<'c>, op: &Op, args: &[Val<'c>]) -> Option<Val<'c>> {
        let every_lane = b.i32(u32::MAX);
        let nvvm = |name, args: &[Val<'c>]| b.intrinsic(name, &[], args).pop();
        match *op {
            // The aligned form is undefined once part of a warp has ended.
            Op::Barrier(Scope::Block) => nvvm("llvm.nvvm.barrier.cta.sync.all", &[b.i32(0)]),
            Op::Barrier(Scope::Warp) => nvvm("llvm.nvvm.bar.warp.sync", &[every_lane]),
            Op::Shuffle { kind, .. } => Some(b.freeze(shuffle(b, kind, args[0], args[1]))),
            _ => nvvm("llvm.nvvm.vote.ballot.sync", &[every_lane, args[0]]),
        }
    }

    fn gpu(&self, b: &Builder<'c>, op: &GpuOp, args: &[Val<'c>], results: &[Type]) -> Vec<Val<'c>> {
        inline::run(b, op, args, results)
    }

    fn add_f32(&self, b: &Builder<'c>, address: Val<'c>, addend: Val<'c>) -> Val<'c> {
        atomics::add_f32(b, address, addend)
    }

    fn update_narrow(
        &self,
        b: &Builder<'c>,
        address: Val<'c>,
        ty: Type,
        update: &dyn Fn(Val<'c>) -> Val<'c>,
    ) -> Option<Val<'c>> {
        Some(atomics::update_narrow(b, address, ty, update))
    }

    fn fence(&self, b: &Builder<'c>) {
        b.intrinsic("llvm.nvvm.membar.gl", &[], &[]);
    }

    fn pause_interval(&self, _: Waiting, needs: &FunctionSummary) -> Option<u32> {
        needs.may_panic.then_some(PAUSE_INTERVAL)
    }

    fn pause(&self, b: &Builder<'c>, implicit: &ImplicitArgs<'c>) -> Option<Val<'c>> {
        let record = implicit.get(PANIC_RECORD);
        let mut has_failed = PanicRecord { b, record }.is_claimed(AtomicScope::Device);
        // The lanes of one thread trust each other's addresses, so they must end together.
        if self.recorder.spread.is_some() {
            has_failed = b.intrinsic(
                "llvm.nvvm.vote.any.sync",
                &[],
                &[b.i32(u32::MAX), has_failed],
            )[0];
        }
        b.when(has_failed, Likelihood::Unlikely, || {
            self.recorder.before_exit(b);
            b.intrinsic("llvm.nvvm.exit", &[], &[]);
        });
        b.intrinsic("llvm.nvvm.nanosleep", &[], &[b.i32(0)]);
        None
    }

    fn panic(&mut self, b: &Builder<'c>, panic: Panic<'c>, implicit: &ImplicitArgs<'c>) {
        self.recorder.panic(b, &mut self.panics, panic, implicit);
    }

    fn finish_panics(&mut self, b: &Builder<'c>, implicit: &ImplicitArgs<'c>) {
        if let Targets::Blocks(paths) = &mut self.panics
            && !paths.is_empty()
        {
            self.recorder.record(b, std::mem::take(paths), implicit);
        }
    }
}
