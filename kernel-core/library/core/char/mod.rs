//! Characters.

#[wanted_by(case)]
mod case;
#[wanted_by(case_tables)]
mod case_tables;
#[wanted_by(escape)]
pub(crate) mod escape;
#[wanted_by(tables)]
mod tables;
#[wanted_by(unicode)]
mod unicode;
#[wanted_by(utf16)]
mod utf16;

pub use self::case::{ToLowercase, ToUppercase};
use self::escape::{Escape, Quoting};
pub use self::escape::{EscapeDebug, EscapeDefault, EscapeUnicode};
pub use self::utf16::{DecodeUtf16, DecodeUtf16Error, decode_utf16};
use crate::intrinsics;

pub const MAX: char = '\u{10ffff}';
pub const REPLACEMENT_CHARACTER: char = '\u{fffd}';
pub const UNICODE_VERSION: (u8, u8, u8) = tables::VERSION;

pub fn from_u32(code: u32) -> Option<char> {
    if code <= 0x10_ffff && code & !0x7ff != 0xd800 {
        Some(from_u32_unchecked(code))
    } else {
        None
    }
}

pub unsafe fn from_u32_unchecked(code: u32) -> char {
    intrinsics::transmute::<u32, char>(code)
}

pub fn from_digit(digit: u32, radix: u32) -> Option<char> {
    assert!(radix <= 36, "from_digit: radix is too high (maximum 36)");
    let zero: u8 = if digit < 10 { b'0' } else { b'a' - 10 };
    if digit < radix {
        Some(zero.wrapping_add(digit as u8) as char)
    } else {
        None
    }
}

impl char {
    pub const MIN: char = '\0';
    pub const MAX: char = MAX;
    pub const REPLACEMENT_CHARACTER: char = REPLACEMENT_CHARACTER;
    pub const UNICODE_VERSION: (u8, u8, u8) = UNICODE_VERSION;
    pub const MAX_LEN_UTF8: usize = 4;
    pub const MAX_LEN_UTF16: usize = 2;

    pub fn from_u32(code: u32) -> Option<char> {
        from_u32(code)
    }
    pub unsafe fn from_u32_unchecked(code: u32) -> char {
        from_u32_unchecked(code)
    }
    pub fn from_digit(digit: u32, radix: u32) -> Option<char> {
        from_digit(digit, radix)
    }
    pub fn is_digit(self, radix: u32) -> bool {
        self.to_digit(radix).is_some()
    }

    pub fn to_digit(self, radix: u32) -> Option<u32> {
        assert!(
            radix >= 2 && radix <= 36,
            "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive"
        );
        let digit: u32 = match self {
            '0'..='9' => (self as u32).wrapping_sub('0' as u32),
            'a'..='z' | 'A'..='Z' => (self as u32 & 0x1f).wrapping_add(9),
            _ => return None,
        };
        if digit < radix { Some(digit) } else { None }
    }

    pub fn len_utf8(self) -> usize {
        match self as u32 {
            0..=0x7f => 1,
            0x80..=0x7ff => 2,
            0x800..=0xffff => 3,
            _ => 4,
        }
    }
    pub fn len_utf16(self) -> usize {
        if self as u32 > 0xffff { 2 } else { 1 }
    }

    pub fn encode_utf8(self, buffer: &mut [u8]) -> &mut str {
        let len = self.len_utf8();
        assert!(
            len <= buffer.len(),
            "encode_utf8: need {} bytes to encode U+{:04X} but buffer has just {}",
            len,
            self as u32,
            buffer.len()
        );
        let mut code = self as u32;
        for i in (1..len).rev() {
            buffer[i] = 0x80 | code as u8 & 0x3f;
            code >>= 6u32;
        }
        let lead: u8 = if len == 1 {
            0
        } else {
            !0xffu8.wrapping_shr(len as u32)
        };
        buffer[0] = lead | code as u8;
        crate::str::from_utf8_unchecked_mut(&mut buffer[..len])
    }

    pub fn is_alphabetic(self) -> bool {
        if self.is_ascii() {
            self.is_ascii_alphabetic()
        } else {
            unicode::listed(tables::ALPHABETIC, self)
        }
    }
    pub fn is_lowercase(self) -> bool {
        if self.is_ascii() {
            self.is_ascii_lowercase()
        } else {
            unicode::listed(tables::LOWERCASE, self)
        }
    }
    pub fn is_uppercase(self) -> bool {
        if self.is_ascii() {
            self.is_ascii_uppercase()
        } else {
            unicode::listed(tables::UPPERCASE, self)
        }
    }
    pub fn is_numeric(self) -> bool {
        if self.is_ascii() {
            self.is_ascii_digit()
        } else {
            unicode::listed(tables::NUMERIC, self)
        }
    }
    pub fn is_alphanumeric(self) -> bool {
        self.is_alphabetic() || self.is_numeric()
    }
    pub fn is_control(self) -> bool {
        matches!(self as u32, 0..=0x1f | 0x7f..=0x9f)
    }

    pub fn is_whitespace(self) -> bool {
        matches!(self as u32, 0x09..=0x0d | 0x20 | 0x85 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000)
    }

    pub fn to_lowercase(self) -> ToLowercase {
        ToLowercase::new(unicode::mapped(
            case_tables::TO_LOWER,
            case_tables::TO_SEVERAL_LOWER,
            self,
        ))
    }
    pub fn to_uppercase(self) -> ToUppercase {
        ToUppercase::new(unicode::mapped(
            case_tables::TO_UPPER,
            case_tables::TO_SEVERAL_UPPER,
            self,
        ))
    }

    pub fn escape_debug(self) -> EscapeDebug {
        EscapeDebug(Escape::debug(self, Quoting::Alone))
    }
    pub fn escape_default(self) -> EscapeDefault {
        EscapeDefault(Escape::default_for(self))
    }
    pub fn escape_unicode(self) -> EscapeUnicode {
        EscapeUnicode(Escape::unicode(self))
    }

    pub fn decode_utf16<I: IntoIterator<Item = u16>>(units: I) -> DecodeUtf16<I::IntoIter> {
        decode_utf16(units)
    }

    pub fn encode_utf16(self, buffer: &mut [u16]) -> &mut [u16] {
        let (len, code) = (self.len_utf16(), self as u32);
        assert!(
            len <= buffer.len(),
            "encode_utf16: need {len} bytes to encode U+{code:04X} but buffer has just {}",
            buffer.len()
        );
        if len == 1 {
            buffer[0] = code as u16;
        } else {
            buffer[0] = 0xd800 | (code.wrapping_sub(0x1_0000) >> 10u32) as u16;
            buffer[1] = 0xdc00 | code as u16 & 0x3ff;
        }
        &mut buffer[..len]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CharTryFromError(());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TryFromCharError(());

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseCharError {
    pub(crate) kind: CharErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CharErrorKind {
    EmptyString,
    TooManyChars,
}

impl From<u8> for char {
    fn from(byte: u8) -> char {
        byte as char
    }
}

#[each(T in [u32, u64, u128])]
impl From<char> for T {
    fn from(c: char) -> T {
        c as T
    }
}

impl TryFrom<u32> for char {
    type Error = CharTryFromError;
    fn try_from(code: u32) -> Result<char, CharTryFromError> {
        from_u32(code).ok_or(CharTryFromError(()))
    }
}

#[each(T in [u8, u16, usize])]
impl TryFrom<char> for T {
    type Error = TryFromCharError;
    fn try_from(c: char) -> Result<T, TryFromCharError> {
        if c as T as u32 == c as u32 {
            Ok(c as T)
        } else {
            Err(TryFromCharError(()))
        }
    }
}
