use std::io::Read;

use kernel_rt::prelude::*;

// The compiler cannot tell this from a mistake, so it speaks only because rustc finds none.
#[kernel]
fn unseen_method(mut bytes: &[u8], out: &mut [u8; 4]) {
    let _ = bytes.read(out);
}

fn main() {}
