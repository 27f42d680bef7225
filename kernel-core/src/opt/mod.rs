//! Everything between the front end and the back ends.

mod canonicalise;
mod convergence;
mod edit;
mod fold;
mod inline;
mod inline_ptx;
mod late;
mod properties;
mod remarks;
mod simd;
mod specialise;
mod validate;

pub use inline::MAX_INLINED_SIZE;
pub use inline_ptx::required_ptx_arch;
pub use late::recursion::MAX_RECURSION_DEPTH;
pub use simd::{add_block_params, physical_block};
pub use specialise::{SmallLaunch, Specialised, VersionKind, specialise};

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

/// Takes a kernel from what the front end gives to what a back end takes.
///
/// All before `validate` is the same in every inlining mode, so no mode changes what compiles.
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
    let class = simd::prepare(kernel, settings, &mut remarks)?;
    let folded = convergence::applies(kernel).then(|| kernel.clone());
    let decisions = inline::run(kernel, settings, &mut remarks)?;
    if let Some(folded) = folded {
        convergence::run(kernel, folded, settings)?;
    }
    keep_stage(kernel, "inline", report)?;
    let mut settings = *settings;
    if let Some(class) = &class {
        settings = class.lower(kernel, &settings, &mut remarks);
        keep_stage(kernel, "simd", report)?;
    }
    let settings = &settings;
    late::run(kernel, settings);
    class.iter().for_each(|class| class.finish(kernel));
    decisions.account(kernel, &mut remarks)?;
    late::recursion::limit_depth(kernel);
    late::recursion::limit_spinning(kernel);
    keep_stage(kernel, "optimise", report)?;

    verify(kernel, "the passes")?;
    remarks.note_panics(kernel, "checks", "this may still panic");
    report.remarks.extend(remarks.into_list());
    let properties = properties::derive(kernel);
    Ok(class.map_or(properties, |class| class.properties(properties)))
}

/// If stages are wanted, keeps and verifies this one.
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
