//! The flags that replay real messages through a candidate.

use std::path::PathBuf;

use super::capture::CaptureArgs;
use crate::commands::samples::SampleOptions;

#[derive(clap::Args)]
pub(crate) struct SampleArgs {
    /// Read this capture or folder of real messages through each changed schema; `-` is standard input; repeatable
    #[arg(long, value_name = "FILE")]
    samples: Vec<PathBuf>,
    #[command(flatten)]
    capture: CaptureArgs,
}

impl SampleArgs {
    pub(crate) fn options(self, shows_values: bool) -> SampleOptions {
        SampleOptions { files: self.samples, kind: self.capture.capture, takes_keys: self.capture.key, shows_values }
    }
}
