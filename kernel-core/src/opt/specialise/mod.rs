//! Makes the versions of a GPU kernel that serve only launches that pass a guard on the host.
//!
//! The guard shows that sizes fit 32 bits and that checks cannot fail. Every other launch runs the
//! general version, so a real fault is still reported exactly.

mod addends;
mod analyse;
mod narrow;
mod sizes;
mod solver;
mod tune;

use super::canonicalise::{Context, canonicalise};
use super::edit::with_function;
use super::remarks::Remarks;
use super::{Settings, properties, verify};
use crate::analysis::{Provenance, size};
use crate::ir::*;
use crate::{Diagnostic, GuardStep, Remark, Report, abi};
use addends::Addends;
use tune::{align, branches, pointers, share, steps, unroll, widen};

/// A larger entry gets no guarded version, which would double a long compilation.
const MAX_ENTRY_SIZE: usize = 12_000;

/// A kernel for the launches that pass `guard`.
#[derive(Clone, Debug)]
pub struct Specialised {
    /// The code.
    pub kernel: Kernel,
    /// What the host tests.
    pub guard: Vec<GuardStep>,
    /// What that test ensures of the launch.
    pub launch: SmallLaunch,
    /// Whether a panic remains in it.
    pub may_panic: bool,
}

/// A launch whose threads an `i32` can count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallLaunch {
    /// It has one thread along every axis after so many.
    pub axes: usize,
    /// Each GPU thread stands for so many neighbours along x, and is told the place of the first.
    pub threads_each: u32,
}

/// The guarded versions of a kernel that has been through the passes: perhaps one with wide accesses,
/// then the plain one.
pub fn specialise(
    general: &Kernel,
    settings: &Settings,
    report: &mut Report,
) -> Result<Vec<Specialised>, Diagnostic> {
    let mut remarks = Remarks::new(general.entry);
    let mut versions = Vec::new();
    if let Some(mut guarded) = remove_checks(general, settings) {
        remarks.note_panics(
            &guarded.kernel,
            "guard",
            "the guarded version may still panic",
        );
        // A kernel that cooperates is launched in whole blocks, so its code stops no spare thread.
        let needs = properties::derive(general);
        let cooperates = needs.uses_barrier || needs.uses_warp;
        let wide = (!cooperates).then(|| widen(&guarded, settings)).flatten();
        tune(&mut guarded.kernel, settings);
        versions.extend(align(wide.unwrap_or_else(|| guarded.clone()), settings));
        versions.push(guarded);
    } else {
        report.remarks.push(Remark {
            pass: "guard",
            position: None,
            message: "it is too large, or has too many sizes, for a guarded version".to_owned(),
        });
    }
    report.remarks.extend(remarks.into_list());
    for version in &versions {
        verify(&version.kernel, "specialise").map_err(|mut errors| errors.remove(0))?;
    }
    Ok(versions)
}

fn remove_checks(general: &Kernel, settings: &Settings) -> Option<Specialised> {
    (size(&general.module.functions[general.entry].body) <= MAX_ENTRY_SIZE).then_some(())?;
    let (mut kernel, axes) = (general.clone(), axes(general, settings));
    let entry = &mut kernel.module.functions[kernel.entry];
    let (addends, launch) = (
        Addends::find(entry),
        analyse::Launch {
            block: settings.block,
            axes,
        },
    );
    let (findings, guard) = analyse::analyse(entry, &kernel.params, &addends, launch)?;
    let steady = narrow::run(entry, &findings, &addends);
    change_entry(&mut kernel, settings, |entry| {
        pointers::run(entry, &steady);
        true
    });
    let may_panic = properties::derive(&kernel).may_panic;
    Some(Specialised {
        kernel,
        guard,
        launch: SmallLaunch {
            axes,
            threads_each: 1,
        },
        may_panic,
    })
}

fn tune(kernel: &mut Kernel, settings: &Settings) {
    change_entry(kernel, settings, share::run);
    let entry = &kernel.module.functions[kernel.entry];
    let provenance = Provenance::new(&kernel.module, entry, &kernel.params);
    change_entry(kernel, settings, |entry| unroll::run(entry, &provenance));
    let entry = &mut kernel.module.functions[kernel.entry];
    branches::run(entry);
    steps::run(entry);
}

/// The version in which a GPU thread does several threads' work, if that pays.
fn widen(guarded: &Specialised, settings: &Settings) -> Option<Specialised> {
    let entry = &guarded.kernel.module.functions[guarded.kernel.entry];
    (guarded.launch.axes == 1 && size(&entry.body) <= widen::MAX_SIZE).then_some(())?;
    let mut streaming = entry.clone();
    let ends = widen::assume_in_range(&mut streaming)?;
    let (module, params) = (&guarded.kernel.module, &guarded.kernel.params[..]);
    canonicalise(&mut streaming, &mut Context::new(module, settings, params));
    let mut entry = entry.clone();
    let threads_each = widen::run(
        &mut entry,
        &streaming,
        &ends,
        settings.target.vector_access_bytes?,
    )?;
    let mut wide = guarded.clone();
    wide.launch.threads_each = threads_each;
    change_entry(&mut wide.kernel, settings, |old| {
        *old = entry;
        true
    });
    Some(wide)
}

/// The version with wide accesses, if it has any, for launches whose addresses allow them.
fn align(mut version: Specialised, settings: &Settings) -> Option<Specialised> {
    let kernel = &mut version.kernel;
    let multiples = align::run(
        &mut kernel.module.functions[kernel.entry],
        &kernel.params,
        version.launch.threads_each,
        settings.target.vector_access_bytes?,
    );
    let (offsets, _) = abi::param_offsets(&kernel.params);
    for (&position, &factor) in &multiples {
        align::require_multiple(&mut version.guard, offsets[position] as u16, factor)?;
    }
    (!multiples.is_empty()).then_some(version)
}

/// Runs a pass on the entry, and cleans it if the pass says that it changed.
fn change_entry(
    kernel: &mut Kernel,
    settings: &Settings,
    pass: impl FnOnce(&mut Function) -> bool,
) {
    with_function(kernel, kernel.entry, |module, function, params| {
        if pass(function) {
            canonicalise(function, &mut Context::new(module, settings, params));
        }
    });
}

/// How many axes the kernel names or its block has. It is seldom launched along the others.
fn axes(kernel: &Kernel, settings: &Settings) -> usize {
    let mut last = settings
        .block
        .and_then(|block| block.iter().rposition(|&threads| threads > 1))
        .unwrap_or(0);
    for function in kernel.module.reachable_functions(kernel.entry) {
        walk(&kernel.module.functions[function].body, &mut |inst| {
            use Query::*;
            if let Op::Query(
                ThreadIdx(axis) | BlockIdx(axis) | BlockDim(axis) | GridDim(axis) | GlobalIdx(axis)
                | GlobalDim(axis),
            ) = inst.op
            {
                last = last.max(axis as usize);
            }
        });
    }
    last + 1
}
