//! The content of a message, in any of the three formats.

use std::fmt;
use std::sync::Arc;

/// The name of a field or symbol. Values share it with their schema, so a copy allocates nothing.
pub(crate) type Name = Arc<str>;

/// What a codec reads from bytes and writes to them. It holds what the wire holds: a timestamp is its integer, until
/// the codec's `show` writes it for people.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    /// Wide enough for every integer type, signed or not. Also a Protobuf enum number that has no name.
    Integer(i128),
    Float(f32),
    Double(f64),
    /// An exact number in JSON's syntax, such as `1.50` or `1e400`.
    Decimal(Box<str>),
    String(String),
    /// Also an Avro `fixed`, and a string that is not UTF-8.
    Bytes(Vec<u8>),
    /// An enum value.
    Symbol(Name),
    List(Vec<Value>),
    /// Entries in wire order. Only Protobuf has keys other than strings.
    Map(Vec<(Value, Value)>),
    /// An Avro record, a JSON object, or the fields that are set in a Protobuf message.
    Record(Vec<(Name, Value)>),
    /// A value in an Avro union, with the position of its branch.
    Branch(usize, Box<Value>),
}

impl Value {
    /// The number that `digits`, in JSON's syntax, stand for. `1.0` stays apart from `1`.
    pub(crate) fn number(digits: &str) -> Self {
        match digits.parse() {
            Ok(integer) => Self::Integer(integer),
            Err(_) => Self::Decimal(digits.into()),
        }
    }

    /// The value inside its union, if it is in one.
    pub(crate) fn without_branch(&self) -> &Self {
        match self {
            Self::Branch(_, inner) => inner.without_branch(),
            _ => self,
        }
    }

    /// A field of a record, found by a linear search.
    pub(crate) fn field(&self, wanted: &str) -> Option<&Self> {
        let Self::Record(fields) = self.without_branch() else { return None };
        fields.iter().find(|(name, _)| &**name == wanted).map(|(_, value)| value)
    }

    /// The JSON that `Display` writes, except that a number beyond 64 bits is rounded.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        let rounded = |digits: &str| digits.parse().map_or_else(|_| digits.into(), serde_json::Value::Number);
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(truth) => (*truth).into(),
            Self::Integer(integer) => match serde_json::Number::from_i128(*integer) {
                Some(number) => number.into(),
                None => rounded(&integer.to_string()),
            },
            Self::Float(number) => Self::Double((*number).into()).to_json(),
            Self::Double(number) if number.is_finite() => (*number).into(),
            Self::Double(number) => number.to_string().into(),
            Self::Decimal(digits) => rounded(digits),
            Self::String(text) => text.as_str().into(),
            Self::Bytes(bytes) => bytes.iter().map(|&byte| char::from(byte)).collect::<String>().into(),
            Self::Symbol(name) => (**name).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries.iter().map(|(key, value)| (key.key_text(), value.to_json())).collect(),
            Self::Record(fields) => fields.iter().map(|(name, value)| (&**name, value.to_json())).collect(),
            Self::Branch(_, inner) => inner.to_json(),
        }
    }

    /// A map key as the key of a JSON object.
    pub(crate) fn key_text(&self) -> String {
        match self.to_json() {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        }
    }
}

/// JSON on one line, with every number exact. As in Avro's JSON, bytes are one character each. A float that JSON
/// has no number for is the string `NaN`, `inf` or `-inf`.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(formatter, "{integer}"),
            Self::Decimal(digits) => formatter.write_str(digits),
            Self::Branch(_, inner) => inner.fmt(formatter),
            Self::List(items) => {
                formatter.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(formatter, "{}{item}", comma_before(index))?;
                }
                formatter.write_str("]")
            }
            Self::Map(entries) => write_object(formatter, entries.iter().map(|(key, value)| (key.key_text(), value))),
            Self::Record(fields) => write_object(formatter, fields.iter().map(|(name, value)| (&**name, value))),
            scalar => write!(formatter, "{}", scalar.to_json()),
        }
    }
}

fn write_object<'a>(
    formatter: &mut fmt::Formatter<'_>,
    members: impl Iterator<Item = (impl Into<serde_json::Value>, &'a Value)>,
) -> fmt::Result {
    formatter.write_str("{")?;
    for (index, (key, value)) in members.enumerate() {
        write!(formatter, "{}{}:{value}", comma_before(index), key.into())?;
    }
    formatter.write_str("}")
}

fn comma_before(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => Self::number(&number.to_string()),
            Json::String(text) => Self::String(text.clone()),
            Json::Array(items) => items.iter().collect(),
            Json::Object(members) => {
                Self::Record(members.iter().map(|(key, value)| (key.as_str().into(), value.into())).collect())
            }
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Integer(integer.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
