//! The whole compiler, in order.

use super::panics::Tables;
use super::versions::{self, Optimised};
use crate::front::{Entry, ImplicitParam, Program};
use crate::ir::{Inst, Kernel, Op, Query, walk};
use crate::{BufferUse, Compiled, Diagnostic, Job, Param, ParamKind, Properties, Report, abi, opt};

pub fn compile(
    program: &Program,
    job: &Job,
    mut newer_archs: Vec<u32>,
) -> Result<Compiled, Vec<Diagnostic>> {
    let mut report = Report {
        stages: job.config.keep_stages.then(Vec::new),
        ..Report::default()
    };
    let (entry, block) = program.lower(job)?;
    let mut job = job.clone();
    job.kernel.name = entry.name.to_owned();
    let job = &job;
    report.stage("source.ir", || entry.kernel.to_string());

    let settings = |arch| opt::Settings {
        arch,
        block,
        inlining: job.config.inlining,
    };
    let optimise = |arch, report: &mut Report| {
        let mut kernel = entry.kernel.clone();
        opt::run(&mut kernel, &settings(arch), report)
            .map(|properties| Optimised { kernel, properties })
    };
    let lowest = || opt::lowest_arch(&entry.kernel, settings(abi::OLDEST_ARCH));
    let mut gpus = vec![optimise(
        job.config.arch.unwrap_or_else(lowest),
        &mut report,
    )?];
    newer_archs.retain(|&arch| arch > gpus[0].properties.min_arch);
    newer_archs.sort_unstable();
    newer_archs.dedup();
    for arch in newer_archs {
        gpus.push(optimise(arch, &mut Report::default())?);
    }
    // Only these make the CPU's IR differ from the GPU's.
    let asks_arch = any_instruction(&entry.kernel, |inst| inst.op == Op::Query(Query::Arch));
    let differs =
        asks_arch || any_instruction(&entry.kernel, |inst| matches!(inst.op, Op::Simd(..)));
    let mut cpu = differs
        .then(|| optimise(0, &mut Report::default()))
        .transpose()?;
    // A CPU's warps trade matrices through block memory, which must not count against a GPU's.
    if let Some(cpu) = cpu.as_mut().filter(|cpu| cpu.properties.uses_warp) {
        cpu.properties.shared_bytes = 0;
    }

    // All versions take the same parameters, and lowering `Simd` may have added some.
    let longest = gpus.iter().map(|gpu| gpu.kernel.params.len()).max();
    for gpu in &mut gpus {
        if Some(gpu.kernel.params.len()) < longest {
            opt::add_block_params(&mut gpu.kernel);
        }
    }
    let (param_offsets, param_bytes) = param_layout(&gpus[0].kernel)?;

    let mut tables = Tables::default();
    tables.add_messages(&entry.kernel.module, &entry.printed);
    for target in gpus.iter_mut().chain(&mut cpu) {
        tables.add_panics(program, &mut target.kernel, program.has_debug_assertions());
    }
    for gpu in &mut gpus {
        for (_, location) in gpu.kernel.module.locations.iter_mut() {
            location.file = program
                .remapping(&location.file)
                .debuginfo
                .apply(&location.file)
                .into();
        }
    }
    let targets = || gpus.iter().chain(&cpu);
    let properties = targets()
        .map(|target| target.properties)
        .fold(gpus[0].properties, union);
    check_mutable_slices(job, properties)?;

    let cpu_code = cpu.as_ref().unwrap_or(&gpus[0]);
    let code = versions::generate(job, block, &gpus, cpu_code, &mut report)
        .map_err(|error| vec![error])?;
    let offset = |param| live_offset(&entry, param, targets().map(|target| &target.kernel));
    let mut uses = buffer_uses(job, &entry.params, &cpu_code.kernel);
    for gpu in gpus.iter().filter(|_| asks_arch) {
        let others = buffer_uses(job, &entry.params, &gpu.kernel);
        (uses.iter_mut().zip(others)).for_each(|(usage, other)| *usage = other.min(*usage));
    }
    Ok(Compiled {
        ptx: code.ptx,
        versions: code.versions,
        native: code.native,
        properties,
        block,
        output_offset: offset(ImplicitParam::Output),
        scratch_offset: offset(ImplicitParam::Scratch),
        buffer_uses: uses,
        params: entry.params,
        origin: entry.origin,
        assumptions: entry.assumptions,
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
fn live_offset<'a>(
    entry: &Entry,
    param: ImplicitParam,
    mut kernels: impl Iterator<Item = &'a Kernel>,
) -> Option<u64> {
    let (offset, users) = entry.implicit.get(&param)?;
    let is_live = |kernel: &Kernel| {
        any_instruction(kernel, |inst| {
            let mut chain = kernel.module.site_chain(inst.site);
            chain.any(|site| users.contains(&site.function))
        })
    };
    kernels.any(is_live).then_some(*offset)
}

fn buffer_uses(job: &Job, params: &[Param], kernel: &Kernel) -> Vec<BufferUse> {
    let (offsets, _) = abi::param_offsets(&kernel.params);
    let uses = crate::analysis::BufferUses::new(kernel);
    let buffer_use = |(param, &kind): (&Param, &ParamKind)| {
        let Param::Buffer { offset, element } = param else {
            return None;
        };
        let index = offsets.partition_point(|earlier| earlier < offset);
        Some(match uses.of(index, element.size) {
            BufferUse::Replaces if kind != ParamKind::Element => BufferUse::WritesFirst,
            // An element is seldom scratch, so this is an accumulator that some launches reset.
            BufferUse::MayWriteFirst if kind == ParamKind::Element => BufferUse::Keeps,
            found => found,
        })
    };
    (params.iter().zip(&job.param_kinds))
        .filter_map(buffer_use)
        .collect()
}

/// What a launch must allow for, whichever device it is on.
fn union(oldest: Properties, other: Properties) -> Properties {
    Properties {
        min_arch: oldest.min_arch,
        shared_bytes: oldest.shared_bytes.max(other.shared_bytes),
        uses_dynamic_shared: oldest.uses_dynamic_shared || other.uses_dynamic_shared,
        uses_barrier: oldest.uses_barrier || other.uses_barrier,
        uses_warp: oldest.uses_warp || other.uses_warp,
        may_spin: oldest.may_spin || other.may_spin,
        explicit_simd: oldest.explicit_simd || other.explicit_simd,
        may_panic: oldest.may_panic || other.may_panic,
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
