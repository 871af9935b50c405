//! Which values of an `enum`, a `const` or a bound the registry takes for equal.

use foldhash::HashSet;

use crate::base::Both;
use crate::formats::document::{Node, Value, literal};
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::syntax::keyword::Keyword;

pub(super) fn has_null_constant(sub: SubschemaRef<'_>) -> bool {
    matches!(sub.values(Keyword::Const), Some([Node { value: Value::Null, .. }]))
}

pub(super) fn same_number(keyword: Keyword, subs: Both<SubschemaRef<'_>>) -> bool {
    subs.agree(|sub| Some(number_key(sub, sub.text(keyword)?, false)))
}

pub(super) fn value_keys(sub: SubschemaRef<'_>, keyword: Keyword) -> HashSet<String> {
    sub.values(keyword)
        .unwrap_or_default()
        .iter()
        .map(|node| value_key(sub, node))
        .collect()
}

/// Equal for the values that the registry takes for equal.
pub(super) fn value_key(sub: SubschemaRef<'_>, node: &Node) -> String {
    literal::normalised(node, &|digits, nested| number_key(sub, digits, nested))
}

/// Numbers are equal only with the same digits and scale: `1`, `1.0` and `1.00` all differ. The modern loader makes
/// floats of the fractions in a referenced file, and cuts those nested in a value of the main file to integers.
fn number_key(sub: SubschemaRef<'_>, digits: &str, nested: bool) -> String {
    if sub.draft.is_modern() && digits.contains(['.', 'e', 'E']) {
        let value: f64 = digits.parse().unwrap_or_default();
        if sub.file != 0 {
            return format!("{value}f");
        } else if nested {
            return number_key(sub, &value.trunc().to_string(), false);
        }
    }
    let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let unscaled = format!("{}{fraction}", whole.trim_start_matches('-'));
    let unscaled = unscaled.trim_start_matches('0');
    let sign = if whole.starts_with('-') && !unscaled.is_empty() { "-" } else { "" };
    let scale = (fraction.len() as i64).saturating_sub(exponent.parse().unwrap_or(i64::MAX));
    format!("{sign}{unscaled}s{scale}")
}
