//! Provokes each kind of fault except races, which are in `ordering`.

use crate::support::{Rig, fault, fault_of, launch, line, module, run};
use kernel_sim::{Checks, FaultKind, Shape};

#[track_caller]
fn caught(kind: FaultKind, threads: u32, body: &str) -> String {
    let fault = fault(1, threads, body);
    assert_eq!(fault.kind, kind, "{fault}");
    fault.to_string()
}

#[test]
fn out_of_bounds_in_every_space() {
    let beyond = |body| caught(FaultKind::OutOfBounds, 4, body);
    assert_eq!(
        beyond("st.global.u32 [%mine+4084], 1;"),
        "out-of-bounds access in kernel `k`: 4 bytes at offset 4096 of a buffer of 4096 bytes\n  \
         write by thread [3, 0, 0] of block [0, 0, 0] at PTX line 2"
    );
    assert!(beyond("ld.u8 %r0, [%out+-1];").contains("offset -1 of a buffer"));
    assert!(beyond("ld.u32 %r0, [0];").contains("in no buffer"));
    assert!(
        beyond("st.shared.u32 [%own+244], 1;").contains("offset 256 of shared variable `tile`")
    );
    assert!(
        beyond(".local .align 4 .b8 depot[8]; st.local.u32 [depot+8], 1;")
            .contains("stack of 8 bytes")
    );
    assert!(beyond("ld.param.u32 %r0, [out+8];").contains("parameters"));
    // A shared address that was never made generic, and the reverse.
    beyond("cvt.u64.u32 %d0, %own; st.u32 [%d0], 1;");
    beyond("cvta.shared.u64 %d0, tile; st.shared.u32 [%d0], 1;");
}

#[test]
fn an_atomic_cannot_reach_the_stack() {
    let local = ".local .align 4 .b8 depot[8]; cvta.local.u64 %d0, depot;";
    for access in [
        "atom.add.u32 %r0, [%d0], 1;",
        "st.relaxed.gpu.u32 [%d0], 1;",
    ] {
        caught(FaultKind::LocalAtomic, 1, &format!("{local} {access}"));
    }
}

#[test]
fn a_swap_of_two_bytes_races_on_the_one_that_it_changes() {
    let body = |new| {
        format!(
            "setp.eq.u32 %p0, %t, 0; @%p0 st.u8 [%out+1], 0; @!%p0 atom.cas.b16 %h0, [%out], 0, {new};"
        )
    };
    assert!(launch(&module("", &body(0x0001)), line(1, 2)).is_ok());
    for new in [0x0100, 0x0101, 0] {
        caught(FaultKind::Race, 2, &body(new));
    }
}

#[test]
fn dynamic_shared_memory_has_the_size_of_the_launch() {
    let ptx = module(
        ".extern .shared .align 16 .b8 extra[];",
        "st.shared.u32 [extra+12], 1;",
    );
    assert!(
        launch(
            &ptx,
            Shape {
                shared_bytes: 16,
                ..line(1, 1)
            }
        )
        .is_ok()
    );
    assert_eq!(
        fault_of(launch(
            &ptx,
            Shape {
                shared_bytes: 15,
                ..line(1, 1)
            }
        ))
        .kind,
        FaultKind::OutOfBounds
    );
}

#[test]
fn a_vector_is_aligned_to_its_whole_size() {
    caught(FaultKind::Misaligned, 1, "ld.global.u32 %r0, [%out+2];");
    caught(
        FaultKind::Misaligned,
        1,
        "ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%out+8];",
    );
}

#[test]
fn use_after_free_even_once_the_room_is_wanted_again() {
    let mut rig = Rig::new(&module("", "ld.global.u32 %r0, [%out];"), "k").unwrap();
    let freed = rig.upload(&[1u32]);
    rig.gpu.free(freed).unwrap();
    let live = rig.upload(&[2u32]);
    assert_eq!(
        fault_of(
            rig.gpu
                .launch(&rig.kernel, line(1, 1), &freed.to_le_bytes())
        )
        .kind,
        FaultKind::UseAfterFree
    );
    assert!(
        rig.gpu
            .launch(&rig.kernel, line(1, 1), &live.to_le_bytes())
            .is_ok()
    );
}

#[test]
fn constants_and_parameters_are_read_only() {
    let ptx = module(
        ".const .u32 fixed;",
        "cvta.const.u64 %d0, fixed; st.u32 [%d0], 1;",
    );
    assert_eq!(fault_of(launch(&ptx, line(1, 1))).kind, FaultKind::ReadOnly);
    caught(
        FaultKind::ReadOnly,
        1,
        "cvta.param.u64 %d0, out; st.u32 [%d0], 1;",
    );
}

#[test]
fn shared_memory_starts_unwritten_in_each_block() {
    caught(
        FaultKind::UnwrittenShared,
        1,
        "st.shared.u16 [tile], 1; ld.shared.u32 %r0, [tile];",
    );
    caught(
        FaultKind::UnwrittenShared,
        1,
        "red.shared.add.u32 [tile], 1;",
    );
    let second = fault(
        2,
        1,
        "setp.eq.u32 %p0, %b, 0; @%p0 st.shared.u32 [tile], 1; ld.shared.u32 %r0, [tile];",
    );
    assert_eq!(
        (second.kind, second.sites[0].block),
        (FaultKind::UnwrittenShared, [1, 0, 0])
    );
}

