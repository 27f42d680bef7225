//! Prints the counts as Markdown tables.

use sass_interpreter::ARCH;

use super::roofline::{Limit, issue_over_memory};
use super::{Count, Row, Side};
use crate::report::{Bound::AtMost, Ratios, Table};

const EXECUTED: Count = |side| side.executed_sass;
const REGISTERS: Count = |side| side.assembled.registers;
const STACK: Count = |side| side.assembled.stack_bytes;
const SPILLS: Count = |side| side.assembled.spill_bytes;
const LOADS: Count = |side| side.simulated.global_load_sectors;
const STORES: Count = |side| side.simulated.global_store_sectors;
const CONFLICTS: Count = |side| side.simulated.shared_bank_conflicts;

pub fn print(rows: &[Row]) {
    println!(
        "Executed SASS for sm_{ARCH}, and memory traffic, ours / nvcc's:\n\n{}",
        executed(rows)
    );
    judge(rows);
    let assembled = pairs(
        rows,
        &[
            ("registers", REGISTERS),
            ("stack, bytes", STACK),
            ("spills, bytes", SPILLS),
            ("static SASS", |side| side.assembled.instructions),
            ("hottest loop", |side| side.assembled.loop_instructions),
            ("its accesses", |side| side.assembled.loop_accesses),
        ],
    );
    println!("\nFrom ptxas, ours / nvcc's:\n\n{assembled}");
    let simulated = pairs(
        rows,
        &[
            ("PTX, by thread", |side| side.simulated.thread_instructions),
            ("PTX, by warp", |side| side.simulated.warp_instructions),
            ("load sectors", LOADS),
            ("store sectors", STORES),
            ("bank conflicts", CONFLICTS),
        ],
    );
    println!("From `sim`, which runs the PTX, ours / nvcc's:\n\n{simulated}");
}

fn executed(rows: &[Row]) -> Table {
    let mut table = Table::new(&[
        "kernel",
        "version",
        "warp instructions",
        "ratio",
        "floor, bytes",
        "requested / floor",
        "issue / memory, estimated",
        "bound by",
    ]);
    for row in rows {
        let both = |figure: &dyn Fn(&Side) -> f64| {
            format!("{:.2} / {:.2}", figure(&row.ours), figure(&row.baseline))
        };
        let cells = [
            version(row),
            row.pair(EXECUTED),
            format!("{:.3}", row.ratio(EXECUTED)),
            row.floor_bytes.to_string(),
            both(&|side| side.requested_bytes() as f64 / row.floor_bytes as f64),
            both(&|side| issue_over_memory(side.executed_sass, row.floor_bytes)),
            limit(row).to_string(),
        ];
        table.row(row.kernel, cells);
    }
    table
}

fn version(row: &Row) -> String {
    let checks = if row.version.may_panic() {
        ", with checks"
    } else {
        ""
    };
    format!("{}{checks}", row.version.name())
}

/// The limit of the side with more instructions, so that a kernel is memory-bound only if both sides are.
fn limit(row: &Row) -> Limit {
    let instructions = row.ours.executed_sass.max(row.baseline.executed_sass);
    Limit::of(issue_over_memory(instructions, row.floor_bytes))
}

fn pairs(rows: &[Row], columns: &[(&str, Count)]) -> Table {
    let headings = columns.iter().map(|&(heading, _)| heading);
    let mut table = Table::new(&["kernel"].into_iter().chain(headings).collect::<Vec<_>>());
    for row in rows {
        table.row(
            row.kernel,
            columns.iter().map(|&(_, count)| row.pair(count)),
        );
    }
    table
}

fn judge(rows: &[Row]) {
    let ratios =
        |what, count| Ratios::new(what, rows.iter().map(|row| (row.kernel, row.ratio(count))));
    ratios("executed SASS", EXECUTED)
        .judge_mean(AtMost(0.9))
        .judge_each(AtMost(1.15));
    let others = rows.iter().filter(|row| limit(row) != Limit::Memory);
    let others = others.map(|row| (row.kernel, row.ratio(EXECUTED)));
    Ratios::new("executed SASS without the memory-bound kernels", others).judge_mean(AtMost(1.0));
    ratios("registers", REGISTERS).judge_mean(AtMost(1.1));
    for (what, count) in [
        ("stack", STACK),
        ("spills", SPILLS),
        ("load sectors", LOADS),
        ("store sectors", STORES),
        ("bank conflicts", CONFLICTS),
    ] {
        ratios(what, count).judge_each(AtMost(1.0));
    }
}
