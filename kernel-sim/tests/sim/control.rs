//! Branches, calls, scopes and variables.

use crate::support::{launch, line, module, run};
use kernel_sim::Shape;

#[test]
fn an_indexed_branch_splits_a_warp() {
    let body = "rem.u32 %r1, %t, 3; TABLE: .branchtargets A, B, C; brx.idx %r1, TABLE;
        A: mov.b32 %r0, 10; bra END;
        B: mov.b32 %r0, 20; bra END;
        C: mov.b32 %r0, 30;
        END: st.global.u32 [%mine], %r0;";
    assert_eq!(run(1, 5, body)[..5], [10, 20, 30, 10, 20]);
}

#[test]
fn blocks_have_their_own_labels_and_registers() {
    let block = "{ .reg .b32 %t; mov.b32 %t, 3; AGAIN: add.u32 %r0, %r0, %t; sub.u32 %t, %t, 1;
        setp.ne.u32 %p0, %t, 0; @%p0 bra AGAIN; }";
    let body = format!("mov.b32 %r0, %t; {block} {block} st.global.u32 [%mine], %r0;");
    assert_eq!(run(1, 2, &body)[..2], [12, 13]);
}

#[test]
fn lanes_recurse_to_different_depths_and_return_to_different_callers() {
    let factorial = ".func (.reg .b32 %f) factorial(.reg .b32 %n) {
        .reg .pred %done; .reg .b32 %m;
        mov.b32 %f, 1; setp.eq.u32 %done, %n, 0; @%done ret;
        sub.u32 %m, %n, 1; call (%m), factorial, (%m); mul.lo.u32 %f, %m, %n; }";
    let body = "setp.lt.u32 %p0, %t, 3; @%p0 call (%r0), factorial, (%t);
        @!%p0 call (%r1), factorial, (%t); @!%p0 neg.s32 %r0, %r1; st.global.u32 [%mine], %r0;";
    let (words, _) = launch(&module(factorial, body), line(1, 6)).unwrap();
    assert_eq!(words[..6], [1, 1, 2, -6, -24, -120].map(|n: i32| n as u32));
}

#[test]
fn initialisers_hold_numbers_and_addresses() {
    let items = ".const .align 4 .f32 halves[2][2] = {{0.5, 1.5}, {2.5, -3.5}};
        .global .align 8 .u64 pointers[] = {0, generic(halves)+12};";
    let body = "ld.global.u64 %d0, [pointers+8]; ld.f32 %r0, [%d0]; st.global.u32 [%out], %r0;";
    assert_eq!(
        launch(&module(items, body), line(1, 1)).unwrap().0[0],
        (-3.5f32).to_bits()
    );
}

#[test]
fn indices_run_with_x_fastest() {
    let body = "mov.u32 %r0, %ctaid.z; mov.u32 %r1, %nctaid.y; mov.u32 %r2, %ctaid.y; mad.lo.u32 %r0, %r0, %r1, %r2;
        mov.u32 %r1, %tid.z; mad.lo.u32 %r0, %r0, 4, %r1; mov.u32 %r1, %tid.y; mad.lo.u32 %r0, %r0, 3, %r1;
        mad.lo.u32 %r0, %r0, 5, %t; mad.wide.u32 %d0, %r0, 4, %out;
        mov.u32 %r1, %warpid; mov.u32 %r2, %laneid; mad.lo.u32 %r1, %r1, 32, %r2; st.global.u32 [%d0], %r1;";
    let (words, _) = launch(&module("", body), Shape::new([1, 2, 3], [5, 3, 4])).unwrap();
    assert_eq!(words[..360], (0..360).map(|i| i % 60).collect::<Vec<_>>());
}
