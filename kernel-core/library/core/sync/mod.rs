//! Sharing between threads. A device has only the atomics.

#[wanted_by(atomic)]
pub mod atomic;

use crate::marker::PhantomData;

#[host_only]
#[heap_handle]
#[coerce_unsized]
pub struct Arc<T: ?Sized>(PhantomData<T>);
