//! The sizes and alignments of allocations. A device has no allocator.

use crate::ptr::NonNull;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Layout {
    size: usize,
    align: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutError;

pub type LayoutErr = LayoutError;

impl Layout {
    pub fn from_size_align(size: usize, align: usize) -> Result<Layout, LayoutError> {
        match align.is_power_of_two() && size <= isize::MAX as usize - (align - 1) {
            true => Ok(Layout { size, align }),
            false => Err(LayoutError),
        }
    }
    pub unsafe fn from_size_align_unchecked(size: usize, align: usize) -> Layout {
        Layout { size, align }
    }
    pub fn new<T>() -> Layout {
        Layout {
            size: size_of::<T>(),
            align: align_of::<T>(),
        }
    }
    pub fn for_value<T: ?Sized>(value: &T) -> Layout {
        Layout {
            size: size_of_val(value),
            align: align_of_val(value),
        }
    }
    pub fn array<T>(n: usize) -> Result<Layout, LayoutError> {
        Layout::new::<T>().repeat_packed(n)
    }
    pub fn size(&self) -> usize {
        self.size
    }
    pub fn align(&self) -> usize {
        self.align
    }
    pub fn dangling_ptr(&self) -> NonNull<u8> {
        NonNull::new_unchecked(self.align as *mut u8)
    }
    pub fn align_to(&self, align: usize) -> Result<Layout, LayoutError> {
        Layout::from_size_align(0, align)?;
        Layout::from_size_align(self.size, self.align.max(align))
    }
    pub fn pad_to_align(&self) -> Layout {
        Layout {
            size: self.size.next_multiple_of(self.align),
            ..*self
        }
    }
    pub fn extend(&self, next: Layout) -> Result<(Layout, usize), LayoutError> {
        let offset = self.size.next_multiple_of(next.align);
        Ok((
            Layout::from_size_align(offset + next.size, self.align.max(next.align))?,
            offset,
        ))
    }
    pub fn extend_packed(&self, next: Layout) -> Result<Layout, LayoutError> {
        Layout::from_size_align(self.size + next.size, self.align)
    }
    /// The last copy has no padding after it.
    pub fn repeat(&self, n: usize) -> Result<(Layout, usize), LayoutError> {
        let stride = self.pad_to_align().size;
        let size =
            (n.saturating_sub(1).saturating_mul(stride)).saturating_add(self.size * n.min(1));
        Ok((Layout::from_size_align(size, self.align)?, stride))
    }
    pub fn repeat_packed(&self, n: usize) -> Result<Layout, LayoutError> {
        Layout::from_size_align(self.size.saturating_mul(n), self.align)
    }
}

impl crate::fmt::Display for LayoutError {
    fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
        f.write_str("invalid parameters to Layout::from_size_align")
    }
}

impl crate::error::Error for LayoutError {}
