//! Whether a reader can read a writer: Avro's plain rules, the registry's way through them, and the findings.

mod confluent;
pub(super) mod rejections;
pub(super) mod renames;
pub(super) mod resolution;
pub(super) mod trail;