fn two_barriers(barrier: &str, second_line: u32) -> String {
    format!(
        "setp.lt.u32 %p0, %t, 32; @%p0 bra LOW;
        .loc 1 10 5\n {barrier} 0; ret;
        LOW: .loc 1 {second_line} 5\n {barrier} 0;"
    )
}

#[test]
fn threads_must_meet_at_one_barrier() {
    let meet = |barrier, second_line| {
        launch(
            &module(".file 1 \"a.rs\"", &two_barriers(barrier, second_line)),
            line(1, 64),
        )
    };
    assert_eq!(
        fault_of(meet("bar.sync", 10)).kind,
        FaultKind::MismatchedBarrier
    );
    assert!(
        meet("barrier.sync", 10).is_ok(),
        "copies of one barrier may meet"
    );
    let fault = fault_of(meet("barrier.sync", 20));
    let lines: Vec<_> = fault
        .sites
        .iter()
        .map(|site| (site.thread[0], site.source[0].line))
        .collect();
    assert_eq!(
        (fault.kind, lines),
        (FaultKind::MismatchedBarrier, vec![(0, 20), (32, 10)])
    );
    caught(FaultKind::MismatchedBarrier, 32, "bar.warp.sync 0xffff;");
}

#[test]
fn a_shuffle_needs_its_source() {
    let shuffle = "shfl.sync.down.b32 %r0, %t, 1, 31, -1;";
    let report = caught(
        FaultKind::ShuffleFromEndedLane,
        32,
        &format!("setp.eq.u32 %p0, %t, 9; @%p0 exit; {shuffle}"),
    );
    assert!(
        report.contains("lane 9 has ended") && report.contains("thread [8, 0, 0]"),
        "{report}"
    );
    caught(FaultKind::ShuffleFromEndedLane, 20, shuffle);
    run(1, 32, shuffle);
}

#[test]
fn waiting_for_each_other_is_a_deadlock() {
    caught(FaultKind::Deadlock, 64, "shr.u32 %r0, %t, 5; bar.sync %r0;");
    caught(
        FaultKind::Deadlock,
        32,
        "setp.eq.u32 %p0, %t, 0; @%p0 barrier.sync 0; @!%p0 bar.warp.sync -1;",
    );
}

#[test]
fn spinning_on_what_nobody_will_write_is_a_deadlock() {
    let spin = "SPIN: ld.volatile.global.u32 %r0, [%out]; setp.eq.u32 %p0, %r0, 0; @%p0 bra SPIN;";
    assert_eq!(fault(3, 40, spin).kind, FaultKind::Deadlock);
    caught(FaultKind::Deadlock, 64, "FOREVER: bar.sync 0; bra FOREVER;");
    let long = "mov.b32 %r0, 0; AGAIN: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 300000; @%p0 bra AGAIN; st.u32 [%out], %r0;";
    assert_eq!(
        run(1, 1, long)[0],
        300_000,
        "a long loop without stores is not stuck"
    );
}

#[test]
fn traps_endless_recursion_and_endless_work_end_the_launch() {
    caught(FaultKind::Trap, 1, "trap;");
    caught(FaultKind::Trap, 1, "call __assertfail, (%d0);");
    caught(
        FaultKind::Trap,
        3,
        "TABLE: .branchtargets END, END; brx.idx %t, TABLE; END:",
    );
    let ptx = module(".func again() { call again; }", "call again;");
    assert_eq!(
        fault_of(launch(&ptx, line(1, 1))).kind,
        FaultKind::StackOverflow
    );

    let mut rig = Rig::new(&module("", "AGAIN: add.u64 %d0, %d0, 1; bra AGAIN;"), "k").unwrap();
    rig.gpu.set_instruction_limit(100_000);
    assert_eq!(
        fault_of(rig.gpu.launch(&rig.kernel, line(1, 1), &[0; 8])).kind,
        FaultKind::InstructionLimit
    );
}

#[test]
fn fatal_checks_stop_only_what_a_gpu_would() {
    let attempt = |body: &str| {
        let mut rig = Rig::new(&module("", body), "k")?;
        rig.gpu.set_checks(Checks::Fatal);
        let out = rig.upload(&[0u32]);
        rig.gpu.launch(&rig.kernel, line(1, 40), &out.to_le_bytes())
    };
    let sloppy =
        "ld.shared.u32 %r0, [tile]; st.u32 [%out], %t; shfl.sync.idx.b32 %r0, %t, 31, 31, -1;";
    attempt(&format!("{sloppy} {}", two_barriers("bar.sync", 20))).unwrap();
    assert_eq!(
        fault_of(attempt("st.u32 [%mine], 1;")).kind,
        FaultKind::OutOfBounds
    );
}

#[test]
fn a_report_follows_inlined_and_real_calls() {
    let items = r#".file 1 "src/caf\303\251 \"1\".rs" .file 2 "/lib", 0, 0
        .func fail() {
        .loc 1 7 9
        .loc 2 3 1, function_name $L__name, inlined_at 1 7 9
        trap; }"#;
    let fault = fault_of(launch(
        &module(items, ".loc 1 20 5\n call fail;"),
        line(1, 1),
    ));
    assert_eq!(
        fault.sites[0].to_string(),
        "trap by thread [0, 0, 0] of block [0, 0, 0] at /lib:3:1 (PTX line 1)\n    \
         called from src/café \"1\".rs:7:9\n    called from src/café \"1\".rs:20:5"
    );
}
