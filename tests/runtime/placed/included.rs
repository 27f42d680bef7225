#[kernel]
fn included(out: &mut u32) {
    *out = value() + 6;
}
