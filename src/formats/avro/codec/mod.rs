//! Avro values, their bytes, and what a reader makes of them.

pub(super) mod encode;
pub(super) mod resolve;
