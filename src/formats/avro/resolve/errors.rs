//! The findings for a schema that exceeds a limit while it is loaded.

use crate::base::finding::Finding;
use crate::base::{Location, limits};
use crate::rules;

pub(crate) fn over_limit(message: String, at: Location) -> Finding {
    Finding::new(rules::schema::LIMIT_EXCEEDED, "", message)
        .at(at, "the limit is exceeded here")
        .help("flatten the schema, or split it into several subjects")
}

pub(super) fn chain_too_long(at: Location) -> Finding {
    over_limit(format!("the chain of references is longer than the limit of {}", limits::REFERENCE_DEPTH), at)
}
