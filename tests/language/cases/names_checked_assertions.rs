//! Assertions that hold still run their operands, and their messages never do.

fn next(counter: &mut u64) -> u64 {
    *counter += 1;
    *counter
}

pub fn case(x: u64) -> u64 {
    let mut counter = x % 100;
    let start = counter;
    assert!(
        next(&mut counter) > start,
        "went back from {start} to {}",
        next(&mut counter)
    );
    assert_eq!(next(&mut counter), start + 2);
    assert_ne!(
        (counter, [1, 2]),
        (start, [1, 2]),
        "{counter:>8x} {0:?}",
        Some(start)
    );
    debug_assert!(counter < 200);
    let parity = match counter % 2 {
        0 => 5,
        1 => 9,
        n => unreachable!("{n} is no remainder"),
    };
    let half = counter.checked_div(2).expect("two is not zero");
    let Some(less) = counter.checked_sub(1) else {
        panic!("empty")
    };
    core::hint::black_box(counter) << 24 | half << 16 | less << 8 | parity
}
