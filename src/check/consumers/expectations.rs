//! What a pact expects of a writer. Its examples are JSON whatever the writer's format, so types compare as in JSON.

use super::breaks::{Break, Harm};
use super::witness::Example;
use crate::base::finding::Effect;
use crate::base::{Both, Name, Value};
use crate::formats::structure::{Field, Form, Part, PartId, Scalar, Structure};

/// The writer's types at one place that the pact's example does not allow.
pub(super) fn other_types(
    structures: Both<&Structure>,
    parts: &Both<Vec<PartId>>,
    ways: &Both<Vec<Name>>,
) -> Vec<Break> {
    let mut breaks = Vec::new();
    let mut pending = vec![parts.clone()];
    while let Some(parts) = pending.pop() {
        let Both { reader: expected, writer: sent } = structures.zip(parts).map(|(structure, ids)| {
            let alternatives = ids.into_iter().flat_map(|id| structure.alternatives(id));
            alternatives.map(|id| (id, structure.part(id))).collect::<Vec<_>>()
        });
        let is_allowed = |part: &Part| expected.iter().any(|(_, expected)| allows(&expected.form, part));
        let has_allowed = sent.iter().any(|(_, part)| is_allowed(part));
        let wanted = expected.first().map_or("", |(_, part)| kind(&part.form));
        for &(id, part) in sent.iter().filter(|(_, part)| !is_allowed(part)) {
            let kind = kind(&part.form);
            let outcome = format!("expects {wanted}");
            breaks.push(Break {
                detail: kind.rsplit(' ').next().unwrap_or_default().to_owned(),
                is_tolerable: has_allowed || matches!(part.form, Form::Any),
                example: Some(Example {
                    way: ways.writer.clone(),
                    part: id,
                    value: None,
                    effect: Effect::Rejected,
                    outcome,
                }),
                ..Break::new(
                    Harm::OtherType,
                    &ways.reader,
                    format!("the writer can send {kind}, and the pact expects {wanted}"),
                )
                .in_writer(&part.at, kind)
            });
        }
        let items = Both { reader: expected, writer: sent }.map(|parts| {
            let items = parts
                .into_iter()
                .filter_map(|(_, part)| if let Form::List(items) = part.form { Some(items) } else { None });
            items.collect::<Vec<_>>()
        });
        if items.as_ref().all(|items| !items.is_empty()) {
            pending.push(items);
        }
    }
    breaks
}

/// `record` and `field` are the writer's, and `way` leads to that record.
pub(super) fn may_be_absent((record, field): (PartId, &Field), read: &[Name], way: &[Name]) -> Break {
    let outcome = format!("fails, having no value for `{}`", field.name);
    Break {
        is_tolerable: true,
        example: Some(Example { way: way.to_vec(), part: record, value: None, effect: Effect::Rejected, outcome }),
        ..Break::new(Harm::MayBeAbsent, read, "the writer may leave it out").in_writer(&field.at, "not required")
    }
}

fn allows(expected: &Form, sent: &Part) -> bool {
    match (expected, &sent.form) {
        (Form::Any, _) | (Form::List(_), Form::List(_)) => true,
        (Form::Record(_) | Form::Map(_), Form::Record(_) | Form::Map(_)) => true,
        (Form::Scalar(Scalar::Text), _) if sent.has_text_form => true,
        // A well-known type of Protobuf, such as a wrapper, or an Avro decimal.
        (_, Form::Record(_) | Form::Scalar(Scalar::Bytes)) if sent.has_text_form => true,
        (Form::Scalar(expected), Form::Scalar(sent)) => allows_scalar(*expected, *sent),
        (Form::Scalar(expected), Form::Symbols(symbols)) => {
            symbols.iter().all(|symbol| allows_scalar(*expected, scalar_of(&symbol.value)))
        }
        _ => false,
    }
}

fn allows_scalar(expected: Scalar, sent: Scalar) -> bool {
    expected == sent || matches!((expected, sent), (Scalar::Number, Scalar::Integer) | (Scalar::Text, Scalar::Bytes))
}

fn scalar_of(value: &Value) -> Scalar {
    match value {
        Value::Null => Scalar::Null,
        Value::Bool(_) => Scalar::Boolean,
        Value::Integer(_) => Scalar::Integer,
        Value::Decimal(_) => Scalar::Number,
        _ => Scalar::Text,
    }
}

fn kind(form: &Form) -> &'static str {
    match form {
        Form::Any | Form::Union(_) => "anything",
        Form::Scalar(Scalar::Null) => "null",
        Form::Scalar(Scalar::Boolean) => "a boolean",
        Form::Scalar(Scalar::Integer) => "an integer",
        Form::Scalar(Scalar::Number) => "a number",
        Form::Scalar(Scalar::Text | Scalar::Bytes) => "a string",
        Form::Symbols(_) => "a symbol",
        Form::List(_) => "a list",
        Form::Map(_) | Form::Record(_) => "an object",
    }
}
