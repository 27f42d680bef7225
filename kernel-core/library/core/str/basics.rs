//! Text as bytes, and its comparisons.

use super::{FromStr, from_utf8_unchecked, from_utf8_unchecked_mut};
use crate::cmp::Ordering;
use crate::intrinsics::transmute;

impl str {
    pub fn from_utf8(bytes: &[u8]) -> Result<&str, super::Utf8Error> {
        super::from_utf8(bytes)
    }
    pub fn from_utf8_mut(bytes: &mut [u8]) -> Result<&mut str, super::Utf8Error> {
        super::from_utf8_mut(bytes)
    }
    pub unsafe fn from_utf8_unchecked(bytes: &[u8]) -> &str {
        from_utf8_unchecked(bytes)
    }
    pub unsafe fn from_utf8_unchecked_mut(bytes: &mut [u8]) -> &mut str {
        from_utf8_unchecked_mut(bytes)
    }
    pub fn as_bytes(&self) -> &[u8] {
        transmute::<&str, &[u8]>(self)
    }
    pub unsafe fn as_bytes_mut(&mut self) -> &mut [u8] {
        transmute::<&mut str, &mut [u8]>(self)
    }
    pub fn as_ptr(&self) -> *const u8 {
        self.as_bytes().as_ptr()
    }
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.as_bytes_mut().as_mut_ptr()
    }
    pub fn len(&self) -> usize {
        self.as_bytes().len()
    }
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
    pub fn parse<F: FromStr>(&self) -> Result<F, F::Err> {
        F::from_str(self)
    }
    pub fn is_ascii(&self) -> bool {
        self.as_bytes().is_ascii()
    }
    pub fn eq_ignore_ascii_case(&self, other: &str) -> bool {
        self.as_bytes().eq_ignore_ascii_case(other.as_bytes())
    }
    pub fn make_ascii_uppercase(&mut self) {
        self.as_bytes_mut().make_ascii_uppercase()
    }
    pub fn make_ascii_lowercase(&mut self) {
        self.as_bytes_mut().make_ascii_lowercase()
    }
    pub fn escape_debug(&self) -> super::EscapeDebug<'_> {
        super::EscapeDebug::new(self)
    }
    pub fn escape_default(&self) -> super::EscapeDefault<'_> {
        super::EscapeDefault::new(self)
    }
    pub fn escape_unicode(&self) -> super::EscapeUnicode<'_> {
        super::EscapeUnicode::new(self)
    }
    pub fn trim_ascii(&self) -> &str {
        from_utf8_unchecked(self.as_bytes().trim_ascii())
    }
    pub fn trim_ascii_start(&self) -> &str {
        from_utf8_unchecked(self.as_bytes().trim_ascii_start())
    }
    pub fn trim_ascii_end(&self) -> &str {
        from_utf8_unchecked(self.as_bytes().trim_ascii_end())
    }

    host_only! {
        into_boxed_bytes into_string repeat replace replacen to_ascii_lowercase to_ascii_uppercase to_lowercase
        to_uppercase
    }
}

impl PartialEq for str {
    fn eq(&self, other: &str) -> bool {
        crate::lang::str_eq(self, other)
    }
}
impl Eq for str {}
impl PartialOrd for str {
    fn partial_cmp(&self, other: &str) -> Option<Ordering> {
        Some(<str as Ord>::cmp(self, other))
    }
}
impl Ord for str {
    fn cmp(&self, other: &str) -> Ordering {
        <[u8] as Ord>::cmp(self.as_bytes(), other.as_bytes())
    }
}
impl AsRef<str> for str {
    fn as_ref(&self) -> &str {
        self
    }
}
impl AsRef<[u8]> for str {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}
impl AsMut<str> for str {
    fn as_mut(&mut self) -> &mut str {
        self
    }
}
impl Default for &mut str {
    fn default() -> Self {
        from_utf8_unchecked_mut(&mut [])
    }
}
impl Default for &str {
    fn default() -> Self {
        ""
    }
}
