//! The exported functions. Each has the same safety conditions as NVIDIA's function of that name.

/// Exports functions whose bodies give an `Outcome`, which becomes the result code.
macro_rules! exports {
    ($(fn $name:ident($($argument:ident: $ty:ty),* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($argument: $ty),*) -> u32 {
            let call = || -> crate::status::Outcome { $body };
            call().err().map_or(0, |status| status as u32)
        }
    )*};
}

pub mod device;
pub mod event;
pub mod memory;
pub mod module;
pub mod resources;
pub mod stream;

use crate::status::{Outcome, Status};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// Where a call leaves a result. It has the layout of a pointer that may be null.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

fn give<T>(out: Out<T>, value: T) -> Outcome {
    out.ok_or(Status::InvalidValue)?.write(value);
    Ok(())
}

/// Writes as much of `text` as fits, and a NUL.
///
/// # Safety
///
/// `buffer` must be null or have `capacity` writable bytes.
unsafe fn give_text(buffer: *mut c_char, capacity: usize, text: &str) -> Outcome {
    let room = capacity
        .checked_sub(1)
        .filter(|_| !buffer.is_null())
        .ok_or(Status::InvalidValue)?;
    let length = text.len().min(room);
    // SAFETY: `length` is less than the capacity.
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_ptr().cast(), length);
        buffer.add(length).write(0);
    }
    Ok(())
}
