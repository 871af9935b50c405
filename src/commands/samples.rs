//! Replaying samples, for every command that gives a verdict.

use std::path::PathBuf;

use super::baseline::RegistrySource;
use super::progress::Progress;
use super::writer_schemas::open_archive;
use crate::base::Root;
use crate::base::error::Result;
use crate::check::{Judgement, Sampling};
use crate::messages::{CaptureKind, Captures, Input, Part, Registered};

pub(crate) struct SampleOptions {
    /// If there are none, the config names them.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) kind: Option<CaptureKind>,
    /// Even for a subject whose name does not end in `-key`.
    pub(crate) takes_keys: bool,
    pub(crate) shows_values: bool,
}

impl SampleOptions {
    /// Any earlier version may have written a sample, so the whole history has to be loaded.
    pub(super) fn need_history(&self) -> bool {
        !self.files.is_empty()
    }

    /// Fails on a file that is not there. It reads none.
    pub(super) fn captures(&self) -> Result<Captures> {
        let inputs = self.files.iter().map(|path| Input::named(path)).collect();
        let captures = Captures {
            inputs,
            kind: self.kind,
            part: if self.takes_keys { Part::Key } else { Part::Value },
            expects_json: false,
        };
        captures.require_readable()?;
        Ok(captures)
    }

    /// `registry` is where the messages' ids are looked up.
    pub(super) fn replay(
        &self,
        judgement: &mut Judgement,
        root: &Root,
        registry: Option<&RegistrySource>,
        progress: &dyn Progress,
    ) -> Result<()> {
        if self.files.is_empty() && !judgement.has_configured_samples() {
            return Ok(());
        }
        let mut captures = self.captures()?;
        captures.spool_pipes()?;
        let archive = registry.map(open_archive).transpose()?;
        let sampling = Sampling {
            captures,
            registry: archive.as_ref().map(|archive| archive as &dyn Registered),
            shows_values: self.shows_values,
            progress: &progress.start("replaying", 0),
        };
        judgement.replay_samples(root, sampling)
    }
}
