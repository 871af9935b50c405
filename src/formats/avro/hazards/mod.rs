//! Changes that the registry accepts and that still hurt, and mistakes that it lets into a schema.

mod defaults;
mod fields;
mod idl;
mod lints;
mod reporter;
mod values;
mod walk;

pub(super) use self::lints::lints;
pub(super) use self::walk::hazards;
