//! A module whose file has another name.

#[kernel_rt::kernel]
pub fn by_path(out: &mut u32) {
    *out = super::value() + 5;
}
