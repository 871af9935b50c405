//! A witness in a few words. A long message is cut down to the members that its finding speaks of.

use serde_json::Value;

use crate::base::finding::Witness;
use crate::base::shorten;

/// In characters.
const WIDTH: usize = 160;

/// What follows "the writer sends". `path` is the finding's.
pub(super) fn sent(witness: &Witness, path: &str) -> String {
    let whole = witness.value.to_string();
    if whole.chars().count() <= WIDTH {
        return whole;
    }
    let quoted = witness.outcome.split('`').skip(1).step_by(2);
    let names: Vec<&str> = quoted
        .chain([path])
        .flat_map(|name| name.split(['.', '[', ']', '(', ')']))
        .collect();
    shorten(&abridged(&witness.value, &names).unwrap_or(whole), WIDTH)
}

/// What follows "the reader".
pub(super) fn outcome(witness: &Witness) -> String {
    let confirmed = witness.confirmed_by.map(|decoder| format!(" (confirmed by {decoder})"));
    format!("{}{}", witness.outcome, confirmed.unwrap_or_default())
}

/// `value` with only the members that have one of `names` or hold such a member, if there are any.
fn abridged(value: &Value, names: &[&str]) -> Option<String> {
    let (parts, open, close): (Vec<Option<String>>, _, _) = match value {
        Value::Array(items) => (items.iter().map(|item| abridged(item, names)).collect(), '[', ']'),
        Value::Object(members) => {
            let member = |(key, inner): (&String, &Value)| {
                let text = abridged(inner, names).or_else(|| names.contains(&key.as_str()).then(|| inner.to_string()));
                Some(format!("{}:{}", Value::from(key.as_str()), text?))
            };
            (members.iter().map(member).collect(), '{', '}')
        }
        _ => return None,
    };
    let mut shown: Vec<&str> = parts.iter().map(|part| part.as_deref().unwrap_or("…")).collect();
    shown.dedup_by(|later, first| (*later, *first) == ("…", "…"));
    parts
        .iter()
        .any(Option::is_some)
        .then(|| format!("{open}{}{close}", shown.join(",")))
}
