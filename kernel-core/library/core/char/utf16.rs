//! Characters from UTF-16.

use crate::fmt::{self, Display, Formatter};
use crate::iter::FusedIterator;

#[derive(Clone)]
pub struct DecodeUtf16<I> {
    units: I,
    /// A unit that followed a leading surrogate and did not complete it.
    held: Option<u16>,
}

pub fn decode_utf16<I: IntoIterator<Item = u16>>(units: I) -> DecodeUtf16<I::IntoIter> {
    DecodeUtf16 {
        units: units.into_iter(),
        held: None,
    }
}

#[no_overflow_checks]
impl<I: Iterator<Item = u16>> Iterator for DecodeUtf16<I> {
    type Item = Result<char, DecodeUtf16Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let code: u16 = self.held.take().or_else(|| self.units.next())?;
        if let 0xd800..=0xdbff = code {
            match self.units.next() {
                Some(trailing @ 0xdc00..=0xdfff) => {
                    let above = (code as u32 & 0x3ff) << 10u32 | trailing as u32 & 0x3ff;
                    return Some(Ok(char::from_u32_unchecked(0x1_0000 + above)));
                }
                other => self.held = other,
            }
        }
        Some(char::from_u32(code as u32).ok_or(DecodeUtf16Error { code }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (fewest, most) = self.units.size_hint();
        let stands_alone = match self.held {
            Some(unit) => most == Some(0) || char::from_u32(unit as u32).is_some(),
            None => false,
        };
        (
            fewest.div_ceil(2) + stands_alone as usize,
            most.and_then(|most: usize| most.checked_add(self.held.is_some() as usize)),
        )
    }
}

impl<I: FusedIterator<Item = u16>> FusedIterator for DecodeUtf16<I> {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeUtf16Error {
    code: u16,
}

impl DecodeUtf16Error {
    pub fn unpaired_surrogate(&self) -> u16 {
        self.code
    }
}

impl Display for DecodeUtf16Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "unpaired surrogate found: {:x}", self.code)
    }
}

impl crate::error::Error for DecodeUtf16Error {}
