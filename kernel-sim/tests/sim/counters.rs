//! Instructions, sectors and bank conflicts.

use crate::support::{launch, line, module};
use kernel_sim::Counters;

fn count(threads: u32, body: &str) -> Counters {
    let ptx = module(".shared .align 16 .b32 wide[1024];", body);
    launch(&ptx, line(1, threads)).unwrap().1
}

#[test]
fn instructions_are_counted_for_threads_and_for_warps() {
    let empty = count(40, "");
    let counters = count(
        40,
        "setp.lt.u32 %p0, %t, 8; @!%p0 bra END; add.cc.u32 %r0, %t, 1; END: ret;",
    );
    assert_eq!(
        counters.thread_instructions - empty.thread_instructions,
        3 * 40 + 8
    );
    assert_eq!(
        counters.warp_instructions - empty.warp_instructions,
        3 * 2 + 1
    );
}

#[test]
fn sectors_follow_the_stride() {
    for (stride, offset, sectors) in [(0, 0, 1), (4, 0, 4), (4, 4, 5), (8, 0, 8), (64, 0, 32)] {
        let counters = count(
            32,
            &format!("mad.wide.u32 %d0, %t, {stride}, %out; ld.u32 %r0, [%d0+{offset}];"),
        );
        assert_eq!(
            (counters.global_load_sectors, counters.global_store_sectors),
            (sectors, 0),
            "stride {stride}"
        );
    }
    assert_eq!(
        count(64, "st.global.u32 [%mine], 1;").global_store_sectors,
        8
    );
}

#[test]
fn bank_conflicts_follow_the_stride_and_the_width() {
    let cases = [
        ("u8", 1, 0),
        ("u32", 4, 0),
        ("u32", 8, 1),
        ("u32", 12, 0),
        ("u32", 128, 31),
        ("u64", 8, 0),
        ("u64", 16, 2),
    ];
    for (ty, stride, conflicts) in cases {
        let body = format!(
            "mov.u32 %r0, wide; mad.lo.u32 %r0, %t, {stride}, %r0; st.shared.{ty} [%r0], 1;"
        );
        assert_eq!(
            count(32, &body).shared_bank_conflicts,
            conflicts,
            "{ty} at stride {stride}"
        );
    }
    let broadcast =
        "st.shared.u32 [%own], 1; bar.sync 0; ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [tile];";
    assert_eq!(count(32, broadcast).shared_bank_conflicts, 0);
}
