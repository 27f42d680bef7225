// A kernel that `include!` brings in. That macro refuses an inner doc comment.

#[kernel]
fn included(out: &mut u32) {
    *out = value() + 6;
}
