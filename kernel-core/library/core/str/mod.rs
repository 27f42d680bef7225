//! Text.

mod index;
mod iter;
mod search;
mod split;

pub use self::iter::{Bytes, CharIndices, Chars};
pub use self::split::{Split, SplitWhitespace};
use crate::cmp::Ordering;
use crate::intrinsics::transmute;

pub trait FromStr: Sized {
    type Err;
    fn from_str(text: &str) -> Result<Self, Self::Err>;
}

#[each(T in [f32, f64])]
impl FromStr for T {
    type Err = crate::num::ParseFloatError;
    fn from_str(text: &str) -> Result<T, crate::num::ParseFloatError>;
}

pub unsafe fn from_utf8_unchecked(bytes: &[u8]) -> &str {
    transmute::<&[u8], &str>(bytes)
}
pub unsafe fn from_utf8_unchecked_mut(bytes: &mut [u8]) -> &mut str {
    transmute::<&mut [u8], &mut str>(bytes)
}

impl str {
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
        encode_utf16 escape_debug escape_default escape_unicode from_utf8 from_utf8_mut into_boxed_bytes into_string
        lines lines_any match_indices matches repeat replace replacen rmatch_indices rmatches rsplit
        rsplit_terminator rsplitn slice_mut_unchecked slice_unchecked split_ascii_whitespace split_at_mut
        split_at_mut_checked split_inclusive split_terminator splitn to_ascii_lowercase
        to_ascii_uppercase to_lowercase to_uppercase trim_left trim_left_matches trim_right trim_right_matches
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
impl Default for &str {
    fn default() -> Self {
        ""
    }
}
