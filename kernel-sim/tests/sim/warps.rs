//! Shuffles, votes and barriers.

use crate::support::run;

/// What each of 32 lanes has in `%r0` after `body`.
#[track_caller]
fn check(body: &str, want: impl Fn(u32) -> u32) {
    let words = run(1, 32, &format!("{body} st.global.u32 [%mine], %r0;"));
    assert_eq!(words[..32], (0..32).map(want).collect::<Vec<_>>(), "{body}");
}

#[test]
fn shuffles_clamp_to_their_segment() {
    check("shfl.sync.up.b32 %r0, %t, 3, 0, -1;", |t| {
        if t < 3 { t } else { t - 3 }
    });
    check("shfl.sync.down.b32 %r0, %t, 3, 31, -1;", |t| {
        if t > 28 { t } else { t + 3 }
    });
    check("shfl.sync.bfly.b32 %r0, %t, 5, 31, -1;", |t| t ^ 5);
    check("shfl.sync.idx.b32 %r0, %t, 37, 31, -1;", |_| 5);
    check("shfl.sync.idx.b32 %r0, %t, 2, 0x181f, -1;", |t| {
        t / 8 * 8 + 2
    });
    check("shfl.sync.up.b32 %r0, %t, 2, 0x1800, -1;", |t| {
        if t % 8 < 2 { t } else { t - 2 }
    });
    check(
        "shfl.sync.down.b32 %r1|%p0, %t, 2, 0x181f, -1; selp.b32 %r0, 1, 0, %p0;",
        |t| (t % 8 < 6).into(),
    );
}

#[test]
fn votes_count_the_lanes_in_the_mask() {
    check(
        "setp.lt.u32 %p0, %t, 5; vote.sync.ballot.b32 %r0, !%p0, -1;",
        |_| !0x1f,
    );
    let halves =
        "setp.lt.u32 %p1, %t, 16; selp.b32 %r1, 0xffff, 0xffff0000, %p1; setp.lt.u32 %p0, %t, 20;";
    let vote =
        |kind| format!("{halves} vote.sync.{kind}.pred %p2, %p0, %r1; selp.b32 %r0, 1, 0, %p2;");
    check(&vote("all"), |t| (t < 16).into());
    check(&vote("any"), |_| 1);
    check(&vote("uni"), |t| (t < 16).into());
    check(
        "and.b32 %r1, %t, 1; match.any.sync.b32 %r0, %r1, -1;",
        |t| 0x5555_5555 << (t % 2),
    );
    check("match.all.sync.b32 %r0|%p0, %b, -1;", |_| !0);
    check(
        "sub.s32 %r1, %t, 4; redux.sync.min.s32 %r0, %r1, -1;",
        |_| -4i32 as u32,
    );
    check("redux.sync.add.u32 %r0, %t, -1;", |_| 496);
}

#[test]
fn ended_lanes_take_no_part() {
    let body = "setp.ge.u32 %p0, %t, 4; @%p0 exit; vote.sync.ballot.b32 %r0, !%p0, -1;";
    check(body, |t| if t < 4 { 0xf } else { 0 });
}

#[test]
fn lanes_meet_from_different_instructions() {
    let body = "setp.lt.u32 %p0, %t, 16; @%p0 bra LOW;
        shfl.sync.bfly.b32 %r0, 7, 16, 31, -1; bra END;
        LOW: shfl.sync.bfly.b32 %r0, %t, 16, 31, -1;
        END:";
    check(body, |t| if t < 16 { 7 } else { t - 16 });
}

#[test]
fn lanes_diverge_and_reconverge() {
    let parted = "setp.lt.u32 %p0, %t, 8; mov.b32 %r0, 0; @%p0 bra END; activemask.b32 %r0; END:";
    check(parted, |t| if t < 8 { 0 } else { !0xff });
    check(&format!("{parted} activemask.b32 %r0;"), |_| !0);
    check("mov.u32 %r0, %lanemask_lt;", |t| (1 << t) - 1);
    check("mov.u32 %r0, %lanemask_ge;", |t| !0 << t);
}

#[test]
fn an_ended_thread_counts_as_arrived() {
    let body = "st.shared.u32 [%own], %t; setp.ge.u32 %p0, %t, 10; @%p0 exit;
        barrier.cta.sync 0; ld.shared.u32 %r0, [%own+200]; st.global.u32 [%mine], %r0;";
    assert_eq!(
        run(1, 64, body)[..11],
        [50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 0]
    );
}

#[test]
fn a_barrier_can_count_a_predicate() {
    let body = "setp.lt.u32 %p0, %t, 45; bar.red.popc.u32 %r0, 0, %p0;
        bar.red.and.pred %p1, 1, %p0; @%p1 add.u32 %r0, %r0, 100;
        bar.red.or.pred %p1, 1, %p0; @%p1 add.u32 %r0, %r0, 1000; st.global.u32 [%mine], %r0;";
    assert_eq!(run(1, 70, body)[..70], [1045; 70]);
}

#[test]
fn a_producer_warp_hands_over_through_a_counted_barrier() {
    let body = "setp.ge.u32 %p0, %t, 64; @%p0 bra END; setp.lt.u32 %p0, %t, 32; @%p0 bra CONSUME;
        st.shared.u32 [%own], %t; bar.arrive 1, 64; bra END;
        CONSUME: bar.sync 1, 64; ld.shared.u32 %r0, [%own+128]; st.global.u32 [%mine], %r0;
        END: bar.sync 0;";
    assert_eq!(run(1, 96, body)[..32], (32..64).collect::<Vec<_>>());
}
