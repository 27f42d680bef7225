//! A stack machine written as a recursive macro, with internal rules and a callback.

macro_rules! rpn {
    (@apply [$b:expr, $a:expr $(, $rest:expr)*] $method:ident $($more:tt)*) => {
        rpn!([$a.$method($b) $(, $rest)*] $($more)*)
    };
    ([$result:expr]) => { $result };
    ($stack:tt + $($more:tt)*) => { rpn!(@apply $stack wrapping_add $($more)*) };
    ($stack:tt * $($more:tt)*) => { rpn!(@apply $stack wrapping_mul $($more)*) };
    ([$top:expr $(, $rest:expr)*] dup $($more:tt)*) => { rpn!([$top, $top $(, $rest)*] $($more)*) };
    ([$($stack:expr),*] $value:tt $($more:tt)*) => { rpn!([u64::from($value) $(, $stack)*] $($more)*) };
}

macro_rules! count {
    () => { 0 };
    ($($a:tt $b:tt)*) => { count!($($a)*) << 1 };
    ($odd:tt $($a:tt $b:tt)*) => { count!($($a)*) << 1 | 1 };
}

macro_rules! with_tokens {
    ($callback:ident) => { $callback!(a => 'b :: ..= -1 (c d) "e") };
}

pub fn case(x: u64) -> u64 {
    rpn!([] x 3u8 + dup * (x > 4) + 'q' *) ^ 3 * with_tokens!(count)
}
