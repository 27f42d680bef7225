//! Runs the embedded native code.

mod schedule;
mod workers;
mod workspace;

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::Zeroable;

use self::schedule::Load;
use self::workers::OnSpin;
use crate::host::error::Error;
use crate::host::image::{Native, Schedule, Variant, Work};
use crate::host::launch::{Launch, PanicRecord, ParamBlock};
use crate::in_kernel::index::Dim3;
use crate::in_kernel::warp::LANES;

/// Which of a kernel's variants a device may pick.
#[derive(Clone, Copy)]
pub(super) enum InstructionSet {
    Best,
    WithoutAvx512,
    Baseline,
}

impl InstructionSet {
    fn pick(self, variants: &[Variant]) -> &Variant {
        let (baseline, optional) = variants.split_last().expect("native code has a variant");
        let allowed = |variant: &Variant| match self {
            InstructionSet::Best => true,
            InstructionSet::WithoutAvx512 => !variant
                .features
                .iter()
                .any(|name| name.starts_with("avx512")),
            InstructionSet::Baseline => false,
        };
        optional
            .iter()
            .find(|variant| allowed(variant) && (variant.is_supported)())
            .unwrap_or(baseline)
    }

    /// See [`Device::native_variant`](super::Device::native_variant).
    pub(super) fn rank(self, variants: &[Variant]) -> Option<(usize, usize)> {
        let runnable = || variants.iter().filter(|variant| (variant.is_supported)());
        let position = runnable().position(|variant| std::ptr::eq(variant, self.pick(variants)));
        Some((position?, runnable().count()))
    }
}

/// # Safety
///
/// As for [`Launch::run`], and `native` must be the code of the launch's image.
pub(super) unsafe fn run(
    launch: &Launch<'_>,
    native: &Native,
    set: InstructionSet,
    args: *const (),
) -> Result<(), Error> {
    let (image, geometry) = (launch.image, &launch.geometry);
    let entry = set.pick(native.variants).entry;
    let mut record = PanicRecord::zeroed();
    let record_address = &raw mut record;
    // SAFETY: the record outlives this borrow, and threads touch its state only atomically.
    let state = unsafe { AtomicU32::from_ptr(&raw mut (*record_address).state) };
    let mut block = ParamBlock::UNWRITTEN;
    // SAFETY: the caller's promise.
    let params = &*unsafe { block.pack(launch, args, record_address.expose_provenance() as u64) };

    let block_threads = geometry.block.product();
    let scratch_bytes = native.scratch_per_block
        + native.scratch_per_thread * block_threads.next_multiple_of(LANES)
        + geometry.dynamic_shared_bytes;
    let words = |size: Dim3| [size.x as u64, size.y as u64, size.z as u64];
    let failure = OnceLock::new();
    let note = |outcome: Result<(), Error>| drop(outcome.map_err(|error| failure.set(error)));
    let has_failed = || state.load(Ordering::Relaxed) != 0 || failure.get().is_some();
    let run_units = |units: Range<usize>, on_spin: OnSpin<'_>| {
        let outcome = workspace::with(scratch_bytes, native.stack_bytes, |scratch| {
            let work = Work {
                first: units.start as u64,
                end: units.end as u64,
                grid_dim: words(geometry.grid),
                block_dim: words(geometry.block),
                dynamic_shared_bytes: geometry.dynamic_shared_bytes as u64,
                scratch,
                pause,
                on_pause: &|| {
                    note(on_spin());
                    has_failed()
                },
            };
            // SAFETY: the processor has the entry's features, the parameters, scratch memory and
            // stack are what it was compiled for, and no other call gets these units.
            unsafe { entry(params.as_ptr(), &work) }
        });
        note(outcome);
        match has_failed() {
            false => ControlFlow::Continue(()),
            true => ControlFlow::Break(()),
        }
    };
    let load = match native.schedule {
        Schedule::Threads => Load {
            units: geometry.threads,
            threads_per_unit: 1,
            may_spin: false,
        },
        Schedule::Blocks => Load {
            units: geometry.grid.product(),
            threads_per_unit: block_threads,
            may_spin: image.code.may_spin,
        },
    };
    schedule::run(load, &image.cpu_cost, &run_units);

    match record.state {
        0 => failure.into_inner().map_or(Ok(()), Err),
        _ => Err(record.describe(&image.code).into()),
    }
}

extern "C" fn pause(work: &Work<'_>) -> bool {
    (work.on_pause)()
}
