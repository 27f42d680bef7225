//! PTX's matrix instructions, `ldmatrix` and `mma.sync`. A whole warp must call each function.

use super::element::Half;
use crate::in_kernel::primitives::arch;

macro_rules! ldmatrix {
    ($text:literal, $line:ident) => {{
        let words: [u32; 4];
        crate::ptx!(
            $text, out(reg) words, in(shared) $line,
            options(pure, readonly, convergent, version = "6.5")
        );
        words
    }};
}

macro_rules! mma {
    ($text:literal, $sums:ident, $a:expr, $b:expr, $($needs:tt)*) => {
        crate::ptx!(
            $text, "    {0}, {1}, {2}, {0};", inout(reg) $sums, in(reg) $a, in(reg) $b,
            options(pure, nomem, convergent, $($needs)*)
        )
    };
}

/// Loads the lines that the lanes point to, and distributes them as `software::distribute` describes.
///
/// # Safety
///
/// Every lane passes 16 aligned bytes of shared memory.
pub(super) unsafe fn load_fragment(line: *const u32, transpose: bool) -> [u32; 4] {
    // SAFETY: every lane has a valid address. A race only makes the numbers unspecified.
    unsafe {
        if transpose {
            ldmatrix!(
                "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {}, [{}];",
                line
            )
        } else {
            ldmatrix!("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {}, [{}];", line)
        }
    }
}

/// Adds the product of `a` and 8 columns of `b` to those columns of the sums.
pub(super) fn add_product<T: Half>(mut sums: [f32; 4], a: [u32; 4], b: [u32; 2]) -> [f32; 4] {
    // SAFETY: the warp is whole, and the instructions only compute.
    unsafe {
        if T::__IS_BF16 {
            mma!(
                "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32",
                sums,
                a,
                b,
                arch = "sm_80"
            );
        } else if arch() >= 80 {
            mma!(
                "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
                sums,
                a,
                b,
                arch = "sm_80"
            );
        } else {
            sums = add_half_product(sums, [a[0], a[1]], b[0]);
            sums = add_half_product(sums, [a[2], a[3]], b[1]);
        }
    }
    sums
}

/// Adds half of a product, as sm_75's instruction has an inner dimension of only 8.
fn add_half_product(mut sums: [f32; 4], a: [u32; 2], b: u32) -> [f32; 4] {
    // SAFETY: the warp is whole, and the instruction only computes.
    unsafe {
        crate::ptx!(
            "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {0}, {1}, {{{2}}}, {0};",
            inout(reg) sums, in(reg) a, in(reg) b,
            options(pure, nomem, convergent, version = "6.5")
        );
    }
    sums
}
