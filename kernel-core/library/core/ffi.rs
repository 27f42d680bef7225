//! C's types and strings.

use crate::fmt::{self, Debug, Display, Formatter};
use crate::ops::{Index, RangeFrom};
use crate::str::Utf8Error;

#[cfg(all(target_arch = "aarch64", not(any(windows, target_vendor = "apple"))))]
pub type c_char = u8;
#[cfg(not(all(target_arch = "aarch64", not(any(windows, target_vendor = "apple")))))]
pub type c_char = i8;
pub type c_schar = i8;
pub type c_uchar = u8;
pub type c_short = i16;
pub type c_ushort = u16;
pub type c_int = i32;
pub type c_uint = u32;
#[cfg(windows)]
pub type c_long = i32;
#[cfg(not(windows))]
pub type c_long = i64;
#[cfg(windows)]
pub type c_ulong = u32;
#[cfg(not(windows))]
pub type c_ulong = u64;
pub type c_longlong = i64;
pub type c_ulonglong = u64;
pub type c_float = f32;
pub type c_double = f64;

pub struct c_void(u8);

/// Its last byte is its only zero, so the derived order is that of the bytes before it.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct CStr([u8]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FromBytesWithNulError {
    InteriorNul { position: usize },
    NotNulTerminated,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FromBytesUntilNulError(());

fn find_nul(bytes: &[u8]) -> Option<usize> {
    bytes.iter().position(|byte: &u8| *byte == 0)
}

#[no_overflow_checks]
impl CStr {
    /// The compiler turns a C string literal into a call of this.
    pub unsafe fn from_bytes_with_nul_unchecked(bytes: &[u8]) -> &CStr {
        &*(bytes as *const [u8] as *const CStr)
    }

    pub unsafe fn from_ptr<'a>(start: *const c_char) -> &'a CStr {
        let mut len = 0usize;
        while *start.add(len) != 0 {
            len += 1;
        }
        CStr::from_bytes_with_nul_unchecked(crate::slice::from_raw_parts(
            start as *const u8,
            len + 1,
        ))
    }

    pub fn from_bytes_until_nul(bytes: &[u8]) -> Result<&CStr, FromBytesUntilNulError> {
        let len = find_nul(bytes).ok_or(FromBytesUntilNulError(()))?;
        Ok(CStr::from_bytes_with_nul_unchecked(
            bytes.get_unchecked(..len + 1),
        ))
    }

    pub fn from_bytes_with_nul(bytes: &[u8]) -> Result<&CStr, FromBytesWithNulError> {
        let position = find_nul(bytes).ok_or(FromBytesWithNulError::NotNulTerminated)?;
        if position + 1 < bytes.len() {
            return Err(FromBytesWithNulError::InteriorNul { position });
        }
        Ok(CStr::from_bytes_with_nul_unchecked(bytes))
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr() as *const c_char
    }
    pub fn count_bytes(&self) -> usize {
        self.0.len() - 1
    }
    pub fn is_empty(&self) -> bool {
        self.count_bytes() == 0
    }
    pub fn to_bytes(&self) -> &[u8] {
        self.0.get_unchecked(..self.count_bytes())
    }
    pub fn to_bytes_with_nul(&self) -> &[u8] {
        &self.0
    }
    pub fn to_str(&self) -> Result<&str, Utf8Error> {
        str::from_utf8(self.to_bytes())
    }

    host_only! { into_c_string to_string_lossy }
}

impl PartialEq<&CStr> for CStr {
    fn eq(&self, other: &&CStr) -> bool {
        self.0 == other.0
    }
}

impl AsRef<CStr> for CStr {
    fn as_ref(&self) -> &CStr {
        self
    }
}

impl Default for &CStr {
    fn default() -> Self {
        c""
    }
}

impl Index<RangeFrom<usize>> for CStr {
    type Output = CStr;

    fn index(&self, RangeFrom { start }: RangeFrom<usize>) -> &CStr {
        let len = self.0.len();
        assert!(
            start < len,
            "index out of bounds: the len is {len} but the index is {start}"
        );
        CStr::from_bytes_with_nul_unchecked(self.0.get_unchecked(start..))
    }
}

impl Debug for CStr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("\"")?;
        for chunk in self.to_bytes().utf8_chunks() {
            for c in chunk.valid().chars() {
                match c.is_ascii() {
                    true => Display::fmt(&(c as u8).escape_ascii(), f),
                    false => Display::fmt(&c.escape_debug(), f),
                }?;
            }
            Display::fmt(&chunk.invalid().escape_ascii(), f)?;
        }
        f.write_str("\"")
    }
}

impl Display for FromBytesWithNulError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::InteriorNul { position } => {
                write!(
                    f,
                    "data provided contains an interior nul byte at byte position {position}"
                )
            }
            Self::NotNulTerminated => f.write_str("data provided is not nul terminated"),
        }
    }
}

impl Display for FromBytesUntilNulError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("data provided does not contain a nul")
    }
}

impl crate::error::Error for FromBytesWithNulError {}
impl crate::error::Error for FromBytesUntilNulError {}
