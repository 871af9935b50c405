//! Which JSON values Avro's Java library accepts as the default of a type.

use foldhash::HashMap;

use super::types::{Field, Kind, Place, Primitive, Slot, Type, TypeId, Types};
use crate::base::{Budget, Exhausted, limits};
use crate::formats::document::{Member, Node, Value};

/// Why a default got no plain yes or no.
#[derive(Clone, Copy)]
pub(crate) enum Undecided {
    /// The library throws when it tests an object against a record that it has not finished reading.
    EnclosingRecord,
    Limit,
}

impl From<Exhausted> for Undecided {
    fn from(_: Exhausted) -> Self {
        Self::Limit
    }
}

type Answer = Result<bool, Undecided>;

pub(crate) struct DefaultCheck<'a> {
    types: &'a Types,
    /// Whether a pending name counts as an empty record; otherwise it is a mistake that is already reported.
    pending_is_record: bool,
    /// The field that the parser has come to. The records around it are unfinished.
    parsing_at: Option<Place>,
    /// Answers on objects, by record and by the object's address. `None` while under test.
    known: HashMap<(TypeId, *const Node), Option<bool>>,
    budget: Budget,
}

impl<'a> DefaultCheck<'a> {
    pub(crate) fn new(types: &'a Types) -> Self {
        let budget = Budget::new(limits::COMPARISON_STEPS, limits::COMPARISON_DEPTH);
        Self { types, pending_is_record: false, parsing_at: None, known: HashMap::default(), budget }
    }

    pub(crate) fn before_resolution(types: &'a Types) -> Self {
        Self { pending_is_record: true, ..Self::new(types) }
    }

    /// As [`Self::has_valid_default`], at the moment when the parser reads the field.
    pub(crate) fn passes_while_parsing(&mut self, field: &Field) -> Answer {
        self.parsing_at = Some(field.place);
        self.has_valid_default(field)
    }

    pub(crate) fn has_valid_default(&mut self, field: &Field) -> Answer {
        let Some(default) = &field.default else { return Ok(false) };
        match float_text(self.types, field) {
            Some(text) => Ok(java_float(text).is_some()),
            None => self.accepts(field.slot, default),
        }
    }

    /// The first branch that takes `value`.
    pub(crate) fn branch_for(&mut self, union: &Type, value: &Node) -> Option<usize> {
        let mut branches = union.branches().iter();
        branches.position(|&branch| matches!(self.accepts(branch, value), Ok(true)))
    }

    fn accepts(&mut self, slot: Slot, value: &Node) -> Answer {
        self.budget.step()?;
        self.budget.descend()?;
        let answer = self.accepts_content(slot, value);
        self.budget.ascend();
        answer
    }

    fn accepts_content(&mut self, slot: Slot, value: &Node) -> Answer {
        Ok(match (&self.types[slot.id].kind, &value.value) {
            (Kind::Primitive(Primitive::Null), Value::Null)
            | (Kind::Primitive(Primitive::Boolean), Value::Bool(_))
            | (Kind::Primitive(Primitive::Float | Primitive::Double), Value::Number(_))
            | (Kind::Unresolved, Value::Object(_)) => true,
            // Any text will do, whatever its length, its characters or the enum's symbols.
            (Kind::Primitive(Primitive::String | Primitive::Bytes) | Kind::Fixed(_) | Kind::Enum(_), text) => {
                matches!(text, Value::String(_))
            }
            (Kind::Primitive(Primitive::Int), Value::Number(digits)) => digits.parse::<i32>().is_ok(),
            (Kind::Primitive(Primitive::Long), Value::Number(digits)) => digits.parse::<i64>().is_ok(),
            (Kind::Array(slot), Value::Array(items)) => all(items.iter().map(|item| self.accepts(*slot, item)))?,
            (Kind::Map(slot), Value::Object(members)) => {
                all(members.iter().map(|member| self.accepts(*slot, &member.node)))?
            }
            (Kind::Record(_), Value::Object(members)) => self.accepts_object(slot.id, value, members)?,
            (Kind::Union(union), _) => any(union.branches.iter().map(|&branch| self.accepts(branch, value)))?,
            (Kind::Unresolved, _) => !self.pending_is_record,
            _ => false,
        })
    }

    fn accepts_object(&mut self, id: TypeId, object: &Node, members: &[Member]) -> Answer {
        let record = &self.types[id];
        if self.parsing_at.is_some_and(|field| record.place.contains(field)) {
            return Err(Undecided::EnclosingRecord);
        }
        let key = (id, std::ptr::from_ref(object));
        if let Some(&known) = self.known.get(&key) {
            return known.ok_or(Undecided::EnclosingRecord);
        }
        self.known.insert(key, None);
        let given = by_key(members);
        let answer = all(record.fields().iter().map(|field| match given.get(&*field.name.text) {
            Some(value) => self.accepts(field.slot, value),
            None => self.has_valid_default(field),
        }));
        self.known.insert(key, answer.ok());
        answer
    }
}

pub(crate) fn by_key(members: &[Member]) -> HashMap<&str, &Node> {
    members.iter().map(|member| (&*member.key, &member.node)).collect()
}

fn all(mut answers: impl Iterator<Item = Answer>) -> Answer {
    answers.find(|answer| !matches!(answer, Ok(true))).unwrap_or(Ok(true))
}

fn any(mut answers: impl Iterator<Item = Answer>) -> Answer {
    answers.find(|answer| !matches!(answer, Ok(false))).unwrap_or(Ok(false))
}

/// The default of a field that is directly a float or double, if it is a string. The parser makes a number of it.
pub(crate) fn float_text<'a>(types: &Types, field: &'a Field) -> Option<&'a str> {
    match types[field.slot.id].primitive()? {
        Primitive::Float | Primitive::Double => field.default.as_ref()?.as_str(),
        _ => None,
    }
}

/// What Java's `Double.valueOf` makes of `text`.
pub(crate) fn java_float(text: &str) -> Option<f64> {
    let text = text.trim_matches(|character| character <= ' ');
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let magnitude = match without_sign(text) {
        "NaN" => f64::NAN,
        "Infinity" => f64::INFINITY,
        literal => {
            let literal = literal.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(literal);
            match literal.strip_prefix("0x").or(literal.strip_prefix("0X")) {
                Some(hex) => hex_float(hex)?,
                // Rust's parser would also take a second sign, `inf` and `nan`.
                None if literal.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
                    literal.parse().ok()?
                }
                None => return None,
            }
        }
    };
    Some(sign * magnitude)
}

/// Such as `1.8p1`: hexadecimal digits, and a power of two.
fn hex_float(literal: &str) -> Option<f64> {
    let (mantissa, exponent) = literal.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() && fraction.is_empty() || !without_sign(exponent).bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let mut digits = 0.0;
    for digit in whole.chars().chain(fraction.chars()) {
        digits = digits * 16.0 + f64::from(digit.to_digit(16)?);
    }
    Some(digits * (exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64).exp2())
}

fn without_sign(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}
