//! Looking for characters and text.

/// A pattern. Each method returns the length in bytes of a match at that end of the text.
pub trait Pattern {
    fn __prefix(&mut self, text: &str) -> Option<usize>;
    fn __suffix(&mut self, text: &str) -> Option<usize>;
}

#[each(T in [&str, &&str])]
impl Pattern for T {
    fn __prefix(&mut self, text: &str) -> Option<usize> {
        text.as_bytes()
            .starts_with(self.as_bytes())
            .then_some(self.len())
    }
    fn __suffix(&mut self, text: &str) -> Option<usize> {
        text.as_bytes()
            .ends_with(self.as_bytes())
            .then_some(self.len())
    }
}

macro_rules! one_character {
    (|$pattern:ident, $c:ident| $([$($generics:tt)*] $Pattern:ty => $accepts:expr,)*) => {$(
        impl<$($generics)*> Pattern for $Pattern {
            fn __prefix(&mut self, text: &str) -> Option<usize> {
                let ($pattern, $c) = (self, text.chars().next()?);
                if $accepts { Some($c.len_utf8()) } else { None }
            }
            fn __suffix(&mut self, text: &str) -> Option<usize> {
                let ($pattern, $c) = (self, text.chars().next_back()?);
                if $accepts { Some($c.len_utf8()) } else { None }
            }
        }
    )*};
}

#[wanted_by(Pattern)]
one_character! {
    |pattern, c|
    [] char => *pattern == c,
    [] &[char] => pattern.contains(&c),
    [const N: usize] [char; N] => pattern.contains(&c),
    [const N: usize] &[char; N] => pattern.contains(&c),
    [F: FnMut(char) -> bool] F => pattern(c),
    [] Whitespace => c.is_whitespace(),
    [] AsciiWhitespace => c.is_ascii_whitespace(),
}

#[derive(Clone)]
pub(super) struct Whitespace;

#[derive(Clone)]
pub(super) struct AsciiWhitespace;

/// Finds matches that do not overlap, from either end. It tries the pattern once at each position.
#[derive(Clone)]
pub(super) struct Searcher<'a, P> {
    pub text: &'a str,
    pattern: P,
    /// The part that has not been searched.
    start: usize,
    end: usize,
    /// The last match was empty, so the next may not be at the same place.
    is_stalled: bool,
}

impl<'a, P: Pattern> Searcher<'a, P> {
    pub fn new(text: &'a str, pattern: P) -> Self {
        Searcher {
            text,
            pattern,
            start: 0,
            end: text.len(),
            is_stalled: false,
        }
    }

    /// The start and end of the next match.
    pub fn first(&mut self) -> Option<(usize, usize)> {
        loop {
            let (start, rest) = (self.start, self.text.slice_unchecked(self.start, self.end));
            if !self.is_stalled
                && let Some(len) = P::__prefix(&mut self.pattern, rest)
            {
                (self.start, self.is_stalled) = (start.wrapping_add(len), len == 0);
                return Some((start, self.start));
            }
            self.start = start.wrapping_add(rest.chars().next()?.len_utf8());
            self.is_stalled = false;
        }
    }

    pub fn last(&mut self) -> Option<(usize, usize)> {
        loop {
            let (end, rest) = (self.end, self.text.slice_unchecked(self.start, self.end));
            if !self.is_stalled
                && let Some(len) = P::__suffix(&mut self.pattern, rest)
            {
                (self.end, self.is_stalled) = (end.wrapping_sub(len), len == 0);
                return Some((self.end, end));
            }
            self.end = end.wrapping_sub(rest.chars().next_back()?.len_utf8());
            self.is_stalled = false;
        }
    }
}

impl str {
    fn after(&self, start: usize) -> &str {
        self.get_unchecked(start..)
    }
    fn before(&self, end: usize) -> &str {
        self.get_unchecked(..end)
    }

    pub fn starts_with<P: Pattern>(&self, pattern: P) -> bool {
        self.strip_prefix(pattern).is_some()
    }
    pub fn ends_with<P: Pattern>(&self, pattern: P) -> bool {
        self.strip_suffix(pattern).is_some()
    }
    pub fn strip_prefix<P: Pattern>(&self, mut pattern: P) -> Option<&str> {
        Some(self.after(P::__prefix(&mut pattern, self)?))
    }
    pub fn strip_suffix<P: Pattern>(&self, mut pattern: P) -> Option<&str> {
        Some(self.before(self.len().wrapping_sub(P::__suffix(&mut pattern, self)?)))
    }
    pub fn contains<P: Pattern>(&self, pattern: P) -> bool {
        Searcher::new(self, pattern).first().is_some()
    }
    pub fn find<P: Pattern>(&self, pattern: P) -> Option<usize> {
        Some(Searcher::new(self, pattern).first()?.0)
    }
    pub fn rfind<P: Pattern>(&self, pattern: P) -> Option<usize> {
        Some(Searcher::new(self, pattern).last()?.0)
    }
    pub fn split_once<P: Pattern>(&self, pattern: P) -> Option<(&str, &str)> {
        let (start, end) = Searcher::new(self, pattern).first()?;
        Some((self.before(start), self.after(end)))
    }
    pub fn rsplit_once<P: Pattern>(&self, pattern: P) -> Option<(&str, &str)> {
        let (start, end) = Searcher::new(self, pattern).last()?;
        Some((self.before(start), self.after(end)))
    }

    fn without_prefixes<P: Pattern>(&self, pattern: &mut P) -> &str {
        let mut rest = self;
        while let Some(len @ 1..) = P::__prefix(pattern, rest) {
            rest = rest.after(len);
        }
        rest
    }

    fn without_suffixes<P: Pattern>(&self, pattern: &mut P) -> &str {
        let mut rest = self;
        while let Some(len @ 1..) = P::__suffix(pattern, rest) {
            rest = rest.before(rest.len().wrapping_sub(len));
        }
        rest
    }

    pub fn trim_start_matches<P: Pattern>(&self, mut pattern: P) -> &str {
        self.without_prefixes(&mut pattern)
    }
    pub fn trim_end_matches<P: Pattern>(&self, mut pattern: P) -> &str {
        self.without_suffixes(&mut pattern)
    }

    pub fn trim_matches<P: Pattern>(&self, mut pattern: P) -> &str {
        let rest = self.without_prefixes(&mut pattern);
        // The pattern has already rejected the first character, so it is not tried there again.
        let first = rest.ceil_char_boundary(1);
        rest.before(first.wrapping_add(rest.after(first).without_suffixes(&mut pattern).len()))
    }

    pub fn trim(&self) -> &str {
        self.trim_matches(Whitespace)
    }
    pub fn trim_start(&self) -> &str {
        self.trim_start_matches(Whitespace)
    }
    pub fn trim_end(&self) -> &str {
        self.trim_end_matches(Whitespace)
    }
    pub fn trim_left(&self) -> &str {
        self.trim_start()
    }
    pub fn trim_right(&self) -> &str {
        self.trim_end()
    }
    pub fn trim_left_matches<P: Pattern>(&self, pattern: P) -> &str {
        self.trim_start_matches(pattern)
    }
    pub fn trim_right_matches<P: Pattern>(&self, pattern: P) -> &str {
        self.trim_end_matches(pattern)
    }
}
