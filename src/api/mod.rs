//! The library: schemas from memory in, a report as data out.
//!
//! Its types are copies of the inner ones, so that those can change without breaking a caller.

mod report;
mod schema;

use std::path::{Path, PathBuf};
use std::{fmt, panic, thread};

pub use self::report::{Edit, Finding, Fix, Report, Witness};
pub use self::schema::Schema;
use crate::base::mode::{JsonPolicy, Mode};
use crate::base::{Profile, Root, limits};
use crate::baseline::{self, Basis, Case, Overrides, Plan};
use crate::check;
use crate::vfs::Storage;

/// What [`compare`] asks of the candidate. The default is that of the command line: `BACKWARD`, the strict JSON
/// policy and the profile `confluent-8.3`, with witnesses and fixes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options {
    overrides: Overrides,
    evidence: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { overrides: Overrides::default(), evidence: true }
    }
}

impl Options {
    /// The mode whose findings are reported. [`Report::modes`] has the verdicts of all seven.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.overrides.mode = Some(mode);
        self
    }

    /// The registry's policy for JSON Schema.
    pub fn json_policy(mut self, policy: JsonPolicy) -> Self {
        self.overrides.json_policy = Some(policy);
        self
    }

    /// Whose verdict to give.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.overrides.profile = Some(profile);
        self
    }

    /// Whether to look for witnesses and fixes. They take most of the time of a failing comparison, and change no
    /// verdict.
    pub fn evidence(mut self, wanted: bool) -> Self {
        self.evidence = wanted;
        self
    }
}

/// Why there is no verdict, such as that no earlier version is valid. An invalid candidate is not an error: it gets a
/// [`Report`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    pub message: String,
    /// The way out.
    pub help: Option<String>,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Judges `candidate` against the `earlier` versions, which come oldest first and are called "version 1" and so on.
/// With none, it only validates the candidate.
///
/// It reads no file or config, prints nothing and sets no panic hook. It works on a thread of its own, whose stack
/// has room for deeply nested schemas. If an outside decoder panics on a witness, that is caught, but the caller's
/// panic hook sees it.
///
/// # Errors
///
/// If there are earlier versions and none is valid, or a file's path leads out of its folder.
pub fn compare(earlier: &[Schema], candidate: &Schema, options: Options) -> Result<Report, Error> {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(limits::STACK_BYTES)
            .spawn_scoped(scope, || judge(earlier, candidate, options))
            .map_err(|error| Error { message: format!("cannot start a thread: {error}"), help: None })?;
        let judged = worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
        judged.map_err(|error| Error { message: error.message, help: error.help })
    })
}

fn judge(earlier: &[Schema], candidate: &Schema, options: Options) -> crate::base::error::Result<Report> {
    let mut versions = Vec::new();
    for (index, schema) in earlier.iter().enumerate().rev() {
        versions.push(schema.version(&format!("version {}", index + 1))?);
    }
    let (subject, candidate) = (candidate.subject()?, candidate.version("")?);
    let case = Case::new(subject, candidate, baseline::stored(versions), Basis::Files, options.overrides);
    let plan = Plan { cases: vec![case], ..Plan::default() };
    let nowhere = Storage::new(Root::new(PathBuf::new(), Path::new("")), None);
    let check = check::Options { prove: options.evidence, ..Default::default() };
    Report::of(&check::judge(plan, &nowhere, check, || ())?.into_report(&nowhere, check)?)
}
