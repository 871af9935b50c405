//! Whether a failed request is sent again, and after how long.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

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
        if asked > LONGEST_RETRY_AFTER {
            return None;
        }
        Some(self.take()?.max(asked))
    }

    pub(super) fn after_failure(&mut self, failure: &ureq::Error) -> Option<Duration> {
        let is_transient = match failure {
            // Each try costs the whole timeout, so there is just one more.
            ureq::Error::Timeout(_) => !std::mem::replace(&mut self.timed_out, true),
            ureq::Error::Io(_) => super::tls::error_in(failure).is_none(),
            ureq::Error::ConnectionFailed => true,
            _ => false,
        };
        if is_transient { self.take() } else { None }
    }

    fn take(&mut self) -> Option<Duration> {
        self.left = self.left.checked_sub(1)?;
        let next = (self.backoff * 2).min(LONGEST_BACKOFF);
        Some(std::mem::replace(&mut self.backoff, next))
    }
}

/// Retry-After holds seconds or a date.
fn pause_asked(header: &str) -> Option<Duration> {
    if let Ok(seconds) = header.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = DateTimeParser::new().parse_timestamp(header).ok()?;
    Timestamp::now().duration_until(date).try_into().ok()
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
        assert_eq!(pause("Fri, 01 Jan 2100 00:00:00 GMT"), None);
    }
}
