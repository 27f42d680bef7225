use kernel_rt::prelude::*;

fn squares(n: usize) -> Vec<usize> {
    (0..n).map(|i| i * i).collect()
}

fn total(n: usize) -> usize {
    squares(n).len()
}

#[kernel]
fn in_a_helper(out: &mut usize) {
    *out = total(index());
}

#[kernel]
fn two_faults(out: &mut usize) {
    *out = *Box::new(index());
    *out += index().to_string().len();
}

fn main() {}
