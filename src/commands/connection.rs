//! Which registry a command talks to, and reading its versions.

use std::sync::OnceLock;

use super::progress::Progress;
use crate::base::error::Result;
use crate::registry::snapshot::{Kind, Snapshot, Wanted};
use crate::registry::{Options, Registry};

pub(crate) struct Connection {
    pub(crate) address: String,
    /// The protocol, where the address does not tell.
    pub(crate) kind: Option<Kind>,
    pub(crate) options: Options,
}

impl Connection {
    pub(crate) fn open(&self) -> Result<Registry> {
        Registry::open(&self.address, self.kind, &self.options)
    }
}

pub(super) fn pull(registry: &Registry, wanted: &Wanted, progress: &dyn Progress) -> Result<Snapshot> {
    let advance = OnceLock::new();
    registry.pull(wanted, &|total| advance.get_or_init(|| progress.start("pulling", total))())
}
