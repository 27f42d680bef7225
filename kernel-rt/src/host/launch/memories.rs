//! The memory that a launch prints to and allocates from; see the compiler's `abi` module.

use std::collections::BTreeMap;

use bytemuck::Zeroable;

use super::{Launch, PanicArgs};
use crate::host::buffer::Buffer;
use crate::host::device::Access;
use crate::host::error::Error;
use crate::host::image::Code;
use crate::in_kernel::hooks::Granule;
use crate::in_kernel::memory_sizes::{HEADER_BYTES, OUTPUT_BYTES, SCRATCH_BYTES};

// The bits of a record's tag.
const STANDARD_ERROR: u32 = 2;
const CONTINUED: u32 = 4;
const TEXT: u32 = 8;

/// Runs a kernel that needs either memory. If it has output, this waits for it and prints that.
///
/// # Safety
///
/// As for [`Launch::run`].
pub(super) unsafe fn run(
    launch: &Launch<'_>,
    args: *const (),
    accesses: &[Access<'_>],
) -> Result<(), Error> {
    let (device, code) = (launch.device, &launch.image.code);
    let memory = |offset: Option<usize>, bytes| {
        offset
            .map(|_| device.temporary::<Granule>((HEADER_BYTES + bytes) / size_of::<Granule>()))
            .transpose()
    };
    let memories = [
        memory(code.output_offset, OUTPUT_BYTES)?,
        memory(code.scratch_offset, SCRATCH_BYTES)?,
    ];
    let addresses = memories
        .each_ref()
        .map(|memory| memory.as_ref().map_or(0, |memory| memory.address()));
    let launch = Launch {
        memories: addresses,
        ..*launch
    };
    // SAFETY: the caller's promise. Both memories were filled on this stream, and their next use or
    // their free follows the accesses that are noted below.
    let outcome = unsafe { device.run(&launch, args, accesses) };
    for memory in memories.iter().flatten() {
        device.end(&[memory.writing()])?;
    }
    let Some(output) = &memories[0] else {
        return outcome;
    };
    // What a thread printed before a panic is wanted most of all.
    outcome.and(print(output, code))
}

fn write(tag: u32, text: &str) {
    if tag & STANDARD_ERROR == 0 {
        print!("{text}")
    } else {
        eprint!("{text}")
    }
}

fn print(output: &Buffer<Granule>, code: &Code) -> Result<(), Error> {
    let mut header = [Granule::zeroed()];
    output.slice(..1).copy_to(&mut header)?;
    let [asked_for, _]: [u64; 2] = bytemuck::cast(header);
    let written = (asked_for as usize)
        .min(OUTPUT_BYTES)
        .div_ceil(size_of::<Granule>());
    let records = output.slice(1..=written).to_vec()?;
    let records = bytemuck::cast_slice(&records);
    let mut records = PanicArgs::new(records);
    // Each thread's print so far, which must not mix with another's.
    let mut unfinished = BTreeMap::<u32, String>::new();
    // The first record that did not fit is still zero.
    while let Some([head, tag @ (1..)]) = records.number::<[u32; 2]>()
        && let Some(text) = match tag & TEXT {
            0 => (code.describe)(head, &mut records),
            _ => records.padded_text(head as usize),
        }
    {
        let owner = tag & !(CONTINUED | TEXT);
        let text = unfinished.remove(&owner).unwrap_or_default() + &text;
        if tag & CONTINUED == 0 {
            write(owner, &text);
        } else {
            unfinished.insert(owner, text);
        }
    }
    for (owner, text) in unfinished {
        write(owner, &text);
    }
    if asked_for > OUTPUT_BYTES as u64 {
        eprintln!(
            "kernel `{}` printed more than a launch can hold; the rest is lost",
            code.name
        );
    }
    Ok(())
}
