//! What a report says of replayed samples.

use serde::Serialize;

use crate::base::{Value, grouped, shorten, width};
use crate::messages::Place;

/// How one subject's messages fared. The last five add up to the first.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct SampleTally {
    pub(crate) total: usize,
    pub(crate) fine: usize,
    pub(crate) fail: usize,
    pub(crate) misread: usize,
    pub(crate) tombstones: usize,
    pub(crate) unreadable: usize,
}

/// The messages that one finding explains.
#[derive(Clone, Debug)]
pub(crate) struct SampleHits {
    pub(crate) count: usize,
    /// Of all the subject's samples.
    pub(crate) total: usize,
    /// Or else they are misread.
    pub(crate) fail: bool,
    pub(crate) first: Place,
    /// The first one's, and only where the user asked for it.
    pub(crate) value: Option<Value>,
}

impl SampleHits {
    pub(super) fn out_of(self, total: usize) -> Self {
        Self { total, ..self }
    }

    /// "48 of 1,000 sampled messages fail".
    pub(crate) fn share(&self) -> String {
        let outcome = match (self.fail, self.count) {
            (true, 1) => "fails",
            (true, _) => "fail",
            (false, 1) => "is misread",
            (false, _) => "are misread",
        };
        format!("{} of {} {outcome}", grouped(self.count), sampled_messages(self.total))
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = vec![format!("{}; first at {} of {}", self.share(), self.first, self.first.file)];
        if let Some(value) = &self.value {
            notes.push(format!("that message is {}", shorten(&value.to_string(), 4 * width::TEXT)));
        }
        notes
    }
}

/// "1,000 sampled messages".
pub(super) fn sampled_messages(number: usize) -> String {
    format!("{} sampled message{}", grouped(number), if number == 1 { "" } else { "s" })
}
