//! Searches for a byte string in a large file.
//!
//! Metadata runs to megabytes, and a macro is usually built without optimisation.
//! `BufRead::skip_until` calls the `memchr` in std, which is already optimised, so it does the
//! scanning.

use std::io::BufRead;

/// The offset just after each occurrence of `needle`.
pub fn after_each<'a>(bytes: &'a [u8], needle: &'a [u8]) -> impl Iterator<Item = usize> {
    let mut rest = bytes;
    std::iter::from_fn(move || {
        let (&first, tail) = needle.split_first()?;
        while !rest.is_empty() {
            _ = rest.skip_until(first);
            let at = bytes.len() - rest.len();
            if bytes[at - 1] == first && rest.starts_with(tail) {
                rest = &rest[tail.len()..];
                return Some(at + tail.len());
            }
        }
        None
    })
}

pub fn contains(bytes: &[u8], text: &str) -> bool {
    after_each(bytes, text.as_bytes()).next().is_some()
}

#[test]
fn finds_each_occurrence_and_nothing_past_the_end() {
    assert!(after_each(b"aabab a", b"ab").eq([3, 5]));
    assert!(contains(b"ba", "a") && !contains(b"bb", "a") && !contains(b"", "a"));
}
