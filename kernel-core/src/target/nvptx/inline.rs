//! Inline PTX, and the other operations that only a GPU has.

use super::machine::{GLOBAL_SPACE, SHARED_SPACE};
use crate::ir::{GpuOp, InlinePtx, MemoryUse, OperandRole, Space, Type, walk};
use crate::target::llvm::{Builder, Opcode, Val};
use crate::target::lower::KernelSummary;

pub fn run<'c>(b: &Builder<'c>, op: &GpuOp, args: &[Val<'c>], results: &[Type]) -> Vec<Val<'c>> {
    match op {
        GpuOp::WholeWarp => {
            // The barrier alone would let lanes meet from different instructions.
            let every_lane = b.i32(u32::MAX);
            b.intrinsic("llvm.nvvm.bar.warp.sync", &[], &[every_lane]);
            let present = b.intrinsic("llvm.nvvm.activemask", &[], &[])[0];
            vec![b.eq(present, every_lane)]
        }
        GpuOp::MatchAny => {
            let args = [b.i32(u32::MAX), args[0]];
            b.intrinsic("llvm.nvvm.match.any.sync.i64", &[], &args)
        }
        GpuOp::InSpace(Space::Global) => b.intrinsic("llvm.nvvm.isspacep.global", &[], args),
        GpuOp::InSpace(Space::Shared) => b.intrinsic("llvm.nvvm.isspacep.shared", &[], args),
        GpuOp::Inline(ptx) => inline(b, ptx, args, results),
    }
}

pub fn inline<'c>(
    b: &Builder<'c>,
    ptx: &InlinePtx,
    args: &[Val<'c>],
    results: &[Type],
) -> Vec<Val<'c>> {
    let address = |arg, space, ty| {
        let within = b.cast(Opcode::AddrSpaceCast, arg, b.pointer_ty(space));
        b.reinterpret(within, b.ty(ty))
    };
    let pass = |(&arg, role): (&Val<'c>, &OperandRole)| match role {
        OperandRole::Address(Space::Global) => address(arg, GLOBAL_SPACE, Type::I64),
        OperandRole::Address(Space::Shared) => address(arg, SHARED_SPACE, Type::I32),
        OperandRole::Register | OperandRole::Tied(_) => arg,
    };
    let args: Vec<_> = args.iter().zip(&ptx.roles).map(pass).collect();
    let results: Vec<_> = results.iter().map(|&ty| b.ty(ty)).collect();
    let class = |ty| {
        let classes = [
            (Type::Bool, "b"),
            (Type::I16, "h"),
            (Type::I32, "r"),
            (Type::F32, "f"),
            (Type::F64, "d"),
        ];
        let found = classes.into_iter().find(|&(known, _)| b.ty(known) == ty);
        found.map_or("l", |(_, class)| class)
    };
    // The text may write a result before it has read every operand, so they share no register.
    let written = results.iter().map(|&ty| format!("=&{}", class(ty)));
    let read = args.iter().zip(&ptx.roles).map(|(arg, role)| match role {
        OperandRole::Tied(result) => result.to_string(),
        _ => class(arg.get_type()).to_owned(),
    });
    let clobber = (ptx.memory != MemoryUse::None).then(|| "~{memory}".to_owned());
    let constraints: Vec<_> = written.chain(read).chain(clobber).collect();
    let is_fixed = !ptx.is_pure || ptx.is_convergent;
    let mut attributes = vec![("nounwind", 0)];
    attributes.extend(ptx.is_convergent.then_some(("convergent", 0)));
    attributes.extend(ptx.is_pure.then_some(("willreturn", 0)));
    if !is_fixed && ptx.memory == MemoryUse::None {
        attributes.push(("memory", 0));
    }
    let assembly = (ptx.text.as_str(), constraints.join(","));
    b.inline_assembly(assembly, is_fixed, &attributes, &args, &results)
}

fn all<'k>(summary: &KernelSummary<'k>) -> Vec<&'k InlinePtx> {
    let mut found = Vec::new();
    for &id in &summary.functions {
        let body = &summary.kernel.module.functions[id].body;
        walk(body, &mut |inst| found.extend(inst.op.inline_ptx()));
    }
    found
}

/// Raises the module's `.version` to what its inline PTX needs, which LLVM need not know of.
pub fn raise_version(text: String, kernels: &[&KernelSummary]) -> String {
    let inline = kernels.iter().flat_map(|summary| all(summary));
    let needed = inline.map(|ptx| ptx.min_version).max().unwrap_or(0);
    let own = text.lines().find_map(|line| line.strip_prefix(".version "));
    let line = |version| format!(".version {}.{}", version / 10, version % 10);
    match own.and_then(|number| number.replace('.', "").parse().ok()) {
        Some(own) if own < needed => text.replacen(&line(own), &line(needed), 1),
        _ => text,
    }
}

/// Whether a thread may have an asynchronous copy in flight.
pub fn starts_copies(summary: &KernelSummary) -> bool {
    let starts = |text: &str| text.contains("cp.async.ca.") || text.contains("cp.async.cg.");
    all(summary).iter().any(|ptx| starts(&ptx.text))
}

/// Whether any inline PTX names a register itself, such as `%tid.y`.
pub fn names_registers(summary: &KernelSummary) -> bool {
    all(summary).iter().any(|ptx| ptx.text.contains('%'))
}

/// Waits for the thread's copies. PTX does not say that one cannot land after its block has gone.
pub fn finish_copies(b: &Builder) {
    let wait = InlinePtx {
        text: "cp.async.wait_all;".to_owned(),
        ..InlinePtx::default()
    };
    inline(b, &wait, &[], &[]);
}
