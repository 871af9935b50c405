//! Changes that the registry accepts and that still hurt, and mistakes in one schema.

mod dropped;
pub(super) mod lints;
mod refused;

pub(super) use self::dropped::dropped_properties;
pub(super) use self::refused::refused_values;
