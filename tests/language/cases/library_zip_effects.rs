//! `zip` pulls from its longer side exactly when std's does.

use core::cell::Cell;

pub fn case(x: u64) -> u64 {
    let trace = Cell::new(0u64);
    let note = |v: u64| {
        trace.set(trace.get().wrapping_mul(31).wrapping_add(v + 1));
        v
    };
    let (n, m) = (x % 6, x / 6 % 6);
    let (a, b) = (n as u32, m as u32);
    for (p, q) in (0..n).map(note).zip(0..m) {
        note(p * q);
    }
    for (p, q) in (0..n).map(note).zip(1..=m) {
        note(p + q);
    }
    for (p, q) in (0..a).map(|v| note(v.into())).zip(0..b).rev() {
        note(p + u64::from(q));
    }
    note((0..n).map(note).zip([4, 5, 6]).count() as u64);
    note((0..n).map(note).skip(2).zip(0..m).last().map_or(9, |p| p.0));
    note((0..n).map(note).zip((0..m).filter(|v| v % 2 == 0)).count() as u64);
    note((0..n).map(note).zip(0..m).nth(2).is_some().into());
    note((0..n).map(note).eq(0..m).into());
    let mut fused = (1..=n).map(note).zip(0..m).fuse();
    note(fused.nth(3).or(fused.next()).is_some().into());
    let mut kept = 0..n;
    note(kept.by_ref().zip(0..m).count() as u64);
    trace.get() ^ kept.start
}
