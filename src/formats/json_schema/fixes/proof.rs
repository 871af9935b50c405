//! Tries a fix on values. Passing the registry's check is not enough, since that overlooks some breaks: the fixed
//! schema is searched for old messages that it refuses.

use crate::base::finding::{Finding, Safety};
use crate::base::mode::JsonPolicy;
use crate::base::{Both, Side};
use crate::formats::json_schema::hazards::refused_values;
use crate::formats::json_schema::{Schema, compat};
use crate::formats::traits::Pair;

/// What the candidate's other edits do to old messages is not held against the fix.
pub(crate) fn safety(old: &Schema, candidate: &Schema, fixed: &Schema) -> Safety {
    let Some(after) = unnoticed_failures(Both { reader: fixed, writer: old }) else { return Safety::Guesses };
    if after.is_empty() {
        return Safety::Safe;
    }
    let before = unnoticed_failures(Both { reader: candidate, writer: old }).unwrap_or_default();
    let is_known = |failure: &Finding| before.iter().any(|known| known.identity() == failure.identity());
    if after.iter().all(is_known) { Safety::Safe } else { Safety::LosesData }
}

/// The old messages that fail although no policy rejects the change. `None` if the comparison exceeds a limit.
fn unnoticed_failures(schemas: Both<&Schema>) -> Option<Vec<Finding>> {
    let pair = Pair { policy: JsonPolicy::Lenient, ..Pair::new(schemas, Side::Reader) };
    let rejections = compat::rejections(pair).ok()?;
    Some(refused_values(pair, &rejections.iter().map(|rejection| &rejection.cause).collect::<Vec<_>>()))
}
