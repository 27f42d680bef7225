//! Checks our counts against those in `counts.txt`, or rewrites that file.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};

use super::{Count, Row};
use crate::options::CountsAction;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/compare/counts.txt");
const ADVICE: &str = "`cargo compare counts --record` rewrites benches/compare/counts.txt";

const COLUMNS: [(&str, Count); 10] = [
    ("executed_sass", |side| side.executed_sass),
    ("thread_instructions", |side| {
        side.simulated.thread_instructions
    }),
    ("warp_instructions", |side| side.simulated.warp_instructions),
    ("load_sectors", |side| side.simulated.global_load_sectors),
    ("store_sectors", |side| side.simulated.global_store_sectors),
    ("bank_conflicts", |side| {
        side.simulated.shared_bank_conflicts
    }),
    ("registers", |side| side.assembled.registers),
    ("stack", |side| side.assembled.stack_bytes),
    ("spills", |side| side.assembled.spill_bytes),
    ("sass", |side| side.assembled.instructions),
];

type Recorded = BTreeMap<String, Vec<u64>>;

pub fn apply(action: CountsAction, rows: &[Row]) -> Result<()> {
    let mut recorded = read()?;
    match action {
        CountsAction::Check => check(&recorded, rows),
        CountsAction::Record => {
            for row in rows {
                let counts = COLUMNS.map(|(_, count)| count(&row.ours));
                recorded.insert(row.kernel.name.to_owned(), counts.into());
            }
            write(&recorded)
        }
    }
}

fn check(recorded: &Recorded, rows: &[Row]) -> Result<()> {
    let mut rises = String::new();
    for Row { kernel, ours, .. } in rows {
        let name = kernel.name;
        let limits = recorded.get(name);
        let limits = limits.with_context(|| format!("`{name}` has no counts; {ADVICE}"))?;
        for ((what, count), &limit) in COLUMNS.iter().zip(limits) {
            if count(ours) > limit {
                rises += &format!("{name}: {what} rose from {limit} to {}\n", count(ours));
            }
        }
    }
    ensure!(
        rises.is_empty(),
        "{rises}If that is a price worth paying, {ADVICE}"
    );
    println!("No count is above the recorded one.\n");
    Ok(())
}

fn read() -> Result<Recorded> {
    let mut recorded = Recorded::new();
    for line in fs::read_to_string(FILE)?.lines().skip(1) {
        let (name, counts) = line.split_once(' ').unwrap_or((line, ""));
        let counts: Vec<u64> = counts
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        ensure!(
            counts.len() == COLUMNS.len(),
            "{FILE}: bad line for `{name}`"
        );
        recorded.insert(name.to_owned(), counts);
    }
    Ok(recorded)
}

fn write(recorded: &Recorded) -> Result<()> {
    let mut text = format!(
        "{:20} {}\n",
        "kernel",
        COLUMNS.map(|(name, _)| name).join(" ")
    );
    for (kernel, counts) in recorded {
        text += &format!("{kernel:20}");
        for ((name, _), count) in COLUMNS.iter().zip(counts) {
            text += &format!(" {count:>0$}", name.len());
        }
        text.push('\n');
    }
    Ok(fs::write(FILE, text)?)
}
