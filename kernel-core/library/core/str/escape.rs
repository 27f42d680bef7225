//! Text with escape sequences in place of some characters.

use super::Chars;
use crate::char::escape::{Escape, Quoting};
use crate::fmt::{self, Display, Formatter, Write};
use crate::iter::FusedIterator;

/// Defines an iterator from a function that escapes one character, given whether it is the first.
macro_rules! escaping {
    ($Name:ident, |$c:ident, $is_first:pat_param| $escape:expr) => {
        #[derive(Clone)]
        pub struct $Name<'a> {
            current: Escape,
            rest: Chars<'a>,
            is_first: bool,
        }

        impl<'a> $Name<'a> {
            pub(super) fn new(text: &'a str) -> Self {
                $Name {
                    current: Escape::EMPTY,
                    rest: text.chars(),
                    is_first: true,
                }
            }
        }

        impl Iterator for $Name<'_> {
            type Item = char;

            fn next(&mut self) -> Option<char> {
                if self.current.len() == 0 {
                    let ($c, $is_first) = (self.rest.next()?, crate::mem::take(&mut self.is_first));
                    self.current = $escape;
                }
                self.current.next()
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (
                    self.current.len(),
                    self.rest.as_str().is_empty().then_some(self.current.len()),
                )
            }
        }

        impl FusedIterator for $Name<'_> {}

        impl Display for $Name<'_> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                self.clone().try_for_each(|c: char| f.write_char(c))
            }
        }
    };
}

#[wanted_by(EscapeDebug)]
escaping!(EscapeDebug, |c, is_first| Escape::debug(
    c,
    if is_first {
        Quoting::Alone
    } else {
        Quoting::Following
    }
));
#[wanted_by(EscapeDefault)]
escaping!(EscapeDefault, |c, _| Escape::default_for(c));
#[wanted_by(EscapeUnicode)]
escaping!(EscapeUnicode, |c, _| Escape::unicode(c));
