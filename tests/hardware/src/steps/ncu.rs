//! Shows the GPU's counters for each kernel, from Nsight Compute, beside the counts in `counts.txt`.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use super::bench;
use crate::check::StepRun;
use crate::process::under;
use crate::summary::{Outcome, Problem};

const INSTRUCTIONS: &[&str] = &["smsp__inst_executed.sum"];

/// A column of `counts.txt`, and the metrics whose sum counts the same.
const COUNTS: [(&str, &[&str]); 4] = [
    ("executed_sass", INSTRUCTIONS),
    (
        "load_sectors",
        &["l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"],
    ),
    (
        "store_sectors",
        &[
            "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
            "l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum",
            "l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum",
        ],
    ),
    (
        "bank_conflicts",
        &["l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"],
    ),
];

const HEAD: &str = "\
ncu's count for our kernel / the count that was worked out for sm_90 without a GPU. The last two columns are from ncu alone.

| kernel | warp instructions | load sectors | store sectors | bank conflicts | nvcc's warp instructions | ours over nvcc's |
| --- | ---: | ---: | ---: | ---: | ---: | ---: |";

/// A table's row, by the names of the columns.
type Row<'a> = HashMap<&'a str, &'a str>;

pub fn run(step: &StepRun) -> Outcome {
    let ncu = step.tool("ncu")?;
    let counts = fs::read_to_string(step.packed("counts.txt"))?;
    let counts = rows(counts.lines().map(|line| line.split_whitespace().collect()));
    let metrics = COUNTS.map(|(_, metrics)| metrics).concat().join(",");
    for kernel in &step.gpu()?.kernels {
        let mut profiler = Command::new(&ncu);
        // Counts do not depend on the clocks, which ncu would otherwise change for every user of the GPU.
        profiler.args([
            "--clock-control",
            "none",
            "--csv",
            "--page",
            "raw",
            "--metrics",
            &metrics,
        ]);
        let command = under(
            profiler,
            bench::command(step, "once")?.args(["--exact", kernel]),
        );
        let output = step.output(&command, 25);
        if output
            .as_ref()
            .is_ok_and(|output| output.stdout.contains("ERR_NVGPUCTRPERM"))
        {
            let why = "this user may not read the GPU's counters (`ERR_NVGPUCTRPERM`)";
            return Err(Problem::Skipped(why.to_owned()));
        }
        let recorded = counts
            .iter()
            .find(|row| row.get("kernel") == Some(&kernel.as_str()));
        let cells = output.and_then(|output| cells(kernel, &output.succeeded()?.stdout, recorded));
        step.record(kernel, cells.map(|cells| step.add_row(HEAD, &cells)));
    }
    Ok(())
}

fn cells(kernel: &str, report: &str, recorded: Option<&Row>) -> Outcome<Vec<String>> {
    // ncu quotes every field, and its other lines have no quotes.
    let records = (report.lines()).filter_map(|line| line.strip_prefix('"')?.strip_suffix('"'));
    let launches = rows(records.map(|record| record.split("\",\"").collect()));
    // The first row has the units.
    let [_, .., ours, baseline] = &launches[..] else {
        return Err(Problem::Failed(
            "ncu did not report both launches".to_owned(),
        ));
    };
    let mut cells = vec![format!("`{kernel}`")];
    for (column, metrics) in COUNTS {
        let recorded = recorded.and_then(|row| row.get(column));
        cells.push(format!(
            "{} / {}",
            sum(ours, metrics)?,
            recorded.unwrap_or(&"none")
        ));
    }
    let (ours, baseline) = (sum(ours, INSTRUCTIONS)?, sum(baseline, INSTRUCTIONS)?);
    cells.extend([baseline.to_string(), format!("{:.3}", ours / baseline)]);
    Ok(cells)
}

/// The rows of a table whose first line names its columns.
fn rows<'a>(mut lines: impl Iterator<Item = Vec<&'a str>>) -> Vec<Row<'a>> {
    let names = lines.next().unwrap_or_default();
    lines
        .map(|cells| names.iter().copied().zip(cells).collect())
        .collect()
}

fn sum(launch: &Row, metrics: &[&str]) -> Outcome<f64> {
    let value = |metric: &&str| {
        let number = launch
            .get(metric)
            .and_then(|text| text.replace(',', "").parse().ok());
        number
            .filter(|number: &f64| number.is_finite())
            .ok_or_else(|| Problem::Failed(format!("ncu gave no number for `{metric}`")))
    };
    metrics.iter().map(value).sum()
}
