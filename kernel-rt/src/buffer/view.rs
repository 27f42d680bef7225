//! Borrowed parts of a buffer.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::slice::{DeviceSlice, Span};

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

            /// # Safety
            ///
            /// These must be initialised elements on `device`, borrowed as this kind of view needs.
            #[cfg(feature = "cust")]
            pub(crate) unsafe fn from_raw_parts(
                device: &crate::Device,
                address: u64,
                len: usize,
            ) -> Self {
                let device = device.clone();
                Self::new(Span {
                    device,
                    address,
                    len,
                })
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
