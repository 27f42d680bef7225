//! Function versioning: makes faster versions of a GPU kernel, for the launches that pass a test on
//! the host.
//!
//! Safe Rust checks every index and counts in 64 bits, and both are costly on a GPU. Whether a
//! check can fail usually depends only on the launch's size and arguments, so the host can decide
//! that once for all threads. That test is the *guard*. A launch that passes it runs a *guarded
//! version*, which lacks those checks and computes its indices in 32 bits. Any other launch runs
//! the *general version*, so a real error is still reported exactly.
//!
//! # From checks to a guard
//!
//! ```text
//! fn difference(x: &[f32], out: &mut f32) { *out = x[index() + 1] - x[index()]; }
//!
//! %i = index
//! %j = add %i, 1
//! if !(%j < %len) { panic }
//! if !(%i < %len) { panic }
//! .. load x + 4 * %j .. load x + 4 * %i ..
//! ```
//!
//! 1. `ranges` walks the code and describes each integer by a polynomial. Here `%i` is a variable
//!    `i` with `0 <= i <= threads - 1`, and `%j` is `i + 1`. It puts `threads` and `len` under a
//!    limit of 2^31 - 2^24 in the guard. That leaves room to add a constant in an `i32`, so `i + 1`
//!    cannot wrap.
//! 2. The first check passes if `len - i - 2 >= 0`. The `solver` eliminates `i`, which the host
//!    does not know, by substituting its upper bound. That leaves `len - threads - 1 >= 0`, which
//!    joins the guard, and the check goes. The second check follows from the first, so it adds
//!    nothing.
//! 3. `narrow` redoes the index arithmetic in 32 bits, where `ranges` has proved that it fits. With
//!    `constant_offsets`, it also turns the address of `x[i + 1]` into that of `x[i]` plus 4 bytes.
//! 4. The passes in `tune` strength-reduce and unroll loops, and tidy branches.
//!
//! ```text
//! guard:  threads <= 2^31 - 2^24,  len <= 2^31 - 2^24,  len - threads - 1 >= 0,
//!         one thread along y and z
//!
//! %p = x + 4 * extend(truncate(index))
//! .. load %p + 4 .. load %p ..
//! ```
//!
//! A check that the solver cannot handle, such as one on a loaded index, simply stays.
//!
//! A condition may be stricter than its check, so that a correct launch can fail it. The kernel then
//! gets another guarded version, which keeps the checks whose conditions are the least certain and
//! still has everything else. `ranges::certainty` explains this.
//!
//! If a thread's accesses could merge into vector accesses, perhaps after thread coarsening, there
//! is also a *wide* version. Its guard further requires the buffers to be aligned. Only the entry
//! function is changed, so checks in functions that were not inlined stay too.

mod constant_offsets;
mod narrow;
mod ranges;
mod solver;
mod tune;

use super::canonicalise::{Context, canonicalise};
use super::edit::with_function;
use super::late::full_unroll;
use super::remarks::Remarks;
use super::{Settings, properties, verify};
use crate::analysis::{Memory, Provenance, size, walk_kernel};
use crate::ir::*;
use crate::{Diagnostic, GuardStep, Remark, Report};
use constant_offsets::ConstantOffsets;
use ranges::Certainty;
use tune::unroll::Safety;
use tune::{align, coarsen, hoist, merge_branches, merge_loads, sink, strength_reduce, unroll};

/// A larger entry gets no guarded version, since that would double an already long compilation.
const MAX_ENTRY_SIZE: usize = 12_000;

/// A version of a kernel, for the launches that pass `guard`.
#[derive(Clone, Debug)]
pub struct Specialised {
    /// Which version this is.
    pub kind: VersionKind,
    /// The code.
    pub kernel: Kernel,
    /// What the host tests.
    pub guard: Vec<GuardStep>,
    /// What the guard ensures about the launch.
    pub launch: SmallLaunch,
    /// Whether the code can still panic.
    pub may_panic: bool,
}

/// The kinds of version that have a guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VersionKind {
    /// It has fewer checks than the general version, and 32-bit indices.
    Guarded,
    /// It also has vector accesses, for which its guard tests alignments.
    Wide,
    /// It is like `Guarded`, but keeps the checks whose conditions are doubtful.
    Likely,
    /// It keeps every check whose condition a correct launch could fail.
    Exact,
}

impl VersionKind {
    /// Its name in dumps and messages.
    pub fn name(self) -> &'static str {
        match self {
            VersionKind::Guarded => "guarded",
            VersionKind::Wide => "wide",
            VersionKind::Likely => "likely",
            VersionKind::Exact => "exact",
        }
    }
}

/// A launch whose threads an `i32` can count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallLaunch {
    /// The launch has one thread along every axis after the first `axes`.
    pub axes: usize,
    /// Each GPU thread does the work of this many consecutive threads along x. Its `index()` is
    /// that of the first.
    pub coarsening: u32,
}

