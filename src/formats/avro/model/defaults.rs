//! Which JSON values the registry accepts as the default of a type.

use foldhash::HashMap;

use crate::base::limits;
use crate::formats::avro::model::{Field, Kind, Place, Primitive, Slot, Type, TypeId, Types};
use crate::formats::document::{Member, Node, Value};

/// Why a default got no plain yes or no.
#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    /// Quirk: the registry throws when it tests an object against a record that it has not finished.
    Enclosing,
    Limit,
}

pub(crate) struct Judge<'a> {
    types: &'a Types,
    /// Whether a pending name counts as an empty record; otherwise it is a mistake that is already reported.
    pending_is_record: bool,
    field: Option<Place>,
    /// Verdicts on objects, by record and by the object's address. `None` while under test.
    known: HashMap<(TypeId, *const Node), Option<bool>>,
    steps: usize,
    depth: usize,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(types: &'a Types) -> Self {
        Self { types, pending_is_record: false, field: None, known: HashMap::default(), steps: 0, depth: 0 }
    }

    pub(crate) fn before_resolution(types: &'a Types) -> Self {
        Self { pending_is_record: true, ..Self::new(types) }
    }

    pub(crate) fn own_default(&mut self, field: &Field) -> Result<bool, Refusal> {
        self.field = Some(field.place);
        self.default_of(field)
    }

    /// The first branch that takes `value`.
    pub(crate) fn branch_for(&mut self, union: &Type, value: &Node) -> Option<usize> {
        union
            .branches()
            .iter()
            .position(|&branch| self.accepts(branch, value).unwrap_or(false))
    }

    fn default_of(&mut self, field: &Field) -> Result<bool, Refusal> {
        let Some(default) = &field.default else { return Ok(false) };
        match (&self.types[field.slot.id].kind, &default.value) {
            (Kind::Primitive(Primitive::Float | Primitive::Double), Value::String(text)) => Ok(is_java_float(text)),
            _ => self.accepts(field.slot, default),
        }
    }

    fn accepts(&mut self, slot: Slot, value: &Node) -> Result<bool, Refusal> {
        self.steps += 1;
        if self.steps > limits::COMPARISON_STEPS || self.depth > limits::COMPARISON_DEPTH {
            return Err(Refusal::Limit);
        }
        let own = &self.types[slot.id];
        Ok(match (&own.kind, &value.value) {
            (Kind::Primitive(Primitive::Null), Value::Null)
            | (Kind::Primitive(Primitive::Boolean), Value::Bool(_))
            | (Kind::Primitive(Primitive::Float | Primitive::Double), Value::Number(_))
            | (Kind::Unresolved, Value::Object(_)) => true,
            // Quirk: any text will do, whatever its length, its characters or the enum's symbols.
            (Kind::Primitive(Primitive::String | Primitive::Bytes) | Kind::Fixed(_) | Kind::Enum(_), text) => {
                matches!(text, Value::String(_))
            }
            (Kind::Primitive(Primitive::Int), Value::Number(digits)) => digits.parse::<i32>().is_ok(),
            (Kind::Primitive(Primitive::Long), Value::Number(digits)) => digits.parse::<i64>().is_ok(),
            (Kind::Array(items), Value::Array(values)) => self.accepts_all(*items, values.iter())?,
            (Kind::Map(values), Value::Object(members)) => {
                self.accepts_all(*values, members.iter().map(|member| &member.node))?
            }
            (Kind::Record(_), Value::Object(members)) => self.accepts_object(slot.id, value, members)?,
            (Kind::Union(union), _) => {
                let mut verdicts = union.branches.iter().map(|&branch| self.accepts(branch, value));
                verdicts.find(|verdict| !matches!(verdict, Ok(false))).unwrap_or(Ok(false))?
            }
            (Kind::Unresolved, _) => !self.pending_is_record,
            _ => false,
        })
    }

    fn accepts_all<'n>(&mut self, slot: Slot, values: impl Iterator<Item = &'n Node>) -> Result<bool, Refusal> {
        self.depth += 1;
        let verdict = all(values.map(|value| self.accepts(slot, value)));
        self.depth -= 1;
        verdict
    }

    fn accepts_object(&mut self, id: TypeId, object: &Node, members: &[Member]) -> Result<bool, Refusal> {
        let record = &self.types[id];
        if self.field.is_some_and(|field| record.place.contains(field)) {
            return Err(Refusal::Enclosing);
        }
        let key = (id, std::ptr::from_ref(object));
        if let Some(&known) = self.known.get(&key) {
            return known.ok_or(Refusal::Enclosing);
        }
        self.known.insert(key, None);
        self.depth += 1;
        let given = by_key(members);
        let verdict = all(record.fields().iter().map(|field| match given.get(&*field.name.text) {
            Some(value) => self.accepts(field.slot, value),
            None => self.default_of(field),
        }));
        self.depth -= 1;
        self.known.insert(key, verdict.ok());
        verdict
    }
}

pub(crate) fn by_key(members: &[Member]) -> HashMap<&str, &Node> {
    members.iter().map(|member| (&*member.key, &member.node)).collect()
}

fn all(mut verdicts: impl Iterator<Item = Result<bool, Refusal>>) -> Result<bool, Refusal> {
    verdicts.find(|verdict| !matches!(verdict, Ok(true))).unwrap_or(Ok(true))
}

/// Quirk: a field that is directly float or double also takes any text that Java's `Double.valueOf` reads.
fn is_java_float(text: &str) -> bool {
    fn unsigned(text: &str) -> &str {
        text.strip_prefix(['+', '-']).unwrap_or(text)
    }
    let text = unsigned(text.trim_matches(|character| character <= ' '));
    if matches!(text, "NaN" | "Infinity") {
        return true;
    }
    let text = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    let (radix, parts) = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(hex) => (16, hex.split_once(['p', 'P'])),
        None => (10, text.split_once(['e', 'E']).or(Some((text, "0")))),
    };
    let are_digits = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    parts.is_some_and(|(mantissa, exponent)| {
        are_digits(&mantissa.replacen('.', "", 1), radix) && are_digits(unsigned(exponent), 10)
    })
}
