//! Allocations, copies and fills.

use super::{Out, give};
use crate::context::DEFAULT_STREAM;
use crate::driver::{Handle, with_context, with_driver};
use crate::settings::SETTINGS;
use crate::status::{Outcome, Status, require};
use crate::work::Work;
use std::ffi::c_void;
use std::mem::MaybeUninit;

const POINTER_ATTRIBUTE_CONTEXT: i32 = 1;
const POINTER_ATTRIBUTE_DEVICE_ORDINAL: i32 = 9;

fn enqueue(stream: Handle, work: Work) -> Outcome {
    with_context(|context| context.enqueue(stream, work))
}

fn fill(stream: Handle, to: u64, pattern: &[u8], count: usize) -> Outcome {
    let length = count
        .checked_mul(pattern.len())
        .ok_or(Status::InvalidValue)?;
    enqueue(
        stream,
        Work::Fill {
            to,
            pattern: pattern.to_vec(),
            length,
        },
    )
}

/// # Safety
///
/// `from` must be null or have `length` readable bytes.
unsafe fn upload(stream: Handle, to: u64, from: *const u8, length: usize) -> Outcome {
    with_context(|context| {
        if length == 0 {
            return Ok(());
        }
        require(!from.is_null(), Status::InvalidValue)?;
        if let Some(from) = context.pinned.find(from.addr(), length) {
            return context.enqueue(stream, Work::Upload { from, to });
        }
        context.gpu.bytes(to, length)?;
        // SAFETY: the pointer is not null, so it has `length` readable bytes.
        let bytes = unsafe { std::slice::from_raw_parts(from, length) }.to_vec();
        context.enqueue(stream, Work::Write { to, bytes })
    })
}

/// A copy to pageable memory returns only once it is done.
///
/// # Safety
///
/// `to` must be null or have `length` writable bytes.
unsafe fn download(stream: Handle, to: *mut u8, from: u64, length: usize) -> Outcome {
    with_context(|context| {
        if let Some(to) = context
            .pinned
            .find(to.addr(), length)
            .filter(|_| length != 0)
        {
            return context.enqueue(stream, Work::Download { from, to });
        }
        context.finish_stream(stream)?;
        if length != 0 {
            require(!to.is_null(), Status::InvalidValue)?;
            let bytes = context.gpu.bytes(from, length)?;
            // SAFETY: the pointer is not null, so it has `length` writable bytes.
            unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), length) };
        }
        Ok(())
    })
}

fn finish_default_stream() -> Outcome {
    with_context(|context| context.finish_stream(DEFAULT_STREAM))
}

