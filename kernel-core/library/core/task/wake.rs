//! Wakers.

use crate::mem::ManuallyDrop;
use crate::ptr;

#[derive(PartialEq)]
pub struct RawWaker {
    data: *const (),
    vtable: &'static RawWakerVTable,
}

impl RawWaker {
    pub fn new(data: *const (), vtable: &'static RawWakerVTable) -> RawWaker {
        RawWaker { data, vtable }
    }
}

type Callback<R = ()> = unsafe fn(*const ()) -> R;

#[derive(Clone, Copy, PartialEq)]
pub struct RawWakerVTable {
    clone: Callback<RawWaker>,
    wake: Callback,
    wake_by_ref: Callback,
    drop: Callback,
}

impl RawWakerVTable {
    pub fn new(
        clone: Callback<RawWaker>,
        wake: Callback,
        wake_by_ref: Callback,
        drop: Callback,
    ) -> Self {
        RawWakerVTable {
            clone,
            wake,
            wake_by_ref,
            drop,
        }
    }
}

pub struct Waker(RawWaker);

unsafe impl Send for Waker {}
unsafe impl Sync for Waker {}

static INERT: RawWakerVTable =
    RawWakerVTable::new(|data| RawWaker::new(data, &INERT), drop, drop, drop);

impl Waker {
    pub unsafe fn new(data: *const (), vtable: &'static RawWakerVTable) -> Waker {
        Waker(RawWaker { data, vtable })
    }
    pub unsafe fn from_raw(waker: RawWaker) -> Waker {
        Waker(waker)
    }
    pub fn noop() -> &'static Waker {
        static NOOP: Waker = Waker::new(ptr::null(), &INERT);
        &NOOP
    }
    pub fn data(&self) -> *const () {
        self.0.data
    }
    pub fn vtable(&self) -> &'static RawWakerVTable {
        self.0.vtable
    }
    pub fn wake(self) {
        let waker = ManuallyDrop::new(self);
        (waker.vtable().wake)(waker.data())
    }
    pub fn wake_by_ref(&self) {
        (self.vtable().wake_by_ref)(self.data())
    }
    pub fn will_wake(&self, other: &Waker) -> bool {
        self.data() == other.data() && ptr::eq::<RawWakerVTable>(self.vtable(), other.vtable())
    }
}

impl Clone for Waker {
    fn clone(&self) -> Waker {
        Waker((self.vtable().clone)(self.data()))
    }
    fn clone_from(&mut self, source: &Waker) {
        if !self.will_wake(source) {
            *self = source.clone();
        }
    }
}

impl Drop for Waker {
    fn drop(&mut self) {
        (self.vtable().drop)(self.data())
    }
}

pub struct Context<'a>(&'a Waker);

impl<'a> Context<'a> {
    pub fn from_waker(waker: &'a Waker) -> Self {
        Context(waker)
    }
    pub fn waker(&self) -> &'a Waker {
        self.0
    }
}
