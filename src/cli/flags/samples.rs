//! The flags that replay real messages through a candidate.

use std::path::PathBuf;

use crate::commands::samples::SampleOptions;

#[derive(clap::Args)]
pub(crate) struct SampleArgs {
    /// Read this capture or folder of real messages through each changed schema; `-` is standard input; repeatable
    #[arg(long, value_name = "FILE")]
    samples: Vec<PathBuf>,
    /// Put the first sampled message that each finding explains into the report
    #[arg(long)]
    show_values: bool,
}

impl SampleArgs {
    pub(crate) fn options(self) -> SampleOptions {
        SampleOptions { files: self.samples, shows_values: self.show_values }
    }
}
