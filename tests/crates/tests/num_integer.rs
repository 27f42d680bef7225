//! Kernels that call `num_integer`.

use num_integer::{Integer, Roots, binomial};

fn arithmetic(x: u64) -> u64 {
    let signed = i64::from(x as i32);
    let (quotient, remainder) = signed.div_mod_floor(&-77);
    let bezout = signed.extended_gcd(&360).x;
    x.gcd(&720_720)
        ^ (x % 100).lcm(&12)
        ^ Roots::sqrt(&x)
        ^ x.nth_root(5)
        ^ binomial(x % 30 + 5, 4)
        ^ (quotient ^ remainder ^ bezout) as u64
}

kernel_crates::agree!(arithmetic);
