//! Skipped items run their closures, and `skip`, `take` and `step_by` work from both ends.

use core::cell::Cell;

pub fn case(x: u64) -> u64 {
    let trace = Cell::new(0u64);
    let note = |v: u32| {
        trace.set(trace.get().wrapping_mul(31).wrapping_add(u64::from(v) + 1));
        v
    };
    let show = |v: Option<u32>| note(v.unwrap_or(77));
    let (n, k, j) = (
        (x % 12) as u32,
        (x / 12 % 5) as usize,
        (x / 60 % 4) as usize,
    );
    let source = || (0..n).map(note);
    show(source().skip(k).nth(j));
    show(source().skip(k).nth_back(j));
    show(source().take(k).nth(j));
    show(source().take(k).nth_back(j));
    show(source().step_by(k + 1).last());
    show(source().step_by(k + 1).nth_back(j));
    show(source().rev().skip(k).step_by(2).nth(j));
    show(source().chain(20..23).skip(k).cycle().nth(j * 5));
    let mut stepped = (0..n).step_by(k + 1);
    show(stepped.nth(j));
    show(stepped.next_back());
    note(stepped.len() as u32 + source().skip(k).count() as u32);
    trace.get()
}
