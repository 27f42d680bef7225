//! Text.

mod basics;
#[wanted_by(escape)]
mod escape;
mod index;
#[wanted_by(iter, str)]
mod iter;
#[wanted_by(FromStr)]
mod parse;
#[wanted_by(search, str)]
mod search;
#[wanted_by(split, str)]
mod split;
#[wanted_by(utf8)]
mod utf8;

pub use self::escape::{EscapeDebug, EscapeDefault, EscapeUnicode};
pub use self::iter::{Bytes, CharIndices, Chars, EncodeUtf16};
pub use self::split::{
    Lines, LinesAny, MatchIndices, Matches, RMatchIndices, RMatches, RSplit, RSplitN,
    RSplitTerminator, Split, SplitAsciiWhitespace, SplitInclusive, SplitN, SplitTerminator,
    SplitWhitespace,
};
pub use self::utf8::{Utf8Chunk, Utf8Chunks, Utf8Error, from_utf8, from_utf8_mut};
use crate::intrinsics::transmute;

pub trait FromStr: Sized {
    type Err;
    fn from_str(text: &str) -> Result<Self, Self::Err>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseBoolError;

pub unsafe fn from_utf8_unchecked(bytes: &[u8]) -> &str {
    transmute::<&[u8], &str>(bytes)
}
pub unsafe fn from_utf8_unchecked_mut(bytes: &mut [u8]) -> &mut str {
    transmute::<&mut [u8], &mut str>(bytes)
}
