//! Each way to search or split text, from each end that it has.

use std::cell::Cell;
use std::fmt;

use super::Trial;

const PIECES: [&str; 8] = ["a", "a", "b", "é", " ", "\n", "\r\n", "\u{2003}"];

/// Goes on after the end, which must stay the end.
const STEPS: usize = 12;

#[inline(never)]
fn forwards<'a>(t: &mut Trial, mut pieces: impl Iterator<Item = &'a str>) {
    (0..STEPS).for_each(|_| t.note_text(pieces.next()));
}

#[inline(never)]
fn both_ways<'a>(t: &mut Trial, mut pieces: impl DoubleEndedIterator<Item = &'a str>) {
    for _ in 0..STEPS {
        let piece = if t.below(2) == 0 {
            pieces.next()
        } else {
            pieces.next_back()
        };
        t.note_text(piece);
        t.note(pieces.size_hint().1.map_or(0, |most| most as u64 + 1));
    }
}

/// `$run` takes the iterators that have two ends if the pattern allows it.
macro_rules! search {
    ($t:ident, $text:ident, $pattern:ident, $run:ident) => {
        let n = $t.below(4);
        $run($t, $text.split($pattern));
        $run($t, $text.rsplit($pattern));
        $run($t, $text.split_terminator($pattern));
        $run($t, $text.rsplit_terminator($pattern));
        $run($t, $text.split_inclusive($pattern));
        $run($t, $text.rmatches($pattern));
        $run(
            $t,
            $text.match_indices($pattern).map(|(at, _)| &$text[at..]),
        );
        forwards($t, $text.splitn(n, $pattern));
        forwards($t, $text.rsplitn(n, $pattern));
        $t.note_text($text.split_once($pattern).map(|(_, after)| after));
        $t.note_text($text.rfind($pattern).map(|at| &$text[at..]));
        $t.note_text(Some(
            $text
                .trim_start_matches($pattern)
                .trim_end_matches($pattern),
        ));
    };
}

pub fn substrings(t: &mut Trial) -> fmt::Result {
    let (mut first, mut second) = ([0; 64], [0; 64]);
    let (text, pattern) = (
        t.text(&mut first, 9, &PIECES[..4]),
        t.text(&mut second, 2, &PIECES[..4]),
    );
    search!(t, text, pattern, forwards);
    Ok(())
}

pub fn predicates(t: &mut Trial) -> fmt::Result {
    let (mut buffer, asked) = ([0; 64], Cell::new(0u64));
    let text = t.text(&mut buffer, 9, &PIECES);
    let pattern = |c: char| {
        asked.set(asked.get().rotate_left(3) ^ u64::from(c));
        !c.is_ascii() || c == 'a'
    };
    search!(t, text, pattern, both_ways);
    t.note(asked.get());
    both_ways(t, text.lines());
    both_ways(t, text.split_whitespace());
    both_ways(t, text.split_ascii_whitespace());
    Ok(())
}
