//! A witness in a few words. A long message is cut down to the field at issue.

use serde_json::Value;

use crate::base::finding::Witness;
use crate::base::{SchemaPath, shorten, width};

/// In characters.
const WIDTH: usize = 160;
const ELLIPSIS: &str = "…";

/// What follows "the writer sends". `place` is the finding's, and serves where the witness names no field.
pub(super) fn sent(witness: &Witness, place: &SchemaPath) -> String {
    let whole = witness.value.to_string();
    if whole.chars().count() <= WIDTH {
        return whole;
    }
    let routes = [witness.path.fields(), place.fields()];
    match routes.iter().find_map(|route| abridged(&witness.value, route)) {
        // The field at issue comes last, so a way that is too long loses its beginning.
        Some(text) => keep_end(&text, width::TEXT),
        None => shorten(&whole, WIDTH),
    }
}

/// What follows "the reader".
pub(super) fn outcome(witness: &Witness) -> String {
    let confirmed = witness.confirmed_by.map(|decoder| format!(" (confirmed by {decoder})"));
    format!("{}{}", witness.outcome, confirmed.unwrap_or_default())
}

/// `value` with only the members on the `route`, as far as it has them. Lists, maps and unions are stepped through.
/// `None` if it does not hold the first.
fn abridged(value: &Value, route: &[&str]) -> Option<String> {
    let (field, rest) = route.split_first()?;
    let (parts, open, close): (Vec<Option<String>>, _, _) = match value {
        Value::Array(items) => (items.iter().map(|item| abridged(item, route)).collect(), '[', ']'),
        Value::Object(members) => {
            let holds_field = members.contains_key(*field);
            let member = |(key, inner): (&String, &Value)| {
                let text = if key == field {
                    abridged(inner, rest).unwrap_or_else(|| shorten(&inner.to_string(), width::NAME))
                } else if holds_field {
                    return None;
                } else {
                    abridged(inner, route)?
                };
                Some(format!("{}:{text}", Value::from(key.as_str())))
            };
            (members.iter().map(member).collect(), '{', '}')
        }
        _ => return None,
    };
    if parts.iter().all(Option::is_none) {
        return None;
    }
    let mut shown: Vec<&str> = parts.iter().map(|part| part.as_deref().unwrap_or(ELLIPSIS)).collect();
    shown.dedup_by(|later, first| *later == ELLIPSIS && *first == ELLIPSIS);
    Some(format!("{open}{}{close}", shown.join(",")))
}

fn keep_end(text: &str, most: usize) -> String {
    match text.char_indices().nth_back(most) {
        Some((start, _)) => format!("{ELLIPSIS}{}", &text[start..]),
        None => text.to_owned(),
    }
}
