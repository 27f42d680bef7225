//! `return`, `break` and `continue` in the middle of expressions.

fn three(a: u64, b: u64, c: u64) -> u64 {
    a ^ b << 8 ^ c << 16
}

fn never_ok(x: u64) -> Result<u64, core::convert::Infallible> {
    Ok(x % 251)
}

pub fn case(x: u64) -> u64 {
    let Ok(mut h) = never_ok(x);
    let mut i = 0;
    let last = loop {
        i += 1;
        h = h.wrapping_mul(3)
            ^ three(
                i,
                if (x >> i) & 3 == 0 && i < 9 {
                    continue;
                } else {
                    i
                },
                match i {
                    9.. => break [h, i][(x & 1) as usize],
                    _ => 2,
                },
            );
        let _ = x % 13 != i || return h;
    };
    'outer: while {
        i -= 1;
        i > 2 || break 'outer
    } {
        h ^= (i, if h % 7 == 0 { break } else { h >> 3 }).1;
    }
    h ^ last << 5 ^ i
}
