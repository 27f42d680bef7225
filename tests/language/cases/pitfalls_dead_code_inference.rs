//! Code that never runs, and casts, decide types exactly as they do for rustc.
fn takes_byte(_: u8) {}

#[allow(overflowing_literals)]
pub fn case(x: u64) -> u64 {
    let n = 200;
    if size_of::<u64>() == 4 {
        takes_byte(n);
    }
    let cast_later = 200;
    let narrowed = cast_later as u8;
    let in_branches = (if x > 1 { 3_000_000_000 } else { 1 }) as u64;
    let in_block = { 3_000_000_000 } as u64;
    let sizes = size_of_val(&cast_later) as u64;
    x.wrapping_mul(!n as u64) ^ u64::from(narrowed) ^ in_branches ^ in_block << 3 ^ sizes << 50
}
