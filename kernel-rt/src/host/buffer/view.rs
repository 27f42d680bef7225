//! Borrowed parts of a buffer.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, RangeBounds};

use super::slice::DeviceSlice;
use super::span::Span;
use crate::host::device::Device;

/// Part of a buffer, for reading. It goes wherever `&buffer` goes.
pub struct View<'a, T> {
    span: Span,
    borrow: PhantomData<&'a [T]>,
}

/// Part of a buffer, for reading and writing. It goes wherever a buffer goes.
pub struct ViewMut<'a, T> {
    span: Span,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> DeviceSlice<T> {
    /// A view of some of the elements.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds, as slices do.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        View::new(self.part(range))
    }

    /// A view through which some of the elements can be written.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds, as slices do.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut::new(self.part(range))
    }

    /// Views of the elements before `mid`, and of the rest.
    ///
    /// # Panics
    ///
    /// If `mid > len`.
    #[track_caller]
    pub fn split_at_mut(&mut self, mid: usize) -> (ViewMut<'_, T>, ViewMut<'_, T>) {
        assert!(mid <= self.len(), "mid > len");
        (
            ViewMut::new(self.part(..mid)),
            ViewMut::new(self.part(mid..)),
        )
    }
}

macro_rules! readable_view {
    ($view:ident) => {
        impl<T> $view<'_, T> {
            /// The caller ties the lifetime to a borrow of the span's owner.
            pub(super) fn new(span: Span) -> Self {
                $view {
                    span,
                    borrow: PhantomData,
                }
            }

            /// A view of memory that another library allocated. On the CPU devices that is host memory,
            /// and the address is a pointer's, with its provenance exposed.
            ///
            /// # Safety
            ///
            /// Unless it has no bytes, `address` must be that of `len` aligned, initialised elements
            /// in the memory of `device`. Until the view is gone and the work that was given it has
            /// ended, they must stay allocated, and be used elsewhere only as the borrow rules allow
            /// for this kind of view. Work that is ordered before or after ours, as by a shared
            /// [stream](crate::Stream::from_raw), may use them freely. If `device` is such a stream, the
            /// view's uses on any stream follow its work so far. Dropping the view does not wait.
            pub unsafe fn from_raw_parts(device: &Device, address: u64, len: usize) -> Self {
                // Other libraries have null here, which no slice may have.
                let address = match len * size_of::<T>() {
                    0 => align_of::<T>() as u64,
                    _ => address,
                };
                let span = Span::new(device, Default::default(), address, len);
                device.follow_other_library(&span.access::<T>(true));
                Self::new(span)
            }
        }

        impl<T> Deref for $view<'_, T> {
            type Target = DeviceSlice<T>;

            fn deref(&self) -> &DeviceSlice<T> {
                DeviceSlice::from_span(&self.span)
            }
        }

        impl<T> fmt::Debug for $view<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}

readable_view!(View);
readable_view!(ViewMut);

impl<T> DerefMut for ViewMut<'_, T> {
    fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
        DeviceSlice::from_span_mut(&mut self.span)
    }
}
