//! Civil dates from day numbers, and `Duration` arithmetic.

use core::time::Duration;

#[derive(PartialEq, PartialOrd)]
struct Date {
    year: i64,
    month: u8,
    day: u8,
}

const fn civil(days: i64) -> Date {
    let (era, day_of_era) = (days.div_euclid(146_097), days.rem_euclid(146_097));
    let year = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day = day_of_era - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    Date {
        day: (day - (153 * month + 2) / 5 + 1) as _,
        month: if month < 10 { month + 3 } else { month - 9 } as u8,
        year: era * 400 + year + (month >= 10) as i64,
    }
}

pub fn case(x: u64) -> u64 {
    const EPOCH: Date = civil(719_468);
    let elapsed = Duration::from_millis(x >> 16) + Duration::from_secs(x % 1000 * 86_400) * 3;
    let date = civil((elapsed.as_secs() / 86_400) as i64 - 1000);
    let packed = (date.year as u64) << 9 | u64::from(date.month) << 5 | u64::from(date.day);
    packed << 11 | u64::from(elapsed.subsec_millis()) << 1 | (date < EPOCH) as u64
}
