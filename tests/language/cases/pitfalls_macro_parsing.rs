//! Fragments stay whole where they are pasted, a block's last call is an expression, and a repetition gives back no token.

macro_rules! bind {
    ($value:expr, $pat:pat, $wrap:path, $end:expr, $first:expr, $($then:stmt),*) => {
        match $value {
            n @ $pat => { for _ in 0..$end { $first $($then)* } $wrap(n).0 + 1 }
            _ => 0,
        }
    };
}

macro_rules! less_one {
    ($x:expr) => {
        if $x > 4 {
            $x
        } else {
            9
        }
        -1
    };
}

macro_rules! count {
    (/** Not a token. */ $($name:ident $(,)?)* , ;) => { 1 $(+ stringify!($name).len() as u64)* };
    ($($other:tt)*) => { 0 };
}

struct Wrap<T>(T);

fn last(x: u64) -> u64 {
    less_one!(x)
}

pub fn case(x: u64) -> u64 {
    let mut h = x;
    let n = bind!(
        x % 4,
        1 | 2,
        Wrap<u64>,
        { x % 2 } + 1,
        if x > 2 {
            h ^= 8
        },
        h /= 2,
        h ^= 1
    );
    last(h) ^ n << 8 ^ count!(a, bc, ;) << 12
}
