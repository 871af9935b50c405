//! The registry compares named types by name, so it never looks inside a message that a rejection is about.

use foldhash::HashSet;

use super::codes::{Conflict, Rejection};
use crate::base::Value;
use crate::formats::protobuf::model::{FieldRef, Versions, facts_of};

/// The fields of the candidate's message at the rejection, and of every message that it leads to.
pub(crate) fn uncompared(Versions { schemas, candidate, .. }: Versions<'_>, rejection: &Rejection) -> Option<Value> {
    let first = match rejection.conflict {
        Conflict::Type(fields) | Conflict::NamedType(fields) => schemas.fields(fields).side(candidate).message()?,
        Conflict::MessageRenamed { messages, .. } => schemas.messages(messages).side(candidate),
        _ => return None,
    };
    let (mut pending, mut seen) = (vec![first], HashSet::default());
    let mut messages = Vec::new();
    while let Some(message) = pending.pop() {
        if seen.insert(message.id) {
            messages.push((message.full_name(), facts_of(message.fields())));
            pending.extend(message.fields().filter_map(FieldRef::message));
        }
    }
    messages.sort_by(|left, right| left.0.cmp(&right.0));
    Some(messages.into_iter().map(|(_, fields)| fields).collect())
}
