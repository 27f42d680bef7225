//! Runs the back ends side by side: each version for each GPU, and the CPU's code.

use super::stages::{Optimised, Targets};
use super::threads;
use crate::ir::Kernel;
use crate::target::{Cpu, Nvptx, Settings, Target};
use crate::{Diagnostic, GuardStep, Native, Ptx, Report, Version, opt};

/// What the back ends make of a kernel; see [`crate::Compiled`].
pub struct MachineCode {
    pub ptx: Ptx,
    pub versions: Vec<Version>,
    pub native: Option<Native>,
}

pub fn generate(targets: &Targets, report: &mut Report) -> super::Result<MachineCode> {
    let empty = &report.fork();
    let code = std::thread::scope(|scope| {
        let (kernel, settings) = targets.for_cpu();
        let native = threads::start_back_end(scope, kernel, move || {
            let mut report = empty.fork();
            (Cpu.compile(kernel, settings, &mut report), report)
        });
        let mut versions = Vec::new();
        for (position, gpu) in targets.gpus.iter().enumerate() {
            let guarded = threads::start_back_end(scope, &gpu.kernel, move || {
                let mut report = empty.fork();
                (guarded_versions(gpu, &mut report), report)
            });
            let mut gpu_report = report.fork();
            let general = version(
                gpu.target,
                &gpu.kernel,
                &gpu.settings,
                ("general", Vec::new()),
                &mut gpu_report,
            )?;
            let (guarded, guarded_report) = guarded();
            // The best version comes first: the newest GPU, and guarded before general.
            versions.splice(..0, guarded?.into_iter().chain([general]));
            gpu_report.join(guarded_report, "");
            match position {
                0 => report.join(gpu_report, ""),
                _ => report.join(gpu_report, &format!("sm_{}.", gpu.target.arch)),
            }
        }
        let general = versions.pop().expect("there is a GPU");
        let (native, cpu_report) = native();
        report.join(cpu_report, "");
        Ok(MachineCode {
            ptx: general.ptx,
            versions,
            native: native?,
        })
    });
    code.map_err(|error| vec![error])
}

fn version(
    gpu: Nvptx,
    kernel: &Kernel,
    settings: &Settings,
    (name, guard): (&str, Vec<GuardStep>),
    report: &mut Report,
) -> Result<Version, Diagnostic> {
    Ok(Version {
        ptx: gpu.compile(kernel, settings, report)?,
        name: name.to_owned(),
        arch: gpu.arch,
        guard,
        coarsening: settings.small.map_or(1, |small| small.coarsening),
        may_panic: settings.properties.may_panic,
    })
}

/// The versions that a guard selects, best first.
fn guarded_versions(
    general: &Optimised<Nvptx>,
    report: &mut Report,
) -> Result<Vec<Version>, Diagnostic> {
    let pass_settings = opt::Settings {
        target: general.target.info(),
        block: general.settings.block,
        inlining: general.settings.config.inlining,
    };
    let mut versions = Vec::new();
    for special in opt::specialise(&general.kernel, &pass_settings, report)? {
        let mut settings = general.settings.clone();
        settings.properties.may_panic = special.may_panic;
        settings.small = Some(special.launch);
        let mut own_report = report.fork();
        own_report.stage("ir", || special.kernel.to_string());
        own_report.stage("guard.txt", || {
            GuardStep::describe(&special.guard, &[]).join("\n") + "\n"
        });
        let version = version(
            general.target,
            &special.kernel,
            &settings,
            (special.kind.name(), special.guard),
            &mut own_report,
        );
        versions.push(version?);
        report.join(own_report, &format!("{}.", special.kind.name()));
    }
    Ok(versions)
}
