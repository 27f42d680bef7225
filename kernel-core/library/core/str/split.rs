//! Iterators over the matches of a pattern, and over the text between them.

use super::search::{AsciiWhitespace, Pattern, Searcher, Whitespace};
use crate::iter::FusedIterator;
use crate::mem;

/// Text that is cut at each match.
#[derive(Clone)]
struct Pieces<'a, P> {
    searcher: Searcher<'a, P>,
    /// The part that has not been yielded.
    start: usize,
    end: usize,
    /// Matches end pieces rather than separate them, so an empty last piece does not count.
    is_terminated: bool,
    is_finished: bool,
}

impl<'a, P: Pattern> Pieces<'a, P> {
    fn new(text: &'a str, pattern: P, is_terminated: bool) -> Self {
        Pieces {
            searcher: Searcher::new(text, pattern),
            start: 0,
            end: text.len(),
            is_terminated,
            is_finished: false,
        }
    }

    /// All that is left, as one piece.
    fn remainder(&mut self) -> Option<&'a str> {
        let rest = self.searcher.text.slice_unchecked(self.start, self.end);
        let was_finished = mem::replace(&mut self.is_finished, true);
        (!(was_finished || self.is_terminated && rest.is_empty())).then_some(rest)
    }

    /// The first piece, and with `inclusive` the match after it.
    fn first(&mut self, inclusive: bool) -> Option<&'a str> {
        if !self.is_finished
            && let Some((from, to)) = self.searcher.first()
        {
            let start = mem::replace(&mut self.start, to);
            return Some(
                self.searcher
                    .text
                    .slice_unchecked(start, if inclusive { to } else { from }),
            );
        }
        self.remainder()
    }

    fn last(&mut self, inclusive: bool) -> Option<&'a str> {
        while !self.is_finished
            && let Some((from, to)) = self.searcher.last()
        {
            let end = mem::replace(&mut self.end, if inclusive { to } else { from });
            if !mem::take(&mut self.is_terminated) || to < end {
                return Some(self.searcher.text.slice_unchecked(to, end));
            }
        }
        self.remainder()
    }

    /// The piece that `cut` takes, or the remainder if only one more is `allowed`.
    fn counted(
        &mut self,
        allowed: &mut usize,
        cut: impl FnOnce(&mut Self, bool) -> Option<&'a str>,
    ) -> Option<&'a str> {
        *allowed = allowed.checked_sub(1)?;
        if *allowed == 0 {
            self.remainder()
        } else {
            cut(self, false)
        }
    }

    /// The next piece that `cut` takes and that is not empty.
    fn word(&mut self, cut: impl Fn(&mut Self, bool) -> Option<&'a str>) -> Option<&'a str> {
        loop {
            let piece = cut(self, false)?;
            if !piece.is_empty() {
                return Some(piece);
            }
        }
    }
}

fn matched(text: &str, found: Option<(usize, usize)>) -> Option<(usize, &str)> {
    let (start, end) = found?;
    Some((start, text.slice_unchecked(start, end)))
}

fn without_line_end(line: &str) -> &str {
    match line.strip_suffix('\n') {
        Some(line) => line.strip_suffix('\r').unwrap_or(line),
        None => line,
    }
}

/// Defines an iterator from its fields, its item, and how it takes one from the front and from the back.
macro_rules! iterator {
    ($Name:ident $(<$P:ident>)? ($($Field:ty),*) -> $Item:ty, |$it:ident| $next:expr $(, $back:expr)?) => {
        #[derive(Clone)]
        pub struct $Name<'a $(, $P)?>($($Field),*);

        impl<'a $(, $P: Pattern)?> Iterator for $Name<'a $(, $P)?> {
            type Item = $Item;
            fn next(&mut self) -> Option<$Item> { let $it = self; $next }
        }
        impl<'a $(, $P: Pattern)?> FusedIterator for $Name<'a $(, $P)?> {}
        iterator!(back [$(, $P: Pattern)?] $Name<'a $(, $P)?>, $Item, |$it| $($back)?);
    };
    (back $generics:tt $Type:ty, $Item:ty, |$it:ident|) => {};
    (back [$($generics:tt)*] $Type:ty, $Item:ty, |$it:ident| $back:expr) => {
        impl<'a $($generics)*> DoubleEndedIterator for $Type {
            fn next_back(&mut self) -> Option<$Item> { let $it = self; $back }
        }
    };
}

