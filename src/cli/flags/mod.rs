//! Flags that several commands share. The comments on their fields are the text of `--help`.

mod baseline;
mod capture;
mod registry;
mod report;
mod requirements;
mod samples;
mod values;

pub(super) use self::baseline::BaselineArgs;
pub(super) use self::capture::CaptureArgs;
pub(super) use self::registry::{RegistryArgs, RegistryBaselineArgs, refuse_stray_password};
pub(super) use self::report::ReportArgs;
pub(super) use self::requirements::{RequirementArgs, VerdictArgs};
pub(super) use self::samples::SampleArgs;
