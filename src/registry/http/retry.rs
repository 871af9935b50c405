//! Whether a failed request is sent again, and after how long.

use std::time::{Duration, SystemTime};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(20);
/// A server that asks for a longer pause is taken to refuse.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);

/// The retries that one request has left. Each method gives the pause before the next, or `None` to give up.
pub(super) struct Retries {
    left: u32,
    backoff: Duration,
    timed_out: bool,
}

impl Retries {
    pub(super) fn new(most: u32) -> Self {
        Self { left: most, backoff: FIRST_PAUSE, timed_out: false }
    }

    pub(super) fn after_reply(&mut self, retry_after: Option<&str>) -> Option<Duration> {
        let asked = retry_after.and_then(pause_asked).unwrap_or_default();
        self.take()
            .filter(|_| asked <= LONGEST_RETRY_AFTER)
            .map(|backoff| backoff.max(asked))
    }

    pub(super) fn after_failure(&mut self, failure: &ureq::Error) -> Option<Duration> {
        let may_pass = match failure {
            // Each try costs the whole timeout, so there is just one more.
            ureq::Error::Timeout(_) => !std::mem::replace(&mut self.timed_out, true),
            ureq::Error::Io(_) => !super::tls::is_cause_of(failure),
            ureq::Error::ConnectionFailed => true,
            _ => false,
        };
        self.take().filter(|_| may_pass)
    }

    fn take(&mut self) -> Option<Duration> {
        self.left = self.left.checked_sub(1)?;
        let next = (self.backoff * 2).min(LONGEST_BACKOFF);
        Some(std::mem::replace(&mut self.backoff, next))
    }
}

/// Retry-After holds seconds or a date.
fn pause_asked(header: &str) -> Option<Duration> {
    let until_date = || httpdate::parse_http_date(header).ok()?.duration_since(SystemTime::now()).ok();
    header.trim().parse().ok().map(Duration::from_secs).or_else(until_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_until_the_retries_run_out() {
        let mut retries = Retries::new(3);
        let pauses: Vec<u128> = std::iter::from_fn(|| retries.after_reply(None))
            .map(|pause| pause.as_millis())
            .collect();
        assert_eq!(pauses, [250, 500, 1000]);
    }

    #[test]
    fn retry_after_is_honoured_up_to_a_minute() {
        let pause = |header: &str| Retries::new(1).after_reply(Some(header));
        assert_eq!(pause("7"), Some(Duration::from_secs(7)));
        assert_eq!(pause("61"), None);
        assert_eq!(pause("soon"), Some(FIRST_PAUSE));
        assert_eq!(pause("Thu, 01 Jan 1970 00:00:00 GMT"), Some(FIRST_PAUSE));
        assert_eq!(pause(&httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600))), None);
    }
}
