//! A kernel after the front end, and after the passes.

use super::Result;
use crate::analysis::walk_kernel;
use crate::front::{Entry, FrontEnd};
use crate::ir::{Capability, Inst, Kernel, Op, Query, TargetQuery};
use crate::target::{self, Cpu, EntryPoint, Nvptx, Target};
use crate::{
    Config, Diagnostic, Format, Inlining, Job, KernelItem, Properties, Report, Request, Role, opt,
};

/// The front end's IR, which is the same for every target.
pub struct Lowered {
    pub entry: Entry,
    /// The block size, if it is fixed.
    pub block: Option<[u32; 3]>,
    config: Config,
}

/// The IR after the passes for one target.
pub struct Optimised<T> {
    pub target: T,
    pub kernel: Kernel,
    /// What the kernel needs, in terms of the launch's threads.
    pub properties: Properties,
    /// What the back end needs, in terms of the target's threads. These are the lanes of a launch's
    /// threads if the kernel is explicit-SIMD.
    pub settings: target::Settings,
}

/// A kernel after the passes for each of its targets.
pub struct Targets {
    /// From the oldest to the newest. There is at least one.
    pub gpus: Vec<Optimised<Nvptx>>,
    /// `None` if the CPU shares the IR of the oldest GPU.
    pub cpu: Option<Optimised<Cpu>>,
}

impl Lowered {
    /// Runs the front end on a kernel.
    pub fn kernel(front: &FrontEnd, job: &Job, report: &mut Report) -> Result<Lowered> {
        let (entry, block) = front.lower(job)?;
        report.stage("source.ir", || entry.kernel.to_string());
        let config = job.config.clone();
        Ok(Lowered {
            entry,
            block,
            config,
        })
    }

    /// Runs the front end on the kernel or plain function of a request.
    pub fn request(front: &FrontEnd, request: &Request) -> Result<(Lowered, EntryPoint)> {
        let refuse = |message| Err(vec![Diagnostic::new(message)]);
        let mut job = Job {
            kernel: KernelItem {
                name: request.function.clone(),
                position: None,
                body: None,
            },
            generic_args: request.generic_args.clone(),
            param_kinds: Vec::new(),
            config: request.config.clone(),
        };
        if let Role::Kernel(kinds) = &request.role {
            job.param_kinds.clone_from(kinds);
            let lowered = Lowered::kernel(front, &job, &mut Report::default())?;
            return Ok((lowered, EntryPoint::Kernel));
        }
        if job.config.inlining == Inlining::Force {
            return refuse("forced inlining would leave nothing of a plain function");
        }
        let entry = front.lower_function(&job)?;
        if !entry.implicit.is_empty() && request.format != Format::Ir {
            return refuse("a plain function cannot print or use scratch memory");
        }
        // If the function could not be lowered, the passes report why.
        let point = entry
            .function
            .map_or(EntryPoint::Kernel, EntryPoint::Function);
        let (block, config) = (None, job.config);
        Ok((
            Lowered {
                entry,
                block,
                config,
            },
            point,
        ))
    }

    /// The GPU that the job names, or else the oldest that can run the kernel's inline PTX.
    pub fn oldest_gpu(&self) -> Nvptx {
        if let Some(arch) = self.config.arch {
            return Nvptx { arch }.max(Nvptx::OLDEST);
        }
        // A newer `arch()` may select other instructions, which may be newer still.
        let mut gpu = Nvptx::OLDEST;
        while let Some(arch) = opt::required_ptx_arch(&self.entry.kernel, &self.pass_settings(&gpu))
        {
            gpu = Nvptx { arch };
        }
        gpu
    }

    /// Runs the passes for one target.
    pub fn optimise<T: Target>(&self, target: T, report: &mut Report) -> Result<Optimised<T>> {
        let mut kernel = self.entry.kernel.clone();
        let properties = opt::run(&mut kernel, &self.pass_settings(&target), report)?;
        let mut settings = target::Settings {
            name: self.entry.name.to_owned(),
            properties,
            block: self.block,
            small: None,
            config: self.config.clone(),
        };
        if let Some(spread) = properties.spread()
            && target.info().has(Capability::HardwareWarps)
        {
            settings.properties.uses_warp = true;
            settings.block = opt::physical_block(spread, self.block);
        }
        Ok(Optimised {
            target,
            kernel,
            properties,
            settings,
        })
    }

    fn pass_settings(&self, target: &impl Target) -> opt::Settings {
        opt::Settings {
            target: target.info(),
            block: self.block,
            inlining: self.config.inlining,
        }
    }

    /// Whether the kernel's own code may differ between targets.
    pub fn queries_target(&self) -> bool {
        any_instruction(
            &self.entry.kernel,
            |inst| matches!(inst.op, Op::Query(Query::Target(query)) if query != TargetQuery::IsDevice),
        )
    }
}

impl Targets {
    /// Runs the passes for the oldest GPU, for the GPUs `newer_archs` and, if its IR would differ, for
    /// the CPU. Only the first run adds to the report.
    pub fn optimise(
        lowered: &Lowered,
        newer_archs: &[u32],
        report: &mut Report,
    ) -> Result<Targets> {
        let oldest = lowered.oldest_gpu();
        let mut gpus = vec![lowered.optimise(oldest, report)?];
        let newer = newer_archs.iter().map(|&arch| Nvptx { arch });
        for gpu in std::collections::BTreeSet::from_iter(newer.filter(|&gpu| gpu > oldest)) {
            gpus.push(lowered.optimise(gpu, &mut Report::default())?);
        }
        // All versions take the same parameters, and lowering `Simd` may have added some.
        let most_params = gpus.iter().map(|gpu| gpu.kernel.params.len()).max();
        for gpu in &mut gpus {
            if Some(gpu.kernel.params.len()) < most_params {
                opt::add_block_params(&mut gpu.kernel);
            }
        }

        let uses_simd = any_instruction(&lowered.entry.kernel, |inst| {
            matches!(inst.op, Op::Simd(..))
        });
        let mut cpu = (uses_simd || lowered.queries_target())
            .then(|| lowered.optimise(Cpu, &mut Report::default()))
            .transpose()?;
        // A CPU's warps trade matrices through block memory, which must not count against a GPU's.
        if let Some(cpu) = cpu.as_mut().filter(|cpu| cpu.properties.uses_warp) {
            cpu.properties.shared_bytes = 0;
            cpu.settings.properties.shared_bytes = 0;
        }
        Ok(Targets { gpus, cpu })
    }

    /// The IR and settings for the CPU's back end.
    pub fn for_cpu(&self) -> (&Kernel, &target::Settings) {
        match &self.cpu {
            Some(cpu) => (&cpu.kernel, &cpu.settings),
            None => (&self.gpus[0].kernel, &self.gpus[0].settings),
        }
    }

    /// Each distinct copy of the IR.
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        let gpus = self.gpus.iter().map(|gpu| &gpu.kernel);
        gpus.chain(self.cpu.iter().map(|cpu| &cpu.kernel))
    }
}

/// Whether `test` holds for an instruction of a function that the kernel reaches.
pub fn any_instruction(kernel: &Kernel, test: impl Fn(&Inst) -> bool) -> bool {
    let mut found = false;
    walk_kernel(kernel, |_, inst| found |= test(inst));
    found
}
