//! Defines the function that the runtime calls, which unpacks the parameter block.

use inkwell::module::Linkage;

use super::launch::Launch;
use super::machine::CpuThread;
use crate::abi::param_offsets;
use crate::ir::{KernelParam, Type};
use crate::target::llvm::{AttributeLoc, FunctionValue};
use crate::target::lower::{Program, restrict};

/// Defines the entry of one variant. `run` emits the loops over the threads.
pub fn define<'c>(
    program: &Program<'_, 'c>,
    thread: &CpuThread<'_, 'c>,
    run: impl FnOnce(&Launch<'_, 'c>),
) -> FunctionValue<'c> {
    let (b, params, isa) = (program.b, &program.summary.kernel.params, thread.isa);
    let pointer = b.ty(Type::Ptr);
    let entry = b.function(isa.name, &[pointer; 2], &[]);
    entry.set_linkage(Linkage::External);
    isa.prepare(b, entry);
    let mut args = b.define(entry);
    let header = args[0];
    for (&param, offset) in params.iter().zip(param_offsets(params).0) {
        let address = b.field(header, offset);
        args.push(match param {
            KernelParam::Scalar(ty) => b.load(b.ty(ty), address, ty.size()),
            KernelParam::Bytes { .. } => address,
            KernelParam::Buffer { .. } => b.load(pointer, address, 8),
        });
    }

    // LLVM accepts `noalias` only on parameters, so the loops go in a second function that takes
    // the buffers as such.
    let types: Vec<_> = args.iter().map(|arg| arg.get_type()).collect();
    let threads = b.function(&format!("threads_{}", isa.name), &types, &[]);
    b.attribute(threads, AttributeLoc::Function, "noinline", 0);
    isa.prepare(b, threads);
    for (at, &param) in params.iter().enumerate() {
        restrict(b, threads, 2 + at, param);
    }
    b.call(threads, &args);
    b.ret(&[]);

    let mut given = b.define(threads);
    let args = given.split_off(2);
    let launch = Launch::new(b, thread.layout, [given[0], given[1]], args);
    run(&launch);
    b.jump(launch.stop);
    b.enter(launch.stop);
    b.ret(&[]);
    entry
}
