//! The function that the driver launches.

use inkwell::module::Linkage;

use super::bounds;
use super::indices::Indices;
use super::machine::{GLOBAL_SPACE, GpuThread};
use crate::ir::{Kernel, KernelParam, Sharing, Type};
use crate::target::Settings;
use crate::target::llvm::{Builder, FunctionValue, Join, LineTable, Opcode, Place, Val};
use crate::target::lower::{Ambient, Ambients, Program, identifier, restrict};

/// LLVM's `ptx_kernel` calling convention.
const KERNEL_CONVENTION: u32 = 71;
/// The five words of [`crate::abi::Header`]. The second holds `recursion_bytes` and `fold_bits`.
const HEADER: [KernelParam; 5] = {
    let record = KernelParam::Buffer {
        sharing: Sharing::Shared,
        align: 8,
    };
    let word = KernelParam::Scalar(Type::I64);
    [record, word, word, word, word]
};
/// Identifiers that ptxas keeps for itself.
const RESERVED: [&str; 4] = ["WARP_SZ", "A7", "function_name", "inlined_at"];

pub fn declare<'c>(b: &Builder<'c>, kernel: &Kernel, settings: &Settings) -> FunctionValue<'c> {
    let params = || HEADER.iter().chain(&kernel.params).copied();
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
            b.pass_by_value(function, Place::Param(at as u32), size);
        }
    }
    bounds::declare(b, function, settings);
    function
}

pub fn define<'a, 'c>(
    program: &Program<'a, 'c>,
    function: FunctionValue<'c>,
    thread: &mut GpuThread<'_, 'c>,
    lines: &mut LineTable<'a, 'c>,
    settings: &Settings,
) {
    let (b, kernel, source) = (program.b, program.survey.kernel, program.survey.entry());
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
        fold: (thread.may_fold).then(|| b.uresize(b.lshr(word, b.i64(32)), b.ty(Type::I32))),
        moved_shared_bytes: thread.shared.moved_bytes,
    };
    let mut done = Join::new(b);
    let spare = (!settings.cooperates()).then_some(&mut done);
    let place = indices.locate(
        [x, y, z],
        &program.survey.needs(kernel.entry).queries,
        spare,
    );
    let ambients = Ambients::new(program.ambients(kernel.entry), |name| match name {
        Ambient::Query(query) => indices.answer(query, &place, settings.properties.min_arch),
        Ambient::Record => record,
        Ambient::Fold => indices.fold.expect("only a launch that may be folded asks"),
        Ambient::StackLeft => b.uresize(word, b.ty(Type::I32)),
        Ambient::CallerFrame => b.i64(0),
        Ambient::Header | Ambient::Shared => unreachable!("a GPU thread does not ask for it"),
    });
    let exits = program.lower(kernel.entry, thread, Some(lines), args, &ambients);
    for exit in [exits.returned, exits.panicked, done] {
        if exit.land(b).is_some() {
            thread.tidy_up(b);
            b.ret(&[]);
        }
    }
}
