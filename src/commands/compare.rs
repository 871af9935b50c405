//! `compare`: judges the last of some files against the earlier ones, without git.

use std::path::PathBuf;

use super::baseline;
use super::progress::Progress;
use super::samples::SampleOptions;
use crate::base::error::Result;
use crate::baseline::{Overrides, files};
use crate::check::report::Report;
use crate::formats::Format;
use crate::vfs::Storage;

pub(crate) struct Options {
    /// Oldest first; the last is the candidate.
    pub(crate) files: Vec<PathBuf>,
    /// For files whose extension does not tell.
    pub(crate) format: Option<Format>,
    pub(crate) overrides: Overrides,
    pub(crate) deny_warnings: bool,
    /// List every change too, for an output that shows them.
    pub(crate) changes: bool,
    pub(crate) samples: SampleOptions,
}

pub(crate) fn run(options: &Options, progress: &dyn Progress) -> Result<Report> {
    let (plan, root) = files::plan(&options.files, options.format, options.overrides)?;
    let check = crate::check::Options {
        deny_warnings: options.deny_warnings,
        changes: options.changes,
        prove: true,
        profile: options.overrides.profile,
        ..Default::default()
    };
    let storage = Storage::new(root, None);
    let mut judgement = baseline::judge(plan, &storage, check, progress)?;
    options.samples.replay(&mut judgement, &storage.root, None, progress)?;
    judgement.into_report(&storage, check)
}
