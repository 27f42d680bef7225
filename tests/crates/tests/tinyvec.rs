//! Kernels that call `tinyvec`.

use tinyvec::{ArrayVec, array_vec};

fn stack(x: u64) -> u64 {
    let mut stack: ArrayVec<[u32; 12]> = array_vec!([u32; 12] => 1, 2);
    stack.extend(
        x.to_le_bytes()
            .iter()
            .map(|&byte| u32::from(byte))
            .filter(|n| n % 3 > 0),
    );
    stack.swap_remove(0);
    stack.insert(1, 9);
    stack
        .into_iter()
        .rev()
        .fold(0, |sum, n| sum * 5 + u64::from(n))
}

kernel_crates::agree!(stack);
