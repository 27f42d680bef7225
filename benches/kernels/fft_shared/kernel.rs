//! A radix-2 Fourier transform of 512 points in shared memory. Each block takes one signal, and each thread one butterfly.

use kernel_rt::prelude::*;

pub const STAGES: u32 = 9;
pub const POINTS: usize = 1 << STAGES;
pub const BLOCK: usize = POINTS / 2;
pub type Complex = [f32; 2];

fn multiply([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

#[kernel(always_inline, fma, block = BLOCK)]
pub fn fft_shared(twiddles: &[Complex], signals: &[Complex], spectra: &[Slot<Complex>]) {
    let points = shared::<Complex, POINTS>();
    let (me, first) = (thread_idx().x, block_idx().x * POINTS);
    for i in [me, me + BLOCK] {
        points[i.reverse_bits() >> (usize::BITS - STAGES)].set(signals[first + i]);
    }
    sync_threads();

    for stage in 0..STAGES {
        let half = 1 << stage;
        let k = me % half;
        let low = 2 * (me - k) + k;
        let a = points[low].get();
        let b = multiply(points[low + half].get(), twiddles[k * (BLOCK / half)]);
        points[low].set([a[0] + b[0], a[1] + b[1]]);
        points[low + half].set([a[0] - b[0], a[1] - b[1]]);
        sync_threads();
    }

    for i in [me, me + BLOCK] {
        spectra[first + i].set(points[i].get());
    }
}
