//! The flags that say how captured messages are read.

use crate::messages::{CaptureKind, Captures, Input, Part};

#[derive(clap::Args)]
pub(crate) struct CaptureArgs {
    /// The kind of capture, where its content does not tell
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub(super) capture: Option<CaptureKind>,
    /// Take the records' keys, not their values
    #[arg(long)]
    pub(super) key: bool,
}

impl CaptureArgs {
    pub(crate) fn captures(&self, inputs: Vec<Input>) -> Captures {
        Captures {
            inputs,
            kind: self.capture,
            part: if self.key { Part::Key } else { Part::Value },
            expects_json: false,
        }
    }
}
