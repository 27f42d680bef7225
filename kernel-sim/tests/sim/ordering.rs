//! Races, and the synchronisation that rules them out.

use crate::support::{fault, run};
use kernel_sim::{Fault, FaultKind};

#[track_caller]
fn race(blocks: u32, threads: u32, body: &str) -> Fault {
    let fault = fault(blocks, threads, body);
    assert_eq!(fault.kind, FaultKind::Race, "{fault}");
    fault
}

/// Each thread writes its word of the tile, and after `between` reads that of thread `%t ^ distance`.
fn exchange(distance: u32, between: &str) -> String {
    format!(
        "st.shared.u32 [%own], %t;\n {between} xor.b32 %r0, %t, {distance}; mad.lo.u32 %r0, %r0, 4, %tile;
        ld.shared.u32 %r0, [%r0]; st.global.u32 [%mine], %r0;"
    )
}

#[test]
fn a_report_has_both_sides() {
    let fault = race(1, 32, &exchange(1, ""));
    let sides: Vec<_> = fault
        .sites
        .iter()
        .map(|site| (site.action, site.thread[0], site.ptx_line))
        .collect();
    assert_eq!(sides, [("read", 0, 4), ("write", 1, 2)]);
}

#[test]
fn each_barrier_orders_only_its_own_threads() {
    assert_eq!(run(1, 64, &exchange(32, "bar.sync 0;"))[0], 32);
    assert_eq!(run(1, 64, &exchange(16, "bar.warp.sync -1;"))[0], 16);
    let halves =
        "setp.lt.u32 %p0, %t, 16; selp.b32 %r1, 0xffff, 0xffff0000, %p0; bar.warp.sync %r1;";
    assert_eq!(run(1, 32, &exchange(8, halves))[0], 8);
    race(1, 32, &exchange(16, halves));
    race(1, 32, &exchange(1, "shfl.sync.idx.b32 %r1, %t, 0, 31, -1;"));
    let across_warps =
        "setp.eq.u32 %p0, %t, 0; @%p0 st.u32 [%out], 1; bar.warp.sync -1; ld.u32 %r0, [%out];";
    assert_eq!(race(1, 64, across_warps).sites[0].thread[0], 32);
    assert_eq!(
        race(2, 4, "bar.sync 0; st.global.u32 [%mine], 1; bar.sync 0;").sites[0].block[0],
        1
    );
}

#[test]
fn a_write_races_with_any_earlier_reader() {
    for writer in [0, 17, 63] {
        race(
            1,
            64,
            &format!(
                "ld.u32 %r0, [%out]; bar.warp.sync -1; setp.eq.u32 %p0, %t, {writer}; @%p0 st.u32 [%out], 1;"
            ),
        );
    }
    let last_block = "ld.u32 %r0, [%out]; bar.sync 0; mad.lo.u32 %r0, %b, 64, %t; setp.eq.u32 %p0, %r0, 128; @%p0 st.u32 [%out], 1;";
    race(3, 64, last_block);
}

#[test]
fn bytes_of_one_word_are_apart_until_a_wider_access_joins_them() {
    let bytes = "mad.wide.u32 %d0, %t, 1, %out; st.u8 [%d0], %t;";
    assert_eq!(run(1, 4, bytes)[0], 0x0302_0100);
    race(1, 4, &format!("{bytes} ld.u32 %r0, [%out];"));
    race(1, 4, &format!("ld.u32 %r0, [%out]; {bytes}"));
}

#[test]
fn atomics_race_only_with_plain_accesses_or_beyond_their_scope() {
    assert_eq!(
        run(
            3,
            40,
            "red.add.u32 [%out], 1; ld.relaxed.gpu.u32 %r0, [%out];"
        )[0],
        120
    );
    race(
        1,
        2,
        "red.add.u32 [%out], 1; setp.eq.u32 %p0, %t, 1; @%p0 ld.u32 %r0, [%out];",
    );
    race(1, 2, "ld.u32 %r0, [%out]; red.add.u32 [%out], 1;");
    assert_eq!(run(1, 40, "red.cta.add.u32 [%out], 1;")[0], 40);
    race(2, 1, "red.cta.add.u32 [%out], 1;");
}

/// The last block writes a word and raises a flag. The first waits, and copies the word.
fn message(publish: &str, poll: &str, then: &str) -> String {
    format!(
        "setp.eq.u32 %p0, %b, 0; @%p0 bra WAIT; setp.ne.u32 %p0, %b, 4; @%p0 ret;
        st.u32 [%out+4], 42; {publish} [%out], 1; ret;
        WAIT: {poll} %r0, [%out]; setp.eq.u32 %p0, %r0, 0; @%p0 bra WAIT;
        {then} ld.u32 %r0, [%out+4]; st.u32 [%out+8], %r0;"
    )
}

#[test]
fn a_flag_passes_data_between_blocks_only_with_both_fences() {
    let (store, load, fence) = (
        "st.relaxed.gpu.u32",
        "ld.relaxed.gpu.u32",
        "fence.acq_rel.gpu;",
    );
    let fenced_store = &format!("{fence} {store}");
    assert_eq!(run(5, 1, &message(fenced_store, load, fence))[2], 42);
    assert_eq!(
        run(
            5,
            1,
            &message("st.release.gpu.u32", "ld.acquire.gpu.u32", "")
        )[2],
        42
    );
    race(5, 1, &message(fenced_store, load, ""));
    race(5, 1, &message(store, load, fence));
}

#[test]
fn a_spin_lock_works_within_a_warp_and_across_blocks() {
    let body = "LOCK: atom.cas.b32 %r0, [%out], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra LOCK;
        membar.gl; ld.u32 %r1, [%out+4]; add.u32 %r1, %r1, 1; st.u32 [%out+4], %r1;
        membar.gl; atom.exch.b32 %r0, [%out], 0;";
    assert_eq!(run(3, 70, body)[..2], [0, 210]);
    race(1, 2, &body.replace("membar.gl;", ""));
}

#[test]
fn the_last_block_to_finish_may_read_what_whole_blocks_wrote() {
    let body = "mad.wide.u32 %d0, %b, 128, %mine; st.u32 [%d0+128], %b; bar.sync 0;
        setp.eq.u32 %p0, %t, 0; @!%p0 bra ASK;
        membar.gl; atom.add.u32 %r0, [%out], 1; membar.gl; st.shared.u32 [tile], %r0;
        ASK: bar.sync 0; ld.shared.u32 %r0, [tile]; setp.ne.u32 %p0, %r0, 3; @%p0 ret;
        ld.u32 %r1, [%mine+256]; ld.u32 %r2, [%mine+384]; add.u32 %r1, %r1, %r2; red.add.u32 [%out+4], %r1;";
    assert_eq!(run(4, 32, body)[..2], [4, 96]);
}
