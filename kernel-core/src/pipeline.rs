//! The whole compiler, in order.

use crate::back::{self, Cpu, Gpu, Target};
use crate::front::{Ambient, Entry, Program};
use crate::ir::{Inst, Kernel, Op, Query, walk};
use crate::panics::Tables;
use crate::{Compiled, Diagnostic, Job, ParamKind, Properties, Report, abi, passes};

/// The oldest GPU that code is made for.
pub const LOWEST_ARCH: u32 = 75;

pub fn compile(program: &Program, job: &Job) -> Result<Compiled, Vec<Diagnostic>> {
    let mut report = Report {
        stages: job.config.keep_stages.then(Vec::new),
        ..Report::default()
    };
    let (entry, block) = program.lower(job)?;
    let (param_offsets, param_bytes) = param_layout(&entry.kernel)?;
    report.stage("source.ir", || entry.kernel.to_string());

    let optimise = |arch, report: &mut Report| {
        let (mut kernel, inlining) = (entry.kernel.clone(), job.config.inlining);
        passes::run(
            &mut kernel,
            &passes::Settings {
                arch,
                block,
                inlining,
            },
            report,
        )
        .map(|properties| (kernel, properties))
    };
    let mut targets = vec![optimise(
        job.config.arch.unwrap_or(LOWEST_ARCH),
        &mut report,
    )?];
    // Only `arch()` makes the CPU's IR differ from the GPU's.
    if any_instruction(&entry.kernel, |inst| inst.op == Op::Query(Query::Arch)) {
        targets.push(optimise(0, &mut Report::default())?);
    }
    let mut tables = Tables::default();
    tables.add_messages(&entry.kernel.module, &entry.printed);
    for (kernel, _) in &mut targets {
        tables.add_panics(program, kernel, program.has_debug_assertions());
    }

    let (gpu, cpu) = (&targets[0], &targets[targets.len() - 1]);
    let properties = union(gpu.1, cpu.1);
    check_mutable_slices(job, properties)?;
    let ptx = Gpu
        .compile(&gpu.0, &back::Settings::new(job, gpu.1, block), &mut report)
        .map_err(|error| vec![error])?;
    let native = Cpu
        .compile(&cpu.0, &back::Settings::new(job, cpu.1, block), &mut report)
        .map_err(|error| vec![error])?;

    let offset = |ambient| live_offset(&entry, ambient, [&gpu.0, &cpu.0]);
    Ok(Compiled {
        ptx,
        native,
        properties,
        block,
        output_offset: offset(Ambient::Output),
        scratch_offset: offset(Ambient::Scratch),
        params: entry.params,
        origin: entry.origin,
        param_offsets,
        param_bytes,
        messages: tables.messages.into_iter().collect(),
        locations: tables.locations.into_iter().collect(),
        backtraces: tables.backtraces.into_iter().collect(),
        cfgs: program.cfgs_used(),
        remarks: report.remarks,
        stages: report.stages.unwrap_or_default(),
    })
}

fn any_instruction(kernel: &Kernel, test: impl Fn(&Inst) -> bool) -> bool {
    let mut found = false;
    for function in kernel.module.reachable_functions(kernel.entry) {
        walk(&kernel.module.functions[function].body, &mut |inst| {
            found |= test(inst)
        });
    }
    found
}

/// Where the address of a launch's memory goes, if code that uses it has survived the passes.
fn live_offset(entry: &Entry, ambient: Ambient, kernels: [&Kernel; 2]) -> Option<u64> {
    let (offset, askers) = entry.ambients.get(&ambient)?;
    let is_live = |kernel: &Kernel| {
        any_instruction(kernel, |inst| {
            let sites = &kernel.module.sites;
            let mut chain = std::iter::successors(Some(inst.site), |&site| sites[site].inlined_at);
            chain.any(|site| askers.contains(&sites[site].function))
        })
    };
    kernels.into_iter().any(is_live).then_some(*offset)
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
