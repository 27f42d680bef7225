//! The times that a GPU gave, and their table.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;
use std::{fmt, fs};

use anyhow::{Error, Result, bail};

use crate::report::{Bound::AtMost, Ratios, Table};
use crate::timing::milliseconds;

/// One kernel's row. As text it is a line of a `--times` file.
pub struct Times {
    pub kernel: String,
    pub bytes_moved: usize,
    /// The bytes that a copy read and wrote in a second, just afterwards.
    pub copy_bandwidth: f64,
    pub ours: Duration,
    pub baseline: Duration,
    /// The cell for cuBLAS: its time, or why a kernel that should have one has none.
    pub cublas: String,
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [ours, baseline] = [self.ours, self.baseline].map(|time| time.as_nanos());
        let (kernel, bytes, bandwidth) = (&self.kernel, self.bytes_moved, self.copy_bandwidth);
        write!(
            f,
            "{kernel},{bytes},{bandwidth},{ours},{baseline},{}",
            self.cublas
        )
    }
}

impl FromStr for Times {
    type Err = Error;

    fn from_str(line: &str) -> Result<Times> {
        let [kernel, bytes, bandwidth, ours, baseline, cublas] =
            Vec::from_iter(line.split(','))[..]
        else {
            bail!("`{line}` is not a row of times");
        };
        Ok(Times {
            kernel: kernel.to_owned(),
            bytes_moved: bytes.parse()?,
            copy_bandwidth: bandwidth.parse()?,
            ours: Duration::from_nanos(ours.parse()?),
            baseline: Duration::from_nanos(baseline.parse()?),
            cublas: cublas.to_owned(),
        })
    }
}

/// Appends `rows` to `file`, and gives all that it then holds.
pub fn collect(file: &Path, rows: &[Times]) -> Result<Vec<Times>> {
    let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
    let mut end = File::options().append(true).create(true).open(file)?;
    end.write_all(lines.as_bytes())?;
    fs::read_to_string(file)?.lines().map(str::parse).collect()
}

/// Prints each kernel's last row.
pub fn print(gpu: &str, rows: &[Times]) {
    let Some(bandwidth) = rows.iter().map(|row| row.copy_bandwidth).reduce(f64::max) else {
        return;
    };
    let mut table = Table::new(&[
        "kernel",
        "ours, ms",
        "nvcc, ms",
        "ratio",
        "share of copy bandwidth",
        "cuBLAS, ms",
    ]);
    let mut ratios = Vec::new();
    for kernel in bench_kernels::ALL {
        let Some(row) = rows.iter().rfind(|row| row.kernel == kernel.name) else {
            continue;
        };
        let ratio = row.ours.div_duration_f64(row.baseline);
        let share =
            |time: Duration| 100.0 * row.bytes_moved as f64 / time.as_secs_f64() / bandwidth;
        let cells = [
            milliseconds(row.ours),
            milliseconds(row.baseline),
            format!("{ratio:.3}"),
            format!("{:.0}% / {:.0}%", share(row.ours), share(row.baseline)),
            row.cublas.clone(),
        ];
        table.row(kernel, cells);
        ratios.push((kernel, ratio));
    }
    println!(
        "On {gpu}, which copies at {:.0} GB/s:\n\n{table}",
        bandwidth / 1e9
    );
    let ratios = Ratios::new("GPU time", ratios);
    ratios.judge_mean(AtMost(1.0)).judge_each(AtMost(1.1));
    println!();
}
