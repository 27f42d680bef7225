//! `ControlFlow`, `try_fold` and `?` inside closures.

use core::ops::ControlFlow;

fn visit(depth: u32, x: u64, seen: &mut u64) -> ControlFlow<u32> {
    *seen += 1;
    if (x >> depth) & 7 == 5 {
        return ControlFlow::Break(depth);
    }
    ControlFlow::Continue(())
}

fn walk(x: u64, seen: &mut u64) -> ControlFlow<u32, u8> {
    visit(0, x, seen)?;
    (1..20).try_for_each(|depth| visit(depth, x, seen))?;
    ControlFlow::Continue(3)
}

pub fn case(x: u64) -> u64 {
    let mut seen = 0;
    let found = walk(x, &mut seen).break_value().unwrap_or(63);
    let mut bytes = x.to_le_bytes().into_iter();
    let total = bytes.try_fold(0u8, u8::checked_add);
    let twice = || -> Option<u8> { total?.checked_mul(2)?.checked_sub(1) };
    seen | (found as u64) << 8 | (twice().unwrap_or(4) as u64) << 16 | (bytes.len() as u64) << 24
}
