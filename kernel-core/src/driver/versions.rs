//! Makes the machine code of a kernel: each version for each GPU, and the CPU's.

use super::threads;
use crate::ir::Kernel;
use crate::target::{self, Cpu, Gpu, Target};
use crate::{Diagnostic, GuardStep, Job, Native, Properties, Ptx, Report, Version, opt};

/// A kernel that has been through the passes for one target.
#[derive(Clone)]
pub struct Optimised {
    pub kernel: Kernel,
    pub properties: Properties,
}

/// What the back ends make of a kernel; see [`crate::Compiled`].
pub struct MachineCode {
    pub ptx: Ptx,
    pub versions: Vec<Version>,
    pub native: Option<Native>,
}

/// `gpus` run from the oldest to the newest. The back ends work side by side.
pub fn generate(
    job: &Job,
    block: Option<[u32; 3]>,
    gpus: &[Optimised],
    cpu: &Optimised,
    report: &mut Report,
) -> Result<MachineCode, Diagnostic> {
    let settings = |target: &Optimised| target::Settings::new(job, target.properties, block);
    std::thread::scope(|scope| {
        let mut fork = report.fork();
        let native = threads::start(scope, move || {
            (Cpu.compile(&cpu.kernel, &settings(cpu), &mut fork), fork)
        });
        let mut versions = Vec::new();
        for (position, gpu) in gpus.iter().enumerate() {
            let mut fork = report.fork();
            let guarded = threads::start(scope, move || {
                (
                    guarded(&gpu.kernel, &settings(gpu).on_gpu(), &mut fork),
                    fork,
                )
            });
            let mut fork = report.fork();
            let general = version(&gpu.kernel, &settings(gpu).on_gpu(), Vec::new(), &mut fork)?;
            let (guarded, guarded_fork) = guarded();
            versions.splice(..0, guarded?.into_iter().chain([general]));
            fork.join(guarded_fork, "");
            match position {
                0 => report.join(fork, ""),
                _ => report.join(fork, &format!("sm_{}.", gpu.properties.min_arch)),
            }
        }
        let general = versions.pop().expect("there is a GPU");
        let (native, fork) = native();
        report.join(fork, "");
        Ok(MachineCode {
            ptx: general.ptx,
            versions,
            native: native?,
        })
    })
}

fn version(
    kernel: &Kernel,
    settings: &target::Settings,
    guard: Vec<GuardStep>,
    report: &mut Report,
) -> Result<Version, Diagnostic> {
    Ok(Version {
        ptx: Gpu.compile(kernel, settings, report)?,
        arch: settings.properties.min_arch,
        guard,
        coarsening: settings.small.map_or(1, |small| small.threads_each),
        may_panic: settings.properties.may_panic,
    })
}

/// The versions that a guard selects, best first.
fn guarded(
    general: &Kernel,
    settings: &target::Settings,
    report: &mut Report,
) -> Result<Vec<Version>, Diagnostic> {
    let target = opt::Settings {
        arch: settings.properties.min_arch,
        block: settings.block,
        inlining: settings.config.inlining,
    };
    let mut versions = Vec::new();
    let specialised = opt::specialise(general, &target, report)?;
    let names = &["wide.", "guarded."][2 - specialised.len()..];
    for (special, name) in specialised.into_iter().zip(names) {
        let settings = target::Settings {
            properties: Properties {
                may_panic: special.may_panic,
                ..settings.properties
            },
            small: Some(special.launch),
            ..settings.clone()
        };
        let mut fork = report.fork();
        fork.stage("ir", || special.kernel.to_string());
        fork.stage("guard.txt", || GuardStep::describe(&special.guard));
        versions.push(version(
            &special.kernel,
            &settings,
            special.guard,
            &mut fork,
        )?);
        report.join(fork, name);
    }
    Ok(versions)
}
