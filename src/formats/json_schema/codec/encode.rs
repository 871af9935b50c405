//! Any value to one in JSON's own types that the schema accepts. Its `Display` is then the message.

use foldhash::HashSet;

use super::decode::validate;
use super::fault::{Fault, Reason};
use crate::base::{Budget, Name, PathStep, SchemaPath, Value, limits};
use crate::formats::codec::{EncodeError, EncodeErrorKind};
use crate::formats::json_schema::model::graph::Graph;
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::Keyword;

pub(super) fn checked(graph: &Graph, value: &Value) -> Result<Value, EncodeError> {
    let mut converter = Converter { budget: Budget::new(usize::MAX, limits::NESTING), steps: Vec::new() };
    let json = converter
        .convert(value)
        .map_err(|kind| EncodeError { path: converter.steps.drain(..).collect(), kind })?;
    match validate(graph, &json, usize::MAX - converter.budget.steps_left()) {
        Ok(Ok(_)) => Ok(json),
        Ok(Err(fault)) => Err(EncodeError { path: fault.message_path(), kind: error_kind(&fault) }),
        Err(limit) => Err(EncodeError { path: SchemaPath::default(), kind: EncodeErrorKind::Limit(limit) }),
    }
}

fn error_kind(fault: &Fault<'_>) -> EncodeErrorKind {
    match (&fault.reason, fault.steps_outwards.first()) {
        (Reason::Missing(..), _) => EncodeErrorKind::MissingField,
        (Reason::Forbidden, Some(Step::Property(_))) => EncodeErrorKind::UnknownField,
        (Reason::Keyword(Keyword::Type), _) => EncodeErrorKind::Mismatch { expected: fault.expected_type() },
        _ => EncodeErrorKind::Invalid(format!("the value {}", fault.complaint())),
    }
}

struct Converter {
    /// Bounds the depth, and counts the values.
    budget: Budget,
    /// The way to the value that is being converted. After an error it leads to the value at fault.
    steps: Vec<PathStep>,
}

impl Converter {
    fn convert(&mut self, value: &Value) -> Result<Value, EncodeErrorKind> {
        self.budget.step().map_err(EncodeErrorKind::Limit)?;
        Ok(match value {
            Value::Null | Value::Bool(_) | Value::Integer(_) | Value::Decimal(_) | Value::String(_) => value.clone(),
            Value::Float(number) if number.is_finite() => Value::number(&format!("{number:?}")),
            Value::Double(number) if number.is_finite() => Value::number(&format!("{number:?}")),
            Value::Float(_) | Value::Double(_) => {
                return Err(EncodeErrorKind::Invalid(format!("JSON has no number for {}", value.key_text())));
            }
            Value::Symbol(_) | Value::Bytes(_) => value.key_text().into(),
            Value::Branch(_, inner) => self.convert(inner)?,
            Value::List(items) => {
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| self.member(PathStep::Item(index), item));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            Value::Map(entries) => self.object(entries.iter().map(|(key, value)| (key.key_text().into(), value)))?,
            Value::Record(fields) => self.object(fields.iter().map(|(name, value)| (name.clone(), value)))?,
        })
    }

    fn object<'v>(&mut self, properties: impl Iterator<Item = (Name, &'v Value)>) -> Result<Value, EncodeErrorKind> {
        let (mut object, mut names) = (Vec::new(), HashSet::default());
        for (name, value) in properties {
            let step = PathStep::Field(name.clone());
            if !names.insert(name.clone()) {
                self.steps.push(step);
                return Err(EncodeErrorKind::Invalid("the property is set twice".to_owned()));
            }
            object.push((name, self.member(step, value)?));
        }
        Ok(Value::Record(object))
    }

    fn member(&mut self, step: PathStep, value: &Value) -> Result<Value, EncodeErrorKind> {
        self.budget.descend().map_err(EncodeErrorKind::Limit)?;
        self.steps.push(step);
        let converted = self.convert(value)?;
        self.steps.pop();
        self.budget.ascend();
        Ok(converted)
    }
}
