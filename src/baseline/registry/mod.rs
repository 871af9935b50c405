//! The registry baseline: pairs each of the repository's schemas with its subject in a snapshot.

mod archive;
mod drift;
mod external;
mod findings;
mod inventory;
mod matching;
mod registry_match;
mod requirements;
mod stored;

pub(crate) use self::archive::{Archive, Archived};
pub(crate) use self::drift::InRegistry;
pub(crate) use self::inventory::{Inventory, Local, Referent};
pub(crate) use self::matching::Matching;
pub(crate) use self::registry_match::{Registered, RegistryMatch};
pub(crate) use self::requirements::{Floor, requirements};
pub(crate) use crate::project::naming::subject_of_reference;
