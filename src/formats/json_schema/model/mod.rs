//! The loaded schema: its subschemas, what they are called and what they mean to a validator.

pub(super) mod graph;
pub(super) mod meaning;
pub(super) mod naming;
pub(super) mod table;
