//! The ASCII methods of `u8`, `char` and `[u8]`.

#[wanted_by(escape)]
pub(crate) mod escape;

pub use self::escape::{EscapeDefault, escape_default};

#[each(T in [u8, char])]
impl T {
    pub fn is_ascii(&self) -> bool {
        (*self as u32) < 0x80
    }
    pub fn is_ascii_uppercase(&self) -> bool {
        within(*self as u32, b'A', b'Z')
    }
    pub fn is_ascii_lowercase(&self) -> bool {
        within(*self as u32, b'a', b'z')
    }
    pub fn is_ascii_alphabetic(&self) -> bool {
        within(*self as u32 | CASE_BIT, b'a', b'z')
    }
    pub fn is_ascii_digit(&self) -> bool {
        within(*self as u32, b'0', b'9')
    }
    pub fn is_ascii_alphanumeric(&self) -> bool {
        self.is_ascii_alphabetic() | self.is_ascii_digit()
    }
    pub fn is_ascii_hexdigit(&self) -> bool {
        self.is_ascii_digit() | within(*self as u32 | CASE_BIT, b'a', b'f')
    }
    pub fn is_ascii_graphic(&self) -> bool {
        within(*self as u32, b'!', b'~')
    }
    pub fn is_ascii_punctuation(&self) -> bool {
        self.is_ascii_graphic() & !self.is_ascii_alphanumeric()
    }
    pub fn is_ascii_whitespace(&self) -> bool {
        matches!(*self as u32, 0x09 | 0x0a | 0x0c | 0x0d | 0x20)
    }
    pub fn is_ascii_control(&self) -> bool {
        ((*self as u32) < 0x20) | (*self as u32 == 0x7f)
    }
    pub fn to_ascii_uppercase(&self) -> T {
        if self.is_ascii_lowercase() {
            (*self as u32 ^ CASE_BIT) as u8 as T
        } else {
            *self
        }
    }
    pub fn to_ascii_lowercase(&self) -> T {
        if self.is_ascii_uppercase() {
            (*self as u32 ^ CASE_BIT) as u8 as T
        } else {
            *self
        }
    }
    pub fn make_ascii_uppercase(&mut self) {
        *self = self.to_ascii_uppercase();
    }
    pub fn make_ascii_lowercase(&mut self) {
        *self = self.to_ascii_lowercase();
    }
    pub fn eq_ignore_ascii_case(&self, other: &T) -> bool {
        self.to_ascii_lowercase() == other.to_ascii_lowercase()
    }
}

const CASE_BIT: u32 = 0x20;

fn within(code: u32, first: u8, last: u8) -> bool {
    (code >= first as u32) & (code <= last as u32)
}

impl u8 {
    pub fn escape_ascii(self) -> EscapeDefault {
        escape_default(self)
    }
}

impl [u8] {
    pub fn is_ascii(&self) -> bool {
        self.iter().all(u8::is_ascii)
    }
    pub fn make_ascii_uppercase(&mut self) {
        for byte in self {
            byte.make_ascii_uppercase();
        }
    }
    pub fn make_ascii_lowercase(&mut self) {
        for byte in self {
            byte.make_ascii_lowercase();
        }
    }
    pub fn eq_ignore_ascii_case(&self, other: &[u8]) -> bool {
        self.len() == other.len()
            && self
                .iter()
                .zip(other)
                .all(|(a, b): (&u8, &u8)| a.eq_ignore_ascii_case(b))
    }
    pub fn trim_ascii(&self) -> &[u8] {
        self.trim_ascii_start().trim_ascii_end()
    }

    pub fn trim_ascii_start(&self) -> &[u8] {
        let mut rest = self;
        while let [first, others @ ..] = rest {
            if !first.is_ascii_whitespace() {
                break;
            }
            rest = others;
        }
        rest
    }

    pub fn trim_ascii_end(&self) -> &[u8] {
        let mut rest = self;
        while let [others @ .., last] = rest {
            if !last.is_ascii_whitespace() {
                break;
            }
            rest = others;
        }
        rest
    }

    pub fn escape_ascii(&self) -> escape::EscapeAscii<'_> {
        escape::EscapeAscii::new(self)
    }
    pub fn utf8_chunks(&self) -> crate::str::Utf8Chunks<'_> {
        crate::str::Utf8Chunks { rest: self }
    }

    host_only! { to_ascii_lowercase to_ascii_uppercase }
}
