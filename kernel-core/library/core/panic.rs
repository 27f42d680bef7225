//! The marker traits for unwind safety. A device never unwinds.

use crate::ops::{Deref, DerefMut};

pub trait UnwindSafe {}
pub trait RefUnwindSafe {}

#[stand_in]
impl<T: ?Sized> UnwindSafe for T {}
#[stand_in]
impl<T: ?Sized> RefUnwindSafe for T {}

#[derive(Debug, Default)]
pub struct AssertUnwindSafe<T>(pub T);

impl<T> Deref for AssertUnwindSafe<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for AssertUnwindSafe<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<R, F: FnOnce() -> R> FnOnce<()> for AssertUnwindSafe<F> {
    type Output = R;
    fn call_once(self, _: ()) -> R {
        (self.0)()
    }
}
