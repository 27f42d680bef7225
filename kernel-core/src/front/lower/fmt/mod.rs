//! The messages of panics and prints.
//!
//! rustc formats a message where it arises, through `core::fmt`. That is far too much code for a
//! GPU thread, so a message is split into a format string, which stays on the host, and the scalars
//! and strings that the device records for it.
//!
//! - `message` takes the arguments apart into such scalars and strings.
//! - `trace` derives a format string from a hand-written `Display` or `Debug` impl.
//! - `on_device` runs `core::fmt` on the device for the values that are left.
//! - `report` emits the panic, or writes the record of a print.
//! - `hooks` calls the user's panic hooks.

mod hooks;
mod message;
mod on_device;
mod report;
mod trace;

pub use self::trace::{Calls, Trace, TraceKey};
