//! The function that the driver launches.

use inkwell::module::Linkage;

use super::indices::Indices;
use super::machine::{GLOBAL_SPACE, GRID_FOLD, GpuThread, PANIC_RECORD};
use super::stack::{CALLER_FRAME, STACK_LEFT};
use super::{Nvptx, bounds};
use crate::ir::{Kernel, KernelParam, Sharing, Type};
use crate::target::llvm::{AttributeLoc, Builder, FunctionValue, Join, LineTable, Opcode, Val};
use crate::target::lower::{ImplicitArgs, ImplicitParam, Program, identifier, restrict};
use crate::target::{Settings, Target};

/// LLVM's `ptx_kernel` calling convention.
const KERNEL_CONVENTION: u32 = 71;
/// The five words of [`crate::abi::Header`]. The second holds `recursion_bytes` and `fold_bits`.
const HEADER_PARAMS: [KernelParam; 5] = {
    let record = KernelParam::Buffer {
        sharing: Sharing::Shared,
        align: 8,
    };
    let word = KernelParam::Scalar(Type::I64);
    [record, word, word, word, word]
};
/// The position of `fold_bits` in its word of the header.
const FOLD_BITS_SHIFT: u64 = 8 * (std::mem::offset_of!(crate::abi::Header, fold_bits) as u64 % 8);
/// Identifiers that ptxas keeps for itself.
const RESERVED: [&str; 4] = ["WARP_SZ", "A7", "function_name", "inlined_at"];

pub fn declare<'c>(
    target: Nvptx,
    b: &Builder<'c>,
    kernel: &Kernel,
    settings: &Settings,
) -> FunctionValue<'c> {
    let params = || HEADER_PARAMS.iter().chain(&kernel.params).copied();
    let types = params().map(|param| match param {
        // As two words, or LLVM would redo in 64 bits what has been narrowed.
        KernelParam::Scalar(Type::I64) if settings.small.is_some() => {
            b.vector_ty(b.ty(Type::I32), 2)
        }
        KernelParam::Scalar(ty) => b.ty(ty),
        KernelParam::Bytes { .. } => b.ty(Type::Ptr),
        KernelParam::Buffer { .. } => b.pointer_ty(GLOBAL_SPACE),
    });
    let mut name = identifier(&settings.name);
    if RESERVED.contains(&name.as_str()) || name.starts_with("__") {
        name.insert_str(0, "kernel_");
    }
    let function = b.function(&name, &types.collect::<Vec<_>>(), &[]);
    function.set_linkage(Linkage::External);
    function.set_call_conventions(KERNEL_CONVENTION);
    for (at, param) in params().enumerate() {
        restrict(b, function, at, param);
        if let KernelParam::Bytes { size, .. } = param {
            b.pass_by_value(function, AttributeLoc::Param(at as u32), size);
        }
    }
    bounds::declare(target, b, function, settings);
    function
}

pub fn define<'a, 'c>(
    target: Nvptx,
    program: &Program<'a, 'c>,
    function: FunctionValue<'c>,
    thread: &mut GpuThread<'_, 'c>,
    lines: &mut LineTable<'a, 'c>,
    settings: &Settings,
) {
    let (b, kernel, source) = (program.b, program.summary.kernel, program.summary.entry());
    let params = b.define(function);
    lines.enter(function, &kernel.module.locations[source.location]);
    let generic = |param: Val<'c>| match param {
        Val::PointerValue(_) => b.cast(Opcode::AddrSpaceCast, param, b.ty(Type::Ptr)),
        Val::VectorValue(_) => b.cast(Opcode::BitCast, param, b.ty(Type::I64)),
        _ => param,
    };
    let params: Vec<_> = params.into_iter().map(generic).collect();
    let (&[record, word, x, y, z], args) = params.split_first_chunk().expect("it has a header");

    let indices = Indices {
        b,
        block: settings.block,
        small: settings.small,
        fold: (thread.recorder.may_fold)
            .then(|| b.uresize(b.lshr(word, b.i64(FOLD_BITS_SHIFT)), b.ty(Type::I32))),
        moved_shared_bytes: thread.shared.moved_bytes,
    };
    let mut done = Join::new(b);
    let excess = (!settings.cooperates()).then_some(&mut done);
    let position = indices.locate(
        [x, y, z],
        &program.summary.needs(kernel.entry).queries,
        excess,
    );
    let implicit = ImplicitArgs::new(program.implicit_params(kernel.entry), |name| match name {
        ImplicitParam::Query(query) => indices.answer(query, &position, target.info()),
        PANIC_RECORD => record,
        GRID_FOLD => indices.fold.expect("only a launch that may be folded asks"),
        STACK_LEFT => b.uresize(word, b.ty(Type::I32)),
        CALLER_FRAME => b.i64(0),
        ImplicitParam::Target(name, _) => unreachable!("NVPTX has no `{name}`"),
    });
    let exits = program.lower(kernel.entry, thread, Some(lines), args, &implicit);
    for exit in [exits.returned, exits.panicked, done] {
        if exit.land(b).is_some() {
            thread.recorder.before_exit(b);
            b.ret(&[]);
        }
    }
}
