//! Kernels that call `chrono`.

use chrono::{DateTime, Datelike, Days, NaiveDate, Timelike};

fn dates(x: u64) -> u64 {
    let time = DateTime::from_timestamp(i64::from(x as u32), 0)
        .unwrap()
        .naive_utc();
    let later = time.date() + Days::new(x % 500);
    let age = later.signed_duration_since(NaiveDate::from_ymd_opt(1960, 2, 29).unwrap());
    age.num_days() as u64 * 10_000
        + u64::from(
            later.weekday().number_from_monday() * 1000 + later.iso_week().week() + time.hour(),
        )
}

kernel_crates::agree!(dates);
