//! Strings, numbers, enums and constants, and the bounds of every kind.

use foldhash::HashSet;

use super::breach::{Change, Code, Outcome, Trigger};
use super::compare::Comparison;
use super::tree::NodeRef;
use crate::formats::document::literal;
use crate::formats::document::{Node, Value};
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

/// Each bound with its codes for being added and for being tightened.
const BOUNDS: [(Keyword, Code, Code); 11] = [
    (Keyword::MinLength, "MIN_LENGTH_ADDED", "MIN_LENGTH_INCREASED"),
    (Keyword::MaxLength, "MAX_LENGTH_ADDED", "MAX_LENGTH_DECREASED"),
    (Keyword::Minimum, "MINIMUM_ADDED", "MINIMUM_INCREASED"),
    (Keyword::Maximum, "MAXIMUM_ADDED", "MAXIMUM_DECREASED"),
    (Keyword::ExclusiveMinimum, "EXCLUSIVE_MINIMUM_ADDED", "EXCLUSIVE_MINIMUM_INCREASED"),
    (Keyword::MinItems, "MIN_ITEMS_ADDED", "MIN_ITEMS_INCREASED"),
    (Keyword::MaxItems, "MAX_ITEMS_ADDED", "MAX_ITEMS_DECREASED"),
    (Keyword::MinContains, "MIN_CONTAINS_ADDED", "MIN_CONTAINS_INCREASED"),
    (Keyword::MaxContains, "MAX_CONTAINS_ADDED", "MAX_CONTAINS_DECREASED"),
    (Keyword::MinProperties, "MIN_PROPERTIES_ADDED", "MIN_PROPERTIES_INCREASED"),
    (Keyword::MaxProperties, "MAX_PROPERTIES_ADDED", "MAX_PROPERTIES_DECREASED"),
];

impl<'a> Comparison<'a> {
    pub(super) fn bounds(&mut self, group: Type, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let outcomes = BOUNDS.map(|(keyword, added, tightened)| {
            let read = reader.number(keyword).filter(|_| keyword.group() == Some(group))?;
            let code = match writer.number(keyword) {
                None => added,
                Some(written) if keyword.is_upper_bound() && read < written => tightened,
                Some(written) if !keyword.is_upper_bound() && read > written => tightened,
                Some(_) => return None,
            };
            self.tightened(keyword, code, writer, reader)
        });
        self.all(outcomes)
    }

    pub(super) fn tightened(
        &mut self,
        keyword: Keyword,
        code: Code,
        writer: NodeRef<'a>,
        reader: NodeRef<'a>,
    ) -> Outcome {
        self.breach(Change::Keyword(keyword), &[code], writer, reader)
    }

    pub(super) fn strings(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let code = match [writer, reader].map(|side| side.with(Keyword::Pattern)?.text(Keyword::Pattern)) {
            [None, Some(_)] => Some("PATTERN_ADDED"),
            [Some(written), Some(read)] if written != read => Some("PATTERN_CHANGED"),
            _ => None,
        };
        let outcomes = [
            self.bounds(Type::String, writer, reader),
            code.and_then(|code| self.tightened(Keyword::Pattern, code, writer, reader)),
        ];
        self.all(outcomes)
    }

    pub(super) fn numbers(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let narrowed = reader.node().integer && !writer.node().integer;
        let outcomes = [
            narrowed
                .then(|| self.breach(Change::Type, &["TYPE_NARROWED"], writer, reader))
                .flatten(),
            self.bounds(Type::Number, writer, reader),
            self.exclusive_maximum(writer, reader),
            self.multiple_of(writer, reader),
        ];
        self.all(outcomes)
    }

    /// Quirk: a lowered `exclusiveMaximum` is held against the reader's `maximum` instead.
    fn exclusive_maximum(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let keyword = Keyword::ExclusiveMaximum;
        let read = reader.number(keyword)?;
        let code = match (writer.number(keyword), reader.number(Keyword::Maximum)) {
            (None, _) => "EXCLUSIVE_MAXIMUM_ADDED",
            (Some(written), _) if written < read || same_number(keyword, writer, reader) => return None,
            (Some(_), None) => return self.throw(Trigger::ExclusiveMaximumLowered, writer, reader),
            (Some(written), Some(maximum)) if written > maximum => "EXCLUSIVE_MAXIMUM_DECREASED",
            (Some(_), Some(_)) => return None,
        };
        self.tightened(keyword, code, writer, reader)
    }

    /// Quirk: both factors are cut to integers before they are divided.
    fn multiple_of(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let keyword = Keyword::MultipleOf;
        let read = reader.number(keyword)?.trunc();
        let code = match writer.number(keyword).map(f64::trunc) {
            None => "MULTIPLE_OF_ADDED",
            Some(_) if same_number(keyword, writer, reader) => return None,
            Some(written) if written < 1.0 => return self.throw(Trigger::FractionalMultiple, writer, reader),
            Some(written) if read % written == 0.0 => "MULTIPLE_OF_EXPANDED",
            Some(written) if written % read == 0.0 => return None,
            Some(_) => "MULTIPLE_OF_CHANGED",
        };
        self.tightened(keyword, code, writer, reader)
    }

    pub(super) fn enums(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let [written, read] = [writer, reader].map(|side| value_keys(side.sub(), Keyword::Enum));
        if written.is_subset(&read) {
            return None;
        }
        let code = if read.is_subset(&written) {
            "ENUM_ARRAY_NARROWED"
        } else {
            "ENUM_ARRAY_CHANGED"
        };
        self.tightened(Keyword::Enum, code, writer, reader)
    }

    pub(super) fn constants(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let [written, read] = [writer, reader].map(|side| value_keys(side.sub(), Keyword::Const));
        if has_null_constant(writer.sub()) {
            return self.throw(Trigger::NullConstant, writer, reader);
        }
        (written != read).then(|| self.tightened(Keyword::Const, "ENUM_ARRAY_CHANGED", writer, reader))?
    }
}

pub(super) fn has_null_constant(sub: SubschemaRef<'_>) -> bool {
    matches!(sub.values(Keyword::Const), Some([Node { value: Value::Null, .. }]))
}

fn same_number(keyword: Keyword, writer: NodeRef<'_>, reader: NodeRef<'_>) -> bool {
    let [written, read] = [writer.sub(), reader.sub()].map(|sub| Some(number_key(sub, sub.text(keyword)?, false)));
    written == read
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
