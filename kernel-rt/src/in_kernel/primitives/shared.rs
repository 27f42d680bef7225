//! Memory that the threads of a block share.

use std::alloc::{self, Layout};
use std::any::TypeId;
use std::cell::RefCell;
use std::collections::HashMap;
use std::panic::Location;
use std::sync::Mutex;

use bytemuck::Pod;

use super::context;
use crate::in_kernel::slot::Slot;

const SHARED_ALIGN: usize = 16;

/// Identifies one array: the call of `shared` (or `None` for dynamic memory), the array's type, and
/// which copy of shared memory the block uses.
type Site = (Option<&'static Location<'static>>, TypeId, usize);

/// Each site's address and size. The memory is never freed, because it is lent for `'static`. Later
/// blocks reuse it, first on this host thread and then, once that has ended, on another.
struct Arrays(HashMap<Site, (usize, usize)>);

/// The arrays of the host threads that have ended.
static UNUSED: Mutex<Vec<Arrays>> = Mutex::new(Vec::new());

impl Drop for Arrays {
    fn drop(&mut self) {
        UNUSED
            .lock()
            .unwrap()
            .push(Arrays(std::mem::take(&mut self.0)));
    }
}

thread_local! {
    static ARRAYS: RefCell<Arrays> = RefCell::new(UNUSED.lock().unwrap().pop().unwrap_or_else(|| Arrays(HashMap::new())));
}

/// An array that the threads of a block share, aligned to 16 bytes. Its contents start unspecified.
///
/// Each call site has one array, however often it is reached.
#[track_caller]
pub fn shared<T: Pod, const N: usize>() -> &'static [Slot<T>; N] {
    let copy = context::with("shared", |thread| thread.shared_copy);
    let slots = site_memory::<T>((Some(Location::caller()), TypeId::of::<[T; N]>(), copy), N);
    slots.try_into().expect("the slice has N elements")
}

/// The block's memory whose size the launch gives with `Grid::shared_bytes`, aligned to 16 bytes.
/// Its contents start unspecified. A kernel may use it with only one element type.
#[track_caller]
pub fn dynamic_shared<T: Pod>() -> &'static [Slot<T>] {
    let (bytes, copy) = context::with("dynamic_shared", |thread| {
        (thread.launch.dynamic_shared_bytes, thread.shared_copy)
    });
    site_memory(
        (None, TypeId::of::<T>(), copy),
        bytes.checked_div(size_of::<T>()).unwrap_or(0),
    )
}

fn site_memory<T: Pod>(site: Site, len: usize) -> &'static [Slot<T>] {
    let bytes = (len * size_of::<T>()).max(1);
    let start = ARRAYS.with_borrow_mut(|Arrays(memory)| match memory.get(&site) {
        Some(&(start, size)) if size >= bytes => std::ptr::with_exposed_provenance_mut(start),
        _ => {
            // A smaller allocation for this site is leaked. Rounding up bounds the total of those.
            let layout = Layout::from_size_align(
                bytes.next_power_of_two(),
                SHARED_ALIGN.max(align_of::<T>()),
            );
            let layout = layout.expect("a launch limits its shared memory");
            // SAFETY: the size is not zero.
            let start = unsafe { alloc::alloc_zeroed(layout) };
            if start.is_null() {
                alloc::handle_alloc_error(layout);
            }
            memory.insert(site, (start.expose_provenance(), layout.size()));
            start
        }
    });
    // SAFETY: the memory is large enough, aligned, initialised, never freed, and seen only as slots of
    // this type. Their accesses are atomic, so a borrow that outlives its host thread's arrays is harmless.
    unsafe { std::slice::from_raw_parts(start.cast(), len) }
}