exports! {
    fn cuMemAlloc_v2(address: Out<u64>, bytes: usize) {
        with_context(|context| {
            require(address.is_some(), Status::InvalidValue)?;
            give(address, context.allocate(bytes)?)
        })
    }

    // The memory's last owner may write it until the stream gets here, so earlier work on it is lost.
    fn cuMemAllocAsync(address: Out<u64>, length: usize, stream: Handle) {
        with_context(|context| {
            require(address.is_some(), Status::InvalidValue)?;
            context.stream(stream)?;
            if length == 0 {
                return give(address, 0);
            }
            let to = context.allocate(length)?;
            context.pooled.push(to..to + length as u64);
            context.enqueue(stream, Work::Fill { to, pattern: vec![0xa5], length })?;
            give(address, to)
        })
    }

    fn cuMemFreeAsync(address: u64, stream: Handle) {
        with_context(|context| {
            if address != 0 {
                context.enqueue(stream, Work::Free(address))?;
                context.release(address);
            }
            Ok(())
        })
    }

    // Nothing promises that this waits for a non-blocking stream, so a launch there that needs the memory faults.
    fn cuMemFree_v2(address: u64) {
        with_context(|context| {
            context.finish_stream(DEFAULT_STREAM)?;
            context.gpu.free(address)?;
            context.release(address);
            Ok(())
        })
    }

    fn cuMemHostAlloc(start: Out<usize>, bytes: usize, _flags: u32) {
        with_context(|context| {
            require(start.is_some(), Status::InvalidValue)?;
            give(start, context.pinned.allocate(bytes)?)
        })
    }

    // Nor does this promise to wait.
    fn cuMemFreeHost(start: usize) {
        with_context(|context| context.pinned.free(start))
    }

    // It follows its own stream's work, and none of the source's.
    fn cuMemcpyPeerAsync(to: u64, to_context: Handle, from: u64, from_context: Handle, length: usize, stream: Handle) {
        with_context(|context| context.finish_stream(stream))?;
        with_driver(|driver| {
            let bytes = driver.context(from_context)?.gpu.bytes(from, length)?.to_vec();
            driver.context(to_context)?.gpu.bytes_mut(to, length)?.copy_from_slice(&bytes);
            Ok(())
        })
    }

    fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) {
        with_context(|context| {
            give(free, context.free_bytes() as usize)?;
            give(total, SETTINGS.memory_bytes as usize)
        })
    }

    fn cuPointerGetAttribute(value: *mut c_void, which: i32, address: u64) {
        with_context(|context| {
            context.gpu.bytes(address, 1)?;
            let is_pooled = context.pooled.iter().any(|range| range.contains(&address));
            // SAFETY: the caller gives room for the attribute's type.
            unsafe {
                match which {
                    POINTER_ATTRIBUTE_CONTEXT => give(value.cast::<MaybeUninit<Handle>>().as_mut(), if is_pooled { 0 } else { context.handle }),
                    POINTER_ATTRIBUTE_DEVICE_ORDINAL => give(value.cast::<MaybeUninit<i32>>().as_mut(), context.device),
                    _ => Err(Status::NotSupported),
                }
            }
        })
    }

    // From pageable memory it returns once the bytes are staged, which may be before they arrive.
    fn cuMemcpyHtoD_v2(to: u64, from: *const u8, length: usize) {
        finish_default_stream()?;
        // SAFETY: the caller gives the length of its memory.
        unsafe { upload(DEFAULT_STREAM, to, from, length)? };
        let is_pinned = with_context(|context| Ok(context.pinned.find(from.addr(), length).is_some()))?;
        if is_pinned { finish_default_stream() } else { Ok(()) }
    }

    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const u8, length: usize, stream: Handle) {
        // SAFETY: the caller gives the length of its memory.
        unsafe { upload(stream, to, from, length) }
    }

    fn cuMemcpyDtoH_v2(to: *mut u8, from: u64, length: usize) {
        // SAFETY: the caller gives the length of its memory.
        unsafe { download(DEFAULT_STREAM, to, from, length) }.and_then(|()| finish_default_stream())
    }

    fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: u64, length: usize, stream: Handle) {
        // SAFETY: the caller gives the length of its memory.
        unsafe { download(stream, to, from, length) }
    }

    fn cuMemcpyDtoD_v2(to: u64, from: u64, length: usize) {
        enqueue(DEFAULT_STREAM, Work::Copy { from, to, length })
    }

    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, length: usize, stream: Handle) {
        enqueue(stream, Work::Copy { from, to, length })
    }

    fn cuMemsetD8_v2(to: u64, value: u8, count: usize) {
        fill(DEFAULT_STREAM, to, &[value], count)
    }

    fn cuMemsetD8Async(to: u64, value: u8, count: usize, stream: Handle) {
        fill(stream, to, &[value], count)
    }

    fn cuMemsetD16_v2(to: u64, value: u16, count: usize) {
        fill(DEFAULT_STREAM, to, &value.to_le_bytes(), count)
    }

    fn cuMemsetD16Async(to: u64, value: u16, count: usize, stream: Handle) {
        fill(stream, to, &value.to_le_bytes(), count)
    }

    fn cuMemsetD32_v2(to: u64, value: u32, count: usize) {
        fill(DEFAULT_STREAM, to, &value.to_le_bytes(), count)
    }

    fn cuMemsetD32Async(to: u64, value: u32, count: usize, stream: Handle) {
        fill(stream, to, &value.to_le_bytes(), count)
    }
}
