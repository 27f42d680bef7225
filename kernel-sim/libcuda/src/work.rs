//! The kinds of work on a stream, with their checks and their effects.

use crate::pinned::{PinnedMemory, PinnedRange};
use crate::status::{Outcome, Status, require};
use kernel_sim::{Error, Gpu, Kernel, Shape};
use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

pub enum Work {
    /// From pageable memory, which was copied when the call was made.
    Write {
        to: u64,
        bytes: Vec<u8>,
    },
    Upload {
        from: PinnedRange,
        to: u64,
    },
    Download {
        from: u64,
        to: PinnedRange,
    },
    Copy {
        from: u64,
        to: u64,
        length: usize,
    },
    Fill {
        to: u64,
        pattern: Vec<u8>,
        length: usize,
    },
    Launch {
        kernel: Kernel,
        shape: Shape,
        params: Vec<u8>,
    },
    Free(u64),
    Record(Arc<OnceLock<Instant>>),
}

impl Work {
    /// Refuses what the driver refuses when it is called.
    pub fn check(&self, gpu: &Gpu) -> Outcome {
        let range = |address: u64, length: usize| match length {
            0 => Ok(()),
            _ => gpu.bytes(address, length).map(drop),
        };
        match self {
            Work::Write { to, bytes } => range(*to, bytes.len())?,
            Work::Upload {
                from: host,
                to: device,
            }
            | Work::Download {
                from: device,
                to: host,
            } => range(*device, host.length)?,
            &Work::Copy { from, to, length } => range(from, length).and(range(to, length))?,
            Work::Fill {
                to,
                pattern,
                length,
            } => {
                require(
                    to.is_multiple_of(pattern.len() as u64),
                    Status::InvalidValue,
                )?;
                range(*to, *length)?
            }
            Work::Launch {
                kernel,
                shape,
                params,
            } => kernel.check_launch(*shape, params)?,
            &Work::Free(address) => range(address, 1)?,
            Work::Record(_) => {}
        }
        Ok(())
    }

    pub fn perform(self, gpu: &mut Gpu, pinned: &mut PinnedMemory) -> Result<(), Error> {
        match self {
            Work::Copy { length: 0, .. } | Work::Fill { length: 0, .. } => {}
            Work::Write { to, bytes } => gpu.bytes_mut(to, bytes.len())?.copy_from_slice(&bytes),
            Work::Upload { from, to } => pinned.read(from, gpu.bytes_mut(to, from.length)?)?,
            Work::Download { from, to } => pinned.write(to, gpu.bytes(from, to.length)?)?,
            Work::Copy { from, to, length } => gpu.copy(from, to, length)?,
            Work::Fill {
                to,
                pattern,
                length,
            } => {
                let bytes = gpu.bytes_mut(to, length)?;
                bytes.copy_from_slice(&pattern.repeat(length / pattern.len()));
            }
            Work::Launch {
                kernel,
                shape,
                params,
            } => {
                let outcome = gpu.launch(&kernel, shape, &params);
                // NVIDIA's driver also drops what it cannot print.
                let _ = std::io::stdout().write_all(&gpu.take_printed());
                outcome?;
            }
            Work::Free(address) => gpu.free(address)?,
            Work::Record(time) => _ = time.set(Instant::now()),
        }
        Ok(())
    }
}
