//! Markdown tables, and the verdict on each target.

use std::{env, fmt};

use anyhow::{Result, ensure};
use bench_kernels::Benchmark;

pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(headings: &[&str]) -> Table {
        Table(vec![headings.iter().map(|&text| text.into()).collect()])
    }

    pub fn row(&mut self, kernel: &Benchmark, cells: impl IntoIterator<Item = String>) {
        let note = if kernel.is_extra { " (extra)" } else { "" };
        self.named_row(format!("`{}`{note}", kernel.name), cells);
    }

    pub fn named_row(&mut self, name: String, cells: impl IntoIterator<Item = String>) {
        self.0.push([name].into_iter().chain(cells).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.0
                .iter()
                .map(|row| row[column].len())
                .fold(4, usize::max)
        };
        let widths: Vec<usize> = (0..self.0[0].len()).map(width).collect();
        let rule = widths
            .iter()
            .enumerate()
            .map(|(column, width)| "-".repeat(width - 1) + if column == 0 { "-" } else { ":" });
        let rule: Vec<String> = rule.collect();
        for row in [&self.0[0], &rule].into_iter().chain(&self.0[1..]) {
            write!(f, "| {:1$} |", row[0], widths[0])?;
            for (cell, width) in row.iter().zip(&widths).skip(1) {
                write!(f, " {cell:>width$} |")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// A limit on a ratio.
#[derive(Clone, Copy)]
pub enum Bound {
    AtMost(f64),
    AtLeast(f64),
}

impl Bound {
    fn holds(self, ratio: f64) -> bool {
        match self {
            Bound::AtMost(limit) => ratio <= limit,
            Bound::AtLeast(limit) => ratio >= limit,
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bound::AtMost(limit) => write!(f, "at most {limit}"),
            Bound::AtLeast(limit) => write!(f, "at least {limit}"),
        }
    }
}

/// One ratio for each kernel that counts toward the targets.
pub struct Ratios {
    what: String,
    ratios: Vec<(&'static str, f64)>,
}

impl Ratios {
    pub fn new<'a>(what: &str, ratios: impl IntoIterator<Item = (&'a Benchmark, f64)>) -> Ratios {
        let counted = ratios.into_iter().filter(|(kernel, _)| !kernel.is_extra);
        Ratios {
            what: what.to_owned(),
            ratios: counted
                .map(|(kernel, ratio)| (kernel.name, ratio))
                .collect(),
        }
    }

    /// Prints the geometric mean, and whether it meets `bound`.
    pub fn judge_mean(&self, bound: Bound) -> &Ratios {
        let count = self.ratios.len();
        if count > 0 {
            let logs: f64 = self.ratios.iter().map(|(_, ratio)| ratio.ln()).sum();
            let mean = (logs / count as f64).exp();
            let (what, verdict) = (&self.what, verdict(bound.holds(mean)));
            println!("- {verdict}: {what}, {bound} in the geometric mean of {count}: {mean:.3}");
        }
        self
    }

    /// Prints whether every kernel meets `bound`, and those that do not.
    pub fn judge_each(&self, bound: Bound) -> &Ratios {
        if !self.ratios.is_empty() {
            let misses = self.ratios.iter().filter(|(_, ratio)| !bound.holds(*ratio));
            let misses: String = misses
                .map(|(name, ratio)| format!("; `{name}` {ratio:.3}"))
                .collect();
            let (what, verdict) = (&self.what, verdict(misses.is_empty()));
            println!("- {verdict}: {what}, {bound} in each kernel{misses}");
        }
        self
    }
}

pub fn verdict(is_met: bool) -> &'static str {
    if is_met { "Met" } else { "**Missed**" }
}

/// Says that something is left out because a tool is missing. That is an error if `KERNEL_REQUIRE_TOOLS=1`.
pub fn skip(what: &str, why: impl fmt::Display) -> Result<()> {
    let is_required = env::var_os("KERNEL_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    ensure!(!is_required, "{what} cannot run: {why}");
    println!("Skipped {what}: {why}.\n");
    Ok(())
}
