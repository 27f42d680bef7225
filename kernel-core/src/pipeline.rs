//! The whole compiler, in order.

use std::collections::BTreeSet;

use crate::back::{self, Cpu, Gpu, Target};
use crate::front::Program;
use crate::ir::{Kernel, Op, Operand, Query, walk};
use crate::{Compiled, Diagnostic, Job, ParamKind, Properties, Report, abi, passes};

/// The oldest GPU that code is made for.
const LOWEST_ARCH: u32 = 75;

pub fn compile(program: &Program, job: &Job) -> Result<Compiled, Vec<Diagnostic>> {
    let mut report = Report {
        stages: job.config.keep_stages.then(Vec::new),
        ..Report::default()
    };
    let (entry, block) = program.lower(job)?;
    let (param_offsets, param_bytes) = param_layout(&entry.kernel)?;
    report.stage("source.ir", || entry.kernel.to_string());

    let optimise = |mut kernel: Kernel, arch, report: &mut Report| {
        let settings = passes::Settings {
            arch,
            block,
            inlining: job.config.inlining,
        };
        passes::run(&mut kernel, &settings, report).map(|properties| (kernel, properties))
    };
    // Only `arch()` makes the targets' IR differ.
    let separate = asks_arch(&entry.kernel).then(|| entry.kernel.clone());
    let gpu = optimise(
        entry.kernel,
        job.config.arch.unwrap_or(LOWEST_ARCH),
        &mut report,
    )?;
    let cpu = separate
        .map(|kernel| optimise(kernel, 0, &mut Report::default()))
        .transpose()?;
    let cpu = cpu.as_ref().unwrap_or(&gpu);
    let properties = union(gpu.1, cpu.1);
    check_mutable_slices(job, properties)?;

    let settings = |properties| back::Settings {
        name: job.kernel.name.clone(),
        properties,
        block,
        config: job.config.clone(),
    };
    let ptx = Gpu
        .compile(&gpu.0, &settings(gpu.1), &mut report)
        .map_err(|error| vec![error])?;
    let native = Cpu
        .compile(&cpu.0, &settings(cpu.1), &mut report)
        .map_err(|error| vec![error])?;

    let mut compiled = Compiled {
        ptx,
        native,
        properties,
        block,
        params: entry.params,
        param_offsets,
        param_bytes,
        messages: Vec::new(),
        locations: Vec::new(),
        cfgs: program.cfgs_used(),
        remarks: report.remarks,
        stages: report.stages.unwrap_or_default(),
    };
    list_panics(program, [&gpu.0, &cpu.0], &mut compiled);
    Ok(compiled)
}

fn for_each_op(kernel: &Kernel, mut visit: impl FnMut(&Op)) {
    for function in kernel.module.reachable_functions(kernel.entry) {
        walk(&kernel.module.functions[function].body, &mut |inst| {
            visit(&inst.op)
        });
    }
}

fn asks_arch(kernel: &Kernel) -> bool {
    let mut asks = false;
    for_each_op(kernel, |op| asks |= *op == Op::Query(Query::Arch));
    asks
}

/// What a launch must allow for, whichever device it is on.
fn union(gpu: Properties, cpu: Properties) -> Properties {
    Properties {
        min_arch: gpu.min_arch,
        shared_bytes: gpu.shared_bytes.max(cpu.shared_bytes),
        uses_dynamic_shared: gpu.uses_dynamic_shared || cpu.uses_dynamic_shared,
        uses_barrier: gpu.uses_barrier || cpu.uses_barrier,
        uses_warp: gpu.uses_warp || cpu.uses_warp,
        may_panic: gpu.may_panic || cpu.may_panic,
    }
}

/// A thread that waits would hold its `&mut [T]` while other threads use theirs.
fn check_mutable_slices(job: &Job, properties: Properties) -> Result<(), Vec<Diagnostic>> {
    let waits = properties.uses_barrier || properties.uses_warp;
    if waits && job.param_kinds.contains(&ParamKind::SliceMut) {
        return Err(vec![Diagnostic {
            help: Some("take `&[Slot<T>]`, or `*mut T`".to_owned()),
            ..Diagnostic::new("a kernel with barriers or warp operations cannot take `&mut [T]`")
        }]);
    }
    Ok(())
}

/// The offset of each header word and parameter, and the size of them all.
fn param_layout(kernel: &Kernel) -> Result<(Vec<u64>, u64), Vec<Diagnostic>> {
    let (offsets, bytes) = abi::param_offsets(&kernel.params);
    if bytes > abi::MAX_PARAM_BYTES {
        let (used, most) = (
            bytes - abi::HEADER_BYTES,
            abi::MAX_PARAM_BYTES - abi::HEADER_BYTES,
        );
        let message = format!("the parameters take {used} bytes, and a launch can pass {most}");
        return Err(vec![Diagnostic {
            help: Some("put large values in a buffer".to_owned()),
            ..Diagnostic::new(message)
        }]);
    }
    Ok((
        (0..abi::HEADER_BYTES).step_by(8).chain(offsets).collect(),
        bytes,
    ))
}

/// Lists the messages and locations that a panic can still name.
fn list_panics(program: &Program, kernels: [&Kernel; 2], compiled: &mut Compiled) {
    let (mut messages, mut locations) = (BTreeSet::new(), BTreeSet::new());
    for kernel in kernels {
        for_each_op(kernel, |op| {
            if let Op::Panic { message, .. } = op
                && let index = message.into_raw().into_u32()
                && messages.insert(index)
            {
                compiled
                    .messages
                    .push((index, kernel.module.messages[*message].clone()));
            }
            op.for_each_operand(|operand| {
                if let Operand::Location(location) = *operand
                    && let index = location.into_raw().into_u32()
                    && locations.insert(index)
                {
                    compiled.locations.push((
                        index,
                        program.panic_position(&kernel.module.locations[location]),
                    ));
                }
            });
        });
    }
    compiled.messages.sort_by_key(|entry| entry.0);
    compiled.locations.sort();
}
