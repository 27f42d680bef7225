//! The matrix instructions of a GPU. Each is called by a whole warp.

use super::element::Half;
use crate::prelude::{arch, warp};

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

/// Deals out the lines that the lanes point to, as `software::deal` describes.
///
/// # Safety
///
/// Every lane passes 16 aligned bytes of shared memory.
pub(super) unsafe fn deal_from_shared(line: *const u32, transposes: bool) -> [u32; 4] {
    // SAFETY: the caller's promise. A race only makes the numbers unspecified.
    unsafe {
        if transposes {
            ldmatrix!(
                "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {}, [{}];",
                line
            )
        } else {
            ldmatrix!("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {}, [{}];", line)
        }
    }
}

/// The same for lines that the lanes have read, from memory that `ldmatrix` cannot.
pub(super) fn deal(line: [u32; 4], transposes: bool) -> [u32; 4] {
    let (group, member) = (warp::lane() / 4, warp::lane() % 4);
    let word_of = |lane: usize, word: usize| {
        let [a, b, c, d] = warp::shuffle(line, lane);
        let (even, odd) = if word < 2 { (a, b) } else { (c, d) };
        if word.is_multiple_of(2) { even } else { odd }
    };
    let half_of = |lane: usize| word_of(lane, group / 2) >> (group % 2 * 16) & 0xffff;
    core::array::from_fn(|quarter| match transposes {
        true => half_of(8 * quarter + 2 * member) | half_of(8 * quarter + 2 * member + 1) << 16,
        false => word_of(8 * quarter + group, member),
    })
}

/// Adds the product of `a` and 8 columns of `b` to those columns of the sums.
pub(super) fn add_product<T: Half>(mut sums: [f32; 4], a: [u32; 4], b: [u32; 2]) -> [f32; 4] {
    // SAFETY: the warp is whole, and the instructions only compute.
    unsafe {
        if T::__IS_BRAIN {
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

/// sm_75 multiplies only 8 deep at a time.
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
