//! Small listings whose counts follow from the rules, and listings that must be refused.

use anyhow::Result;
use kernel_sim::Shape;
use sass_interpreter::{Listing, Memory, run};

fn try_count(blocks: u32, threads: u32, code: &str) -> Result<u64> {
    let shape = Shape::new([blocks, 1, 1], [threads, 1, 1]);
    run(&Listing::parse(code), shape, &[], &mut Memory::default())
}

/// For one full warp.
fn count(code: &str) -> u64 {
    try_count(1, 32, code).unwrap()
}

/// Two instructions that leave the thread's index in `R0`, and whether it is below 8 in `P0`.
const FIRST_EIGHT: &str = "S2R R0, SR_TID.X ;\n ISETP.LT.AND P0, PT, R0, 0x8, PT ;";

#[test]
fn each_warp_counts_once_however_many_lanes_it_has() {
    let code = "NOP ;\n EXIT ;\n NOP ;";
    assert_eq!(try_count(1, 1, code).unwrap(), 2);
    assert_eq!(try_count(5, 65, code).unwrap(), 5 * 3 * 2);
}

#[test]
fn an_instruction_counts_when_its_predicate_is_false() {
    assert_eq!(count("@!PT LDS R0, [RZ] ;\n @!PT EXIT ;\n EXIT ;"), 3);
}

#[test]
fn divergent_lanes_merge_only_at_a_barrier() {
    let diamond = |join| {
        count(&format!(
            "{FIRST_EIGHT}
            BSSY B0, `(after) ;
            @P0 BRA `(then) ;
            NOP ;
            BRA `(join) ;
            then:
            NOP ;
            join:
            {join} ;
            after:
            NOP ;
            EXIT ;"
        ))
    };
    // The arms have two instructions and one. Each group executes the join itself.
    let to_the_join = 4 + (2 + 1) + (1 + 1);
    assert_eq!(diamond("BSYNC B0"), to_the_join + 2);
    assert_eq!(diamond("WARPSYNC.ALL"), to_the_join + 2);
    assert_eq!(diamond("NOP"), to_the_join + 2 * 2);
}

#[test]
fn a_branch_on_divergence_ignores_lanes_that_have_exited() {
    let after = |split| {
        count(&format!(
            "{FIRST_EIGHT}
            {split} ;
            BRA.DIV 0xffffffff, `(slow) ;
            EXIT ;
            slow:
            NOP ;
            NOP ;
            EXIT ;
            aside:
            WARPSYNC.ALL ;
            EXIT ;"
        ))
    };
    assert_eq!(after("NOP"), 3 + 2);
    assert_eq!(after("@P0 EXIT"), 3 + 2);
    assert_eq!(after("@P0 BRA `(aside)"), 3 + 4 + 2);
}

#[test]
fn a_loop_runs_as_long_as_its_slowest_lane() {
    let code = "S2R R0, SR_TID.X ;
        BSSY B0, `(after) ;
        again:
        IADD3 R0, R0, -0x8, RZ ;
        ISETP.GE.AND P0, PT, R0, RZ, PT ;
        @P0 BRA `(again) ;
        BSYNC B0 ;
        after:
        EXIT ;";
    // Eight lanes leave after each of four iterations.
    assert_eq!(count(code), 2 + 4 * (3 + 1) + 1);
}

#[test]
fn a_barrier_does_not_wait_for_lanes_that_exit_or_break() {
    let leave = |how| {
        count(&format!(
            "{FIRST_EIGHT}
            BSSY B0, `(after) ;
            {how} ;
            @P0 BRA `(after) ;
            BSYNC B0 ;
            after:
            WARPSYNC.ALL ;
            EXIT ;"
        ))
    };
    assert_eq!(leave("@P0 EXIT"), 8);
    assert_eq!(leave("@P0 BREAK B0"), 9);
}

#[test]
fn a_subroutine_returns_each_lane_to_its_own_address() {
    let code = format!(
        "kernel:
        {FIRST_EIGHT}
        MOV R2, 0x60 ;
        @P0 MOV R2, 0x50 ;
        CALL.REL.NOINC `(subroutine) ;
        NOP ;
        EXIT ;
        subroutine:
        RET.REL.NODEC R2 `(kernel) ;"
    );
    assert_eq!(count(&code), 6 + 2 + 1);
}

#[test]
fn a_division_of_ordinary_numbers_takes_the_short_sequence() {
    let divide = |operands| count(&format!("FCHK P0, {operands} ;\n @!P0 EXIT ;\n EXIT ;"));
    assert_eq!(divide("-3, 0.001"), 2);
    for operands in ["0, 1", "1, 0", "+INF, 1", "1e30, 1e-30", "1e-30, 1e30"] {
        assert_eq!(divide(operands), 3, "{operands}");
    }
}

#[test]
fn what_is_not_understood_is_refused() {
    let cases = [
        ("TEX R0, R2, R4", "unknown opcode `TEX`"),
        ("FMUL.D2 R0, R1, R2", "unknown modifier `.D2`"),
        ("MOV R0, R1, 0x3", "unexpected operand `0x3`"),
        ("S2R R0, SR_CLOCKLO", "unknown operand `SR_CLOCKLO`"),
        ("LDC R0, cx[UR4][RZ]", "unknown address"),
        ("LDC R0, c[0x0][0x100]", "0x100 are out of bounds"),
        ("STG.E desc[UR4][RZ.64+0x8], RZ", "0x8 are out of bounds"),
        ("again:\n BRA `(again)", "has not ended"),
    ];
    for (instruction, reason) in cases {
        let error = try_count(1, 32, &format!("{instruction} ;\n EXIT ;")).unwrap_err();
        assert!(format!("{error:#}").contains(reason), "{error:#}");
        assert_eq!(count(&format!("EXIT ;\n {instruction} ;")), 1);
    }
}

#[test]
fn a_deadlock_is_an_error() {
    let code = format!("{FIRST_EIGHT}\n @P0 BAR.SYNC 0x0 ;\n @!P0 WARPSYNC.ALL ;\n EXIT ;");
    let error = try_count(1, 32, &code).unwrap_err();
    assert!(error.to_string().contains("different barriers"), "{error}");
}
