//! Runs the embedded native code.

mod schedule;
mod workspace;

use std::mem::offset_of;
use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use kernel_abi::{Header, NativeWork, PANIC_RECORD_BYTES, PanicHeader, Schedule};

use self::schedule::Load;
use super::workers::OnSpin;
use crate::host::dispatch::Dispatch;
use crate::host::error::Error;
use crate::host::image::{Native, ParamBlock, Variant};

/// Which of a kernel's variants a device may pick.
#[derive(Clone, Copy)]
pub(crate) enum InstructionSet {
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

    /// The position of the picked variant among those that this processor can run, and their number.
    pub(crate) fn rank(self, variants: &[Variant]) -> Option<(usize, usize)> {
        let runnable = || variants.iter().filter(|variant| (variant.is_supported)());
        let position = runnable().position(|variant| std::ptr::eq(variant, self.pick(variants)));
        Some((position?, runnable().count()))
    }
}

/// The work that an entry is given, followed by what [`pause`] needs.
#[repr(C)]
struct Call<'a> {
    work: NativeWork,
    on_pause: &'a dyn Fn() -> bool,
}

/// Runs a dispatch to its end.
///
/// # Safety
///
/// Its buffers must be in host memory, and `native` must be the code of its image.
pub(crate) unsafe fn run(
    dispatch: &Dispatch<'_>,
    native: &Native,
    set: InstructionSet,
) -> Result<(), Error> {
    let (image, geometry) = (dispatch.image, dispatch.geometry);
    let entry = set.pick(native.variants).entry;
    let mut record = [0u64; PANIC_RECORD_BYTES as usize / size_of::<u64>()];
    let start = record.as_mut_ptr();
    // SAFETY: the record outlives this borrow, and threads touch its state only atomically.
    let state =
        unsafe { AtomicU32::from_ptr(start.byte_add(offset_of!(PanicHeader, state)).cast()) };
    let header = Header {
        panic_record: start.expose_provenance() as u64,
        ..dispatch.geometry.header()
    };
    let mut block = ParamBlock::UNWRITTEN;
    let params = &*dispatch.pack(&mut block, header);

    let block_threads = geometry.block.product();
    let dynamic_shared_bytes = geometry.dynamic_shared_bytes as u64;
    let workspace_bytes = native
        .workspace
        .bytes(block_threads as u64, dynamic_shared_bytes) as usize;
    let failure = OnceLock::new();
    let note = |outcome: Result<(), Error>| drop(outcome.map_err(|error| failure.set(error)));
    let has_failed = || state.load(Ordering::Relaxed) != 0 || failure.get().is_some();
    let run_units = |units: Range<usize>, on_spin: OnSpin<'_>| {
        let outcome = workspace::with(workspace_bytes, native.stack_bytes, |workspace| {
            let call = Call {
                work: NativeWork {
                    first: units.start as u64,
                    end: units.end as u64,
                    grid_dim: geometry.grid_dim(),
                    block_dim: geometry.block_dim(),
                    dynamic_shared_bytes,
                    workspace,
                    pause,
                },
                on_pause: &|| {
                    note(on_spin());
                    has_failed()
                },
            };
            // SAFETY: the processor has the entry's features, the parameters, workspace and stack
            // are what it was compiled for, and no other call gets these units.
            unsafe { entry(params.as_ptr(), (&raw const call).cast()) }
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
            may_spin: image.code.properties.may_spin,
        },
    };
    schedule::run(load, &image.cpu_cost, &run_units);

    match image.code.read_panic(bytemuck::cast_slice(&record)) {
        Some(panic) => Err(panic.into()),
        None => failure.into_inner().map_or(Ok(()), Err),
    }
}

unsafe extern "C" fn pause(work: *const NativeWork) -> bool {
    // SAFETY: compiled code passes back the pointer that it was given, which is to a live `Call`.
    (unsafe { &*work.cast::<Call<'_>>() }.on_pause)()
}
