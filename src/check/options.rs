//! What a command asks of the pipeline.

use crate::base::Profile;

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    /// Load the whole history even where the mode does not need it.
    pub(crate) all_modes: bool,
    /// Report on what the change leaves alone too: invalid schemas, and waivers that cover nothing.
    pub(crate) all: bool,
    /// Compare a subject with its history even if it is the same as in the baseline.
    pub(crate) compare_unchanged: bool,
    pub(crate) deny_warnings: bool,
    /// List every change from the previous version.
    pub(crate) changes: bool,
    /// Look for witnesses and fixes.
    pub(crate) prove: bool,
    /// The profile that the command line names, if it does.
    pub(crate) profile: Option<Profile>,
}
