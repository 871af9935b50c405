//! The loaded schema: its subschemas, what they are called and what they mean to a validator.

pub(super) mod fingerprint;
pub(super) mod graph;
pub(super) mod layout;
pub(super) mod meaning;
pub(super) mod naming;
pub(super) mod nodes;
pub(super) mod number;
pub(super) mod step;
pub(super) mod table;
