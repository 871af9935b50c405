//! Wording that several steps of loading share.

use crate::base::finding::Finding;
use crate::base::{Location, limits};
use crate::formats::avro::compat::messages::limit_exceeded;

/// For the help of a rule that is a registry's and not Avro's.
pub(super) const WIRE_ALLOWS: &str = "with no registry, `--profile wire` allows it";

/// For the help of a rule of Avro's that its library did not always enforce.
pub(super) const OLDER_PROFILE_ALLOWS: &str = "Confluent 7.9 allows it (`--profile confluent-7.9`)";

/// For the help of a rule that Avro's library has since dropped.
pub(super) const NEWER_PROFILE_ALLOWS: &str = "Confluent 8.3 allows it";

pub(super) fn chain_too_long(at: Location) -> Finding {
    limit_exceeded(format!("the chain of references is longer than the limit of {}", limits::REFERENCE_DEPTH), at)
}
