//! Decodes the arguments of a message, in a panic record or a record of output.

use bytemuck::Pod;

const TEXT_BYTES: usize = kernel_abi::PANIC_TEXT_BYTES as usize;

/// The arguments that have not been read yet. Each method returns `None` if too few bytes remain.
#[doc(hidden)]
pub struct MessageArgs<'a>(pub(crate) &'a [u8]);

impl<'a> MessageArgs<'a> {
    fn take(&mut self, bytes: usize) -> Option<&'a [u8]> {
        self.0.split_off(..bytes)
    }

    /// Text of this many bytes, which is padded to a multiple of 8.
    pub(crate) fn padded_text(&mut self, len: usize) -> Option<String> {
        let bytes = &self.take(len.next_multiple_of(8))?[..len];
        Some(String::from_utf8_lossy(bytes).into_owned())
    }

    pub fn number<T: Pod>(&mut self) -> Option<T> {
        let bytes = self.take(size_of::<T>().max(8))?;
        Some(bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()]))
    }

    pub fn bool(&mut self) -> Option<bool> {
        Some(self.number::<u8>()? != 0)
    }

    pub fn char(&mut self) -> Option<char> {
        char::from_u32(self.number()?)
    }

    /// A string, with an ellipsis if only its start was kept.
    pub fn text(&mut self) -> Option<String> {
        let len: usize = self.number()?;
        let kept = &self.take(TEXT_BYTES)?[..len.min(TEXT_BYTES)];
        let whole_characters = kept.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        Some(format!(
            "{whole_characters}{}",
            if len > TEXT_BYTES { "…" } else { "" }
        ))
    }
}
