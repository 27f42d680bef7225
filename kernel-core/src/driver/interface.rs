//! Works out what the host must know in order to launch a kernel, whichever target runs it.

use super::Result;
use super::codegen::MachineCode;
use super::panics::Tables;
use super::stages::{Lowered, Targets, any_instruction};
use crate::analysis::BufferUses;
use crate::front::{FrontEnd, ImplicitParam};
use crate::ir::Kernel;
use crate::{BufferUse, Compiled, Diagnostic, Job, Param, ParamKind, Properties, Report, abi};

/// The parts of [`Compiled`] that hold for all targets together.
pub struct Interface {
    properties: Properties,
    param_offsets: Vec<u64>,
    param_bytes: u64,
    output_offset: Option<u64>,
    scratch_offset: Option<u64>,
    buffer_uses: Vec<BufferUse>,
    tables: Tables,
}

impl Interface {
    /// This also numbers the panics in the IR and remaps its paths, so it must precede code generation.
    pub fn new(
        front: &FrontEnd,
        job: &Job,
        lowered: &Lowered,
        targets: &mut Targets,
    ) -> Result<Interface> {
        let (param_offsets, param_bytes) = param_layout(&targets.gpus[0].kernel)?;
        let properties = combined_properties(targets);
        check_mutable_slices(job, properties)?;

        let mut tables = Tables::default();
        tables.add_messages(&lowered.entry.kernel.module, &lowered.entry.printed);
        for gpu in &mut targets.gpus {
            tables.add_panics(front, &mut gpu.kernel);
            remap_paths(front, &mut gpu.kernel);
        }
        if let Some(cpu) = &mut targets.cpu {
            tables.add_panics(front, &mut cpu.kernel);
        }
        Ok(Interface {
            properties,
            param_offsets,
            param_bytes,
            output_offset: live_offset(lowered, ImplicitParam::Output, targets),
            scratch_offset: live_offset(lowered, ImplicitParam::Scratch, targets),
            buffer_uses: combined_buffer_uses(job, lowered, targets),
            tables,
        })
    }

    /// Puts the results of all stages together.
    pub fn package(
        self,
        front: &FrontEnd,
        lowered: Lowered,
        code: MachineCode,
        report: Report,
    ) -> Compiled {
        Compiled {
            ptx: code.ptx,
            versions: code.versions,
            native: code.native,
            properties: self.properties,
            block: lowered.block,
            output_offset: self.output_offset,
            scratch_offset: self.scratch_offset,
            buffer_uses: self.buffer_uses,
            params: lowered.entry.params,
            origin: lowered.entry.origin,
            assumptions: lowered.entry.assumptions,
            param_offsets: self.param_offsets,
            param_bytes: self.param_bytes,
            messages: self.tables.messages.into_iter().collect(),
            locations: self.tables.locations.into_iter().collect(),
            backtraces: self.tables.backtraces.into_iter().collect(),
            cfgs: front.cfgs_used(),
            remarks: report.remarks,
            stages: report.stages.unwrap_or_default(),
        }
    }
}

/// Applies `--remap-path-prefix` to the paths that go into line information.
fn remap_paths(front: &FrontEnd, kernel: &mut Kernel) {
    for (_, location) in kernel.module.locations.iter_mut() {
        location.file = front.debuginfo_path(&location.file).into();
    }
}

/// Where the address of the output or scratch memory goes, if code that uses it has survived the passes.
fn live_offset(lowered: &Lowered, memory: ImplicitParam, targets: &Targets) -> Option<u64> {
    let (offset, users) = lowered.entry.implicit.get(&memory)?;
    let is_live = |kernel: &Kernel| {
        any_instruction(kernel, |inst| {
            let mut chain = kernel.module.site_chain(inst.site);
            chain.any(|site| users.contains(&site.function))
        })
    };
    targets.kernels().any(is_live).then_some(*offset)
}

/// For each buffer, the use that keeps most of its old contents on any target.
fn combined_buffer_uses(job: &Job, lowered: &Lowered, targets: &Targets) -> Vec<BufferUse> {
    let mut uses = buffer_uses(job, &lowered.entry.params, targets.for_cpu().0);
    if lowered.queries_target() {
        for gpu in &targets.gpus {
            let others = buffer_uses(job, &lowered.entry.params, &gpu.kernel);
            (uses.iter_mut().zip(others)).for_each(|(usage, other)| *usage = other.min(*usage));
        }
    }
    uses
}

fn buffer_uses(job: &Job, params: &[Param], kernel: &Kernel) -> Vec<BufferUse> {
    let (offsets, _) = abi::param_offsets(&kernel.params);
    let uses = BufferUses::new(kernel);
    let buffer_use = |(param, &kind): (&Param, &ParamKind)| {
        let Param::Buffer { offset, element } = param else {
            return None;
        };
        let index = offsets.partition_point(|earlier| earlier < offset);
        Some(match uses.of(index, element.size) {
            BufferUse::Replaces if kind != ParamKind::Element => BufferUse::WritesFirst,
            // An element is seldom a temporary, so this is an accumulator that some launches reset.
            BufferUse::MayWriteFirst if kind == ParamKind::Element => BufferUse::Keeps,
            found => found,
        })
    };
    (params.iter().zip(&job.param_kinds))
        .filter_map(buffer_use)
        .collect()
}

/// What a launch must allow for, whichever device it is on.
fn combined_properties(targets: &Targets) -> Properties {
    let gpus = targets.gpus.iter().map(|gpu| gpu.properties);
    let mut all = Properties {
        min_arch: targets.gpus[0].target.arch,
        ..Properties::default()
    };
    for one in gpus.chain(targets.cpu.iter().map(|cpu| cpu.properties)) {
        all.shared_bytes = all.shared_bytes.max(one.shared_bytes);
        all.uses_dynamic_shared |= one.uses_dynamic_shared;
        all.uses_barrier |= one.uses_barrier;
        all.uses_warp |= one.uses_warp;
        all.may_spin |= one.may_spin;
        all.explicit_simd |= one.explicit_simd;
        all.may_panic |= one.may_panic;
    }
    all
}

/// A thread that waits would hold its `&mut [T]` while other threads use theirs.
fn check_mutable_slices(job: &Job, properties: Properties) -> Result<()> {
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
fn param_layout(kernel: &Kernel) -> Result<(Vec<u64>, u64)> {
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