#[wanted_by(Split)]
iterator!(Split<P>(Pieces<'a, P>) -> &'a str, |it| it.0.first(false), it.0.last(false));
#[wanted_by(RSplit)]
iterator!(RSplit<P>(Pieces<'a, P>) -> &'a str, |it| it.0.last(false), it.0.first(false));
#[wanted_by(SplitTerminator)]
iterator!(SplitTerminator<P>(Pieces<'a, P>) -> &'a str, |it| it.0.first(false), it.0.last(false));
#[wanted_by(RSplitTerminator)]
iterator!(RSplitTerminator<P>(Pieces<'a, P>) -> &'a str, |it| it.0.last(false), it.0.first(false));
#[wanted_by(SplitInclusive)]
iterator!(SplitInclusive<P>(Pieces<'a, P>) -> &'a str, |it| it.0.first(true), it.0.last(true));
#[wanted_by(SplitN)]
iterator!(SplitN<P>(Pieces<'a, P>, usize) -> &'a str, |it| it.0.counted(&mut it.1, Pieces::first));
#[wanted_by(RSplitN)]
iterator!(RSplitN<P>(Pieces<'a, P>, usize) -> &'a str, |it| it.0.counted(&mut it.1, Pieces::last));
#[wanted_by(MatchIndices)]
iterator!(MatchIndices<P>(Searcher<'a, P>) -> (usize, &'a str),
    |it| matched(it.0.text, it.0.first()), matched(it.0.text, it.0.last()));
#[wanted_by(RMatchIndices)]
iterator!(RMatchIndices<P>(MatchIndices<'a, P>) -> (usize, &'a str), |it| it.0.next_back(), it.0.next());
#[wanted_by(Matches)]
iterator!(Matches<P>(MatchIndices<'a, P>) -> &'a str, |it| Some(it.0.next()?.1), Some(it.0.next_back()?.1));
#[wanted_by(RMatches)]
iterator!(RMatches<P>(Matches<'a, P>) -> &'a str, |it| it.0.next_back(), it.0.next());
#[wanted_by(Lines)]
iterator!(
    Lines(Pieces<'a, char>) -> &'a str,
    |it| it.0.first(true).map(without_line_end),
    it.0.last(true).map(without_line_end)
);
#[wanted_by(LinesAny)]
iterator!(
    LinesAny(Lines<'a>) -> &'a str,
    |it| it.0.next(),
    it.0.next_back()
);
#[wanted_by(SplitWhitespace)]
iterator!(
    SplitWhitespace(Pieces<'a, Whitespace>) -> &'a str,
    |it| it.0.word(Pieces::first),
    it.0.word(Pieces::last)
);

#[derive(Clone)]
pub struct SplitAsciiWhitespace<'a>(Pieces<'a, AsciiWhitespace>);

impl<'a> Iterator for SplitAsciiWhitespace<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.0.word(Pieces::first)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let most = self.0.end.wrapping_sub(self.0.start).wrapping_add(1);
        (0, Some(if self.0.is_finished { 0 } else { most }))
    }
}

impl<'a> DoubleEndedIterator for SplitAsciiWhitespace<'a> {
    fn next_back(&mut self) -> Option<&'a str> {
        self.0.word(Pieces::last)
    }
}

impl FusedIterator for SplitAsciiWhitespace<'_> {}

impl str {
    pub fn split<P: Pattern>(&self, pattern: P) -> Split<'_, P> {
        Split(Pieces::new(self, pattern, false))
    }
    pub fn rsplit<P: Pattern>(&self, pattern: P) -> RSplit<'_, P> {
        RSplit(Pieces::new(self, pattern, false))
    }
    pub fn split_terminator<P: Pattern>(&self, pattern: P) -> SplitTerminator<'_, P> {
        SplitTerminator(Pieces::new(self, pattern, true))
    }
    pub fn rsplit_terminator<P: Pattern>(&self, pattern: P) -> RSplitTerminator<'_, P> {
        RSplitTerminator(Pieces::new(self, pattern, true))
    }
    pub fn split_inclusive<P: Pattern>(&self, pattern: P) -> SplitInclusive<'_, P> {
        SplitInclusive(Pieces::new(self, pattern, true))
    }
    pub fn splitn<P: Pattern>(&self, n: usize, pattern: P) -> SplitN<'_, P> {
        SplitN(Pieces::new(self, pattern, false), n)
    }
    pub fn rsplitn<P: Pattern>(&self, n: usize, pattern: P) -> RSplitN<'_, P> {
        RSplitN(Pieces::new(self, pattern, false), n)
    }
    pub fn match_indices<P: Pattern>(&self, pattern: P) -> MatchIndices<'_, P> {
        MatchIndices(Searcher::new(self, pattern))
    }
    pub fn rmatch_indices<P: Pattern>(&self, pattern: P) -> RMatchIndices<'_, P> {
        RMatchIndices(self.match_indices(pattern))
    }
    pub fn matches<P: Pattern>(&self, pattern: P) -> Matches<'_, P> {
        Matches(self.match_indices(pattern))
    }
    pub fn rmatches<P: Pattern>(&self, pattern: P) -> RMatches<'_, P> {
        RMatches(self.matches(pattern))
    }
    pub fn lines(&self) -> Lines<'_> {
        Lines(Pieces::new(self, '\n', true))
    }
    pub fn lines_any(&self) -> LinesAny<'_> {
        LinesAny(self.lines())
    }
    pub fn split_whitespace(&self) -> SplitWhitespace<'_> {
        SplitWhitespace(Pieces::new(self, Whitespace, false))
    }
    pub fn split_ascii_whitespace(&self) -> SplitAsciiWhitespace<'_> {
        SplitAsciiWhitespace(Pieces::new(self, AsciiWhitespace, false))
    }
}