/// Makes the versions of an optimised kernel that have guards, best first.
pub fn specialise(
    general: &Kernel,
    settings: &Settings,
    report: &mut Report,
) -> Result<Vec<Specialised>, Diagnostic> {
    let mut unrolled = general.clone();
    change_entry(&mut unrolled, settings, full_unroll::run_for_checks);
    let is_small = size(&unrolled.module.functions[general.entry].body) <= MAX_ENTRY_SIZE;
    let general = if is_small { &unrolled } else { general };
    let Some((mut guarded, mut certainty)) =
        eliminate_checks(general, settings, Certainty::Doubtful)
    else {
        report.remarks.push(Remark {
            pass: "guard",
            position: None,
            message: "it is too large, or has too many sizes, for a guarded version".to_owned(),
        });
        return Ok(Vec::new());
    };
    let mut remarks = Remarks::new(general.entry);
    let lead = "the guarded version may still panic";
    remarks.note_panics(&guarded.kernel, "guard", lead);
    report.remarks.extend(remarks.into_list());

    let coarsened = coarsened(general, &guarded, settings);
    tune(&mut guarded.kernel, settings);
    let wide = aligned(coarsened.unwrap_or_else(|| guarded.clone()), settings);
    let mut versions: Vec<_> = wide.into_iter().chain([guarded]).collect();
    while let Some(least_allowed) = certainty.next()
        && let Some((mut fallback, least_used)) = eliminate_checks(general, settings, least_allowed)
    {
        certainty = least_used;
        fallback.kind = match certainty {
            Certainty::Exact => VersionKind::Exact,
            _ => VersionKind::Likely,
        };
        if versions
            .last()
            .is_some_and(|last| last.guard != fallback.guard)
        {
            tune(&mut fallback.kernel, settings);
            versions.push(fallback);
        }
    }
    for version in &versions {
        verify(&version.kernel, "specialise").map_err(|mut errors| errors.remove(0))?;
    }
    Ok(versions)
}

/// A guarded version, with its checks eliminated and its indices narrowed, and the certainty of its
/// guard.
fn eliminate_checks(
    general: &Kernel,
    settings: &Settings,
    least_allowed: Certainty,
) -> Option<(Specialised, Certainty)> {
    (size(&general.module.functions[general.entry].body) <= MAX_ENTRY_SIZE).then_some(())?;
    let (mut kernel, axes) = (general.clone(), axes(general, settings));
    let [inputs, cautious] = [least_allowed, Certainty::Exact]
        .map(|certainty| ranges::Inputs::new(general, settings.block, axes, certainty));
    let entry = &mut kernel.module.functions[kernel.entry];
    let of_limits = match inputs.is_stricter_than(&cautious, entry) {
        true => Certainty::Likely,
        false => Certainty::Exact,
    };
    let constant_offsets = ConstantOffsets::find(entry);
    let found = ranges::eliminate_checks(entry, &inputs, &constant_offsets, least_allowed)?;
    change_entry(&mut kernel, settings, |entry| {
        let affine = narrow::run(entry, &found.proved, &constant_offsets);
        strength_reduce::run(entry, affine);
        true
    });
    let coarsening = 1;
    let version = Specialised {
        kind: VersionKind::Guarded,
        may_panic: properties::derive(&kernel).may_panic,
        kernel,
        guard: found.guard,
        launch: SmallLaunch { axes, coarsening },
    };
    Some((version, found.certainty.min(of_limits)))
}

fn tune(kernel: &mut Kernel, settings: &Settings) {
    change_entry(kernel, settings, hoist::run);
    let entry = &kernel.module.functions[kernel.entry];
    let provenance = Provenance::new(&kernel.module, entry, &kernel.params);
    let safety = match kernel.module.has_unsafe_code {
        true => Safety::Unknown,
        false => Safety::Checked,
    };
    change_entry(kernel, settings, |entry| {
        unroll::run(entry, &provenance, safety)
    });
    let entry = &mut kernel.module.functions[kernel.entry];
    merge_branches::run(entry);
    sink::run(entry);
    tune::group_slow_paths::run(kernel);
}

/// The guarded version after thread coarsening, if that applies and pays.
fn coarsened(general: &Kernel, guarded: &Specialised, settings: &Settings) -> Option<Specialised> {
    // A kernel that cooperates is launched in whole blocks, so it has no code to stop the GPU
    // threads that coarsening leaves without work.
    let needs = properties::derive(general);
    (guarded.launch.axes == 1 && !needs.uses_barrier && !needs.uses_warp).then_some(())?;
    let (entry, factor) = coarsen::run(&guarded.kernel, settings)?;
    let mut version = guarded.clone();
    version.launch.coarsening = factor;
    change_entry(&mut version.kernel, settings, |old| {
        *old = entry;
        true
    });
    Some(version)
}

/// The wide version, if requiring aligned arguments would give `version` any vector access.
fn aligned(mut version: Specialised, settings: &Settings) -> Option<Specialised> {
    let entry = version.kernel.entry;
    let vector_bytes = settings.target.vector_access_bytes?;
    let multiples = align::run(&mut version.kernel, version.launch.coarsening, vector_bytes);
    align::add_to_guard(&mut version.guard, &version.kernel.params, &multiples)?;
    version.kind = VersionKind::Wide;
    with_function(&mut version.kernel, entry, |module, function, params| {
        let provenance = Provenance::new(module, function, params);
        let read_only = |address| provenance.memory(address).is_within(Memory::ReadOnlyBuffer);
        merge_loads::run(function, read_only);
    });
    (!multiples.is_empty()).then_some(version)
}

/// Runs a pass on the entry, and canonicalises the result if the pass returns true.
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

/// How many axes the kernel asks about or its fixed block has. It is seldom launched along others.
fn axes(kernel: &Kernel, settings: &Settings) -> usize {
    let block = settings.block.unwrap_or([1; 3]);
    let mut last = block.iter().rposition(|&threads| threads > 1).unwrap_or(0);
    walk_kernel(kernel, |_, inst| {
        use Query::*;
        if let Op::Query(
            ThreadIdx(axis) | BlockIdx(axis) | BlockDim(axis) | GridDim(axis) | GlobalIdx(axis)
            | GlobalDim(axis),
        ) = inst.op
        {
            last = last.max(axis as usize);
        }
    });
    last + 1
}
