//! Which registry a command talks to, and reading its versions.

use std::sync::OnceLock;

use super::progress::Progress;
use crate::base::error::Result;
use crate::baseline::registry::Inventory;
use crate::registry::snapshot::{Kind, Snapshot};
use crate::registry::{Options, Registry, Wanted};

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

/// How much of a registry is read.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// Every subject, and not only those of the inventory.
    pub(super) all_subjects: bool,
    /// Soft-deleted versions too.
    pub(super) deleted: bool,
}

/// Reads what `inventory` needs, and resolves its references to other repositories' subjects.
pub(super) fn pull(
    registry: &Registry,
    inventory: &mut Inventory,
    extent: Extent,
    progress: &dyn Progress,
) -> Result<Snapshot> {
    let read = |wanted: Wanted| {
        let advance = OnceLock::new();
        let wanted = Wanted { all_subjects: extent.all_subjects, deleted: extent.deleted, ..wanted };
        registry.pull(&wanted, &|total| advance.get_or_init(|| progress.start("pulling", total))())
    };
    let first = inventory.wanted();
    let mut snapshot = read(first.clone())?;
    inventory.resolve_external(&snapshot);
    // Resolving can show names that could not be known before.
    let second = inventory.wanted();
    if !first.includes(&second) {
        snapshot = read(second)?;
        inventory.resolve_external(&snapshot);
    }
    Ok(snapshot)
}
