//! Dates and times as text, and back.
//!
//! A misread timestamp can lie far beyond the year 9999, where `jiff` ends. The calendar repeats every 400 years, so
//! whole cycles are counted here and `jiff` does the rest.

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Timestamp};

pub(super) const DAY_SECONDS: i64 = 86_400;
const EPOCH: Date = Date::constant(1970, 1, 1);
const CYCLE_YEARS: i64 = 400;
const CYCLE_DAYS: i64 = 146_097;
const NANO_DIGITS: u32 = 9;

/// `2025-01-01`
pub(super) fn date_text(days_since_1970: i64) -> Option<String> {
    let in_cycle = SignedDuration::from_secs(days_since_1970.rem_euclid(CYCLE_DAYS) * DAY_SECONDS);
    let date = EPOCH.checked_add(in_cycle).ok()?;
    let year = i64::from(date.year()) + days_since_1970.div_euclid(CYCLE_DAYS) * CYCLE_YEARS;
    Some(format!("{year:04}-{:02}-{:02}", date.month(), date.day()))
}

/// `12:00:00.250`. `ticks` count from midnight, and `digits` is their decimal places of a second.
pub(super) fn time_text(ticks: i64, digits: u32) -> String {
    let (seconds, fraction) = (ticks / 10i64.pow(digits), ticks % 10i64.pow(digits));
    let clock = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if fraction == 0 {
        clock
    } else {
        format!("{clock}.{fraction:00$}", digits as usize)
    }
}

/// `2025-01-01T12:00:00.250`. `ticks` count from 1970.
pub(super) fn date_time_text(ticks: i64, digits: u32) -> Option<String> {
    let day = ticks_per_day(digits);
    Some(format!("{}T{}", date_text(ticks.div_euclid(day))?, time_text(ticks.rem_euclid(day), digits)))
}

pub(super) fn ticks_per_day(digits: u32) -> i64 {
    DAY_SECONDS * 10i64.pow(digits)
}

pub(super) fn parse_date(text: &str) -> Option<i64> {
    if text.contains(':') {
        return None;
    }
    let (text, cycle_days) = within_one_cycle(text)?;
    let since_epoch = text.parse::<Date>().ok()?.duration_since(EPOCH);
    Some(since_epoch.as_secs() / DAY_SECONDS + cycle_days)
}

pub(super) fn parse_time(text: &str, digits: u32) -> Option<i64> {
    to_ticks(text.parse::<Time>().ok()?.duration_since(Time::midnight()).as_nanos(), digits)
}

/// A `local` time has no offset; any other needs one, or `Z`.
pub(super) fn parse_date_time(text: &str, digits: u32, local: bool) -> Option<i64> {
    let (text, cycle_days) = within_one_cycle(text)?;
    let since_epoch = if local {
        text.parse::<DateTime>()
            .ok()?
            .duration_since(EPOCH.to_datetime(Time::midnight()))
    } else {
        text.parse::<Timestamp>().ok()?.as_duration()
    };
    to_ticks(since_epoch.as_nanos() + i128::from(cycle_days) * i128::from(ticks_per_day(NANO_DIGITS)), digits)
}

/// `text` with its year moved to the cycle that starts in 2000, and the days that this took away.
fn within_one_cycle(text: &str) -> Option<(String, i64)> {
    const FIRST_YEAR: i64 = 2000;
    // The first character may be a minus sign.
    let (year, rest) = text.split_at(1 + text.get(1..)?.find('-')?);
    let years = i64::from(year.parse::<i32>().ok()?) - FIRST_YEAR;
    Some((format!("{}{rest}", FIRST_YEAR + years.rem_euclid(CYCLE_YEARS)), years.div_euclid(CYCLE_YEARS) * CYCLE_DAYS))
}

/// `None` if the time is finer than a tick.
fn to_ticks(nanoseconds: i128, digits: u32) -> Option<i64> {
    let tick = 10i128.pow(NANO_DIGITS - digits);
    if nanoseconds % tick == 0 {
        i64::try_from(nanoseconds / tick).ok()
    } else {
        None
    }
}
