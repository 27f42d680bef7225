//! Statements passed through a macro, which leave empty statements behind.

macro_rules! in_order {
    ($($statement:stmt);*) => { $($statement;)* };
}

#[allow(redundant_semicolons)]
pub fn case(x: u64) -> u64 {
    let h = x >> 8;
    in_order!(let mut h = h * 3; h ^= x; fn half(n: u64) -> u64 { n / 2 }; if h > 9 { h -= 2 });
    half(h)
}
