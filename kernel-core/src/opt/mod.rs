//! The middle end: every pass between the front end and the back ends.
//!
//! [`run`] takes a kernel through these stages, once for each target. A pass learns about the
//! target only from [`Settings::target`].
//!
//! | stage | what it does | dump |
//! | --- | --- | --- |
//! | `canonicalise::sroa` | Turns the front end's stack slots into SSA values. | `sroa.ir` |
//! | `fold` | Propagates constants through calls, removes dead branches, and devirtualises. | `fold.ir` |
//! | `validate` | Reports what is left that a device cannot run. | |
//! | `inline` | Inlines by the kernel's mode and a cost model. | |
//! | `convergence` | Proves or checks that threads reach barriers and warp operations together. | `inline.ir` |
//! | `simd` | Lowers an explicit-SIMD kernel's vectors to warps, on a target that has them. | `simd.ir` |
//! | `late` | Full unrolling, loop-invariant code motion, if-conversion, and checks of recursion. | `optimise.ir` |
//!
//! Validation follows folding, so that dead code is forgiven. It precedes inlining, so that no
//! inlining mode changes what compiles. The driver may then call [`specialise()`] on the result, to
//! make the guarded versions.
//!
//! The stages share `canonicalise`, which repeats SROA, value numbering, dead-code elimination and
//! jump threading after each change. `edit` has the tools for changing code, `remarks` collects
//! what users are told, and `properties` sums up a kernel for the runtime. The analyses are in
//! `crate::analysis`.

mod canonicalise;
mod convergence;
pub mod edit;
mod fold;
mod inline;
mod inline_ptx;
mod late;
mod properties;
mod remarks;
mod simd;
mod specialise;
mod validate;

pub use inline_ptx::required_ptx_arch;
pub use late::recursion::MAX_RECURSION_DEPTH;
pub use simd::{add_block_params, physical_block};
pub use specialise::{SmallLaunch, specialise};

use crate::ir::{self, Kernel, TargetInfo};
use crate::{Diagnostic, Inlining, Properties, Report};
use remarks::Remarks;

/// What the passes know of the job and its target.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// What the target can do.
    pub target: TargetInfo,
    /// The block size, if it is fixed.
    pub block: Option<[u32; 3]>,
    /// Which calls are inlined.
    pub inlining: Inlining,
}

/// Runs the pipeline on a kernel from the front end, and leaves it ready for a back end.
pub fn run(
    kernel: &mut Kernel,
    settings: &Settings,
    report: &mut Report,
) -> Result<Properties, Vec<Diagnostic>> {
    let mut remarks = Remarks::new(kernel.entry);
    verify(kernel, "the front end")?;

    canonicalise::sroa::run_on_kernel(kernel);
    keep_stage(kernel, "sroa", report)?;
    fold::run(kernel, settings, &mut remarks);
    keep_stage(kernel, "fold", report)?;
    validate::run(kernel, settings)?;
    let explicit_simd = simd::prepare(kernel, settings, &mut remarks)?;
    let folded = convergence::applies(kernel).then(|| kernel.clone());
    let decisions = inline::run(kernel, settings, &mut remarks)?;
    if let Some(folded) = folded {
        convergence::run(kernel, folded, settings)?;
    }
    late::requested_unroll::run(kernel, settings)?;
    keep_stage(kernel, "inline", report)?;
    let mut settings = *settings;
    if let Some(simd) = &explicit_simd {
        settings = simd.lower(kernel, &settings, &mut remarks);
        keep_stage(kernel, "simd", report)?;
    }
    let settings = &settings;
    late::run(kernel, settings);
    explicit_simd.iter().for_each(|simd| simd.finish(kernel));
    decisions.check_calls(kernel, &mut remarks)?;
    late::recursion::limit_depth(kernel);
    late::spin_limit::run(kernel);
    keep_stage(kernel, "optimise", report)?;

    verify(kernel, "the passes")?;
    remarks.note_panics(kernel, "checks", "this may still panic");
    report.remarks.extend(remarks.into_list());
    let properties = properties::derive(kernel);
    Ok(explicit_simd.map_or(properties, |simd| simd.properties(properties)))
}

/// If dumps are wanted, records the IR after `pass` and verifies it.
fn keep_stage(kernel: &Kernel, pass: &str, report: &mut Report) -> Result<(), Vec<Diagnostic>> {
    report.stage(&format!("{pass}.ir"), || kernel.to_string());
    report
        .stages
        .as_ref()
        .map_or(Ok(()), |_| verify(kernel, pass))
}

fn verify(kernel: &Kernel, author: &str) -> Result<(), Vec<Diagnostic>> {
    ir::verify(kernel).map_err(|error| {
        vec![Diagnostic::internal(format!(
            "internal compiler error: invalid IR from {author}: {error}"
        ))]
    })
}
