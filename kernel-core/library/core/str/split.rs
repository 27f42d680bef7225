//! Text cut into pieces, from the front.

use super::search::Pattern;
use crate::iter::FusedIterator;

#[derive(Clone)]
pub struct Split<'a, P> {
    rest: Option<&'a str>,
    pattern: P,
    /// The last match was empty, so the next may not start at the same place.
    stalled: bool,
}

impl<'a, P: Pattern> Iterator for Split<'a, P> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = self.rest.take()?;
        let Some((start, end)) = rest.match_from(self.stalled as usize, &mut self.pattern) else {
            return Some(rest);
        };
        self.rest = Some(rest.after(end));
        self.stalled = start == end;
        Some(rest.before(start))
    }
}

impl<P: Pattern> FusedIterator for Split<'_, P> {}

#[derive(Clone)]
pub struct SplitWhitespace<'a> {
    rest: &'a str,
}

impl<'a> Iterator for SplitWhitespace<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let end = text.find(char::is_whitespace).unwrap_or(text.len());
        self.rest = text.after(end);
        (end > 0).then_some(text.before(end))
    }
}

impl FusedIterator for SplitWhitespace<'_> {}

impl str {
    pub fn split<P: Pattern>(&self, pattern: P) -> Split<'_, P> {
        Split {
            rest: Some(self),
            pattern,
            stalled: false,
        }
    }
    pub fn split_whitespace(&self) -> SplitWhitespace<'_> {
        SplitWhitespace { rest: self }
    }
}
