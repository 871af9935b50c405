//! The registry baseline: pairs each of the repository's schemas with its subject in a snapshot.

mod archive;
mod drift;
mod external;
mod findings;
mod inventory;
mod matching;
mod requirements;
mod standing;
mod stored;

pub(crate) use self::archive::{Archive, Archived};
pub(crate) use self::drift::InRegistry;
pub(crate) use self::external::is_external;
pub(crate) use self::inventory::{Inventory, Local, Referent};
pub(crate) use self::matching::Matching;
pub(crate) use self::requirements::{Floor, requirements};
pub(crate) use self::standing::{Registered, Standing};
pub(crate) use crate::project::naming::subject_of_reference;
