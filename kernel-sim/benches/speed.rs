//! Thread-instructions a second, with every check on.

use kernel_sim::{Error, Gpu, Shape};
use std::time::Instant;

const BLOCKS: u32 = 4096;
const THREADS: u32 = 256;

/// In each body `%x` and `%y` are the addresses of the thread's own two floats.
const WORKLOADS: [(&str, &str); 4] = [
    ("streaming", "ld.global.nc.f32 %a, [%x]; ld.global.f32 %b, [%y]; fma.rn.f32 %b, %a, 2.0, %b; st.global.f32 [%y], %b;"),
    (
        "divergent loop",
        "mul.lo.u32 %n, %i, 2654435761; shr.u32 %n, %n, 26; mov.f32 %a, 0.5;
        AGAIN: mul.rn.f32 %b, %a, %a; sub.rn.f32 %a, %b, 0.75; sub.s32 %n, %n, 1; setp.gt.s32 %p, %n, 0; @%p bra AGAIN;
        st.global.f32 [%y], %a;",
    ),
    (
        "shared memory and barriers",
        "mov.u32 %own, tile; mad.lo.u32 %own, %t, 4, %own; ld.global.f32 %a, [%x]; st.shared.f32 [%own], %a; mov.u32 %n, 128;
        FOLD: bar.sync 0; setp.ge.u32 %p, %t, %n; @%p bra NEXT;
        mad.lo.u32 %i, %n, 4, %own; ld.shared.f32 %b, [%i]; add.rn.f32 %a, %a, %b; st.shared.f32 [%own], %a;
        NEXT: shr.u32 %n, %n, 1; setp.ne.u32 %p, %n, 0; @%p bra FOLD; st.global.f32 [%y], %a;",
    ),
    (
        "shuffles and atomics",
        "ld.global.f32 %a, [%x]; mov.u32 %n, 16;
        FOLD: shfl.sync.bfly.b32 %b, %a, %n, 31, -1; add.rn.f32 %a, %a, %b; shr.u32 %n, %n, 1; setp.ne.u32 %p, %n, 0; @%p bra FOLD;
        and.b64 %y, %y, -1024; red.global.add.f32 [%y], %a;",
    ),
];

fn main() -> Result<(), Error> {
    let mut gpu = Gpu::new();
    let bytes = u64::from(4 * BLOCKS * THREADS);
    let params = [gpu.allocate(bytes)?, gpu.allocate(bytes)?]
        .map(u64::to_le_bytes)
        .concat();
    for (name, body) in WORKLOADS {
        let ptx = format!(
            ".version 6.3 .target sm_75 .address_size 64 .entry k(.param .u64 x, .param .u64 y) {{
            .reg .pred %p; .reg .b32 %t, %i, %n, %own, %a, %b; .reg .b64 %x, %y; .shared .f32 tile[{THREADS}];
            mov.u32 %t, %tid.x; mov.u32 %i, %ctaid.x; mad.lo.u32 %i, %i, {THREADS}, %t;
            ld.param.u64 %x, [x]; mad.wide.u32 %x, %i, 4, %x; ld.param.u64 %y, [y]; mad.wide.u32 %y, %i, 4, %y;
            {body} ret; }}"
        );
        let kernel = gpu.load(&ptx)?.kernel("k")?;
        let mut best = 0.0f64;
        for _ in 0..3 {
            let start = Instant::now();
            let counters = gpu.launch(
                &kernel,
                Shape::new([BLOCKS, 1, 1], [THREADS, 1, 1]),
                &params,
            )?;
            best = best.max(counters.thread_instructions as f64 / start.elapsed().as_secs_f64());
        }
        println!(
            "{name:28} {:5.0} million thread-instructions a second",
            best / 1e6
        );
    }
    Ok(())
}
