//! The content of a message, and how it is shown.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value as Json};

use crate::base::shorten;
use crate::formats::protobuf::model::{FieldRef, Shape};
use crate::formats::protobuf::syntax::{Scalar, literal};

/// The fields that are set, in wire order. A repeated field is there once for each element.
pub(crate) type Fields<'a> = Vec<(FieldRef<'a>, Value<'a>)>;

#[derive(Clone)]
pub(crate) enum Value<'a> {
    /// Also a bool or an enum's number.
    Integer(i128),
    Float(f64),
    /// Also a string.
    Bytes(Vec<u8>),
    Message(Fields<'a>),
}

impl<'a> Value<'a> {
    /// What a single scalar or enum means when it is not sent.
    pub(crate) fn default_of(field: FieldRef<'a>) -> Option<Self> {
        let written = field.setting("default");
        match field.shape() {
            _ if field.is_repeated() => None,
            Shape::Enum(declared) => {
                let value = declared
                    .values()
                    .find(|(name, _)| written.is_none_or(|written| written == *name))?;
                Some(Self::Integer(value.1.number.into()))
            }
            Shape::Scalar(Scalar::String | Scalar::Bytes) => Some(Self::Bytes(literal::bytes(written.unwrap_or("")))),
            Shape::Scalar(Scalar::Bool) => Some(Self::Integer((written == Some("true")).into())),
            Shape::Scalar(Scalar::Float | Scalar::Double) => written.unwrap_or("0").parse().ok().map(Self::Float),
            Shape::Scalar(_) => literal::integer(written.unwrap_or("0")).map(Self::Integer),
            Shape::Message(_) | Shape::Unresolved(_) => None,
        }
    }

    /// Whether two scalars say the same.
    pub(crate) fn same_scalar(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Integer(ours), Self::Integer(theirs)) => ours == theirs,
            (Self::Float(ours), Self::Float(theirs)) => ours == theirs || (ours.is_nan() && theirs.is_nan()),
            (Self::Integer(integer), Self::Float(float)) | (Self::Float(float), Self::Integer(integer)) => {
                *integer as f64 == *float
            }
            (Self::Bytes(ours), Self::Bytes(theirs)) => ours == theirs,
            _ => false,
        }
    }

    /// The value of `field` in a few characters.
    pub(crate) fn show(&self, field: FieldRef<'_>) -> String {
        match (self.json(field), field.shape()) {
            (Json::String(name), Shape::Enum(_)) => name,
            (json, _) => shorten(&json.to_string(), 60),
        }
    }

    fn json(&self, field: FieldRef<'_>) -> Json {
        match (self, field.shape()) {
            (Self::Integer(value), Shape::Scalar(Scalar::Bool)) => Json::Bool(*value != 0),
            (Self::Integer(value), Shape::Enum(declared)) => declared
                .by_number(*value as i32)
                .map_or((*value as i64).into(), |(name, _)| name.into()),
            (Self::Integer(value), _) => i64::try_from(*value).map_or((*value as u64).into(), Json::from),
            (Self::Float(value), _) if !value.is_finite() => value.to_string().into(),
            (Self::Float(value), _) => (*value).into(),
            (Self::Bytes(bytes), Shape::Scalar(Scalar::String)) => String::from_utf8_lossy(bytes).into(),
            (Self::Bytes(bytes), _) => STANDARD.encode(bytes).into(),
            (Self::Message(fields), _) => json(fields),
        }
    }
}

/// The values that `fields` holds under `tag`.
pub(crate) fn values<'f, 'a>(fields: &'f Fields<'a>, tag: i32) -> impl Iterator<Item = &'f Value<'a>> {
    fields
        .iter()
        .filter(move |(field, _)| field.def.tag == tag)
        .map(|(_, value)| value)
}

/// Like Protobuf's JSON form, but with the fields' own names, and with numbers as numbers.
pub(crate) fn json(fields: &Fields<'_>) -> Json {
    let mut object = Map::new();
    for (field, value) in fields {
        let slot = object.entry(field.name());
        match (value, field.message()) {
            (Value::Message(parts), Some(entry)) if entry.is_map_entry() => {
                let part = |tag| {
                    let part = entry.by_tag(tag)?;
                    Some(
                        values(parts, tag)
                            .last()
                            .cloned()
                            .or_else(|| Value::default_of(part))?
                            .json(part),
                    )
                };
                let key = part(1).map(|key| key.as_str().map_or_else(|| key.to_string(), str::to_owned));
                if let Json::Object(map) = slot.or_insert_with(|| Map::new().into()) {
                    map.insert(key.unwrap_or_default(), part(2).unwrap_or_else(|| Map::new().into()));
                }
            }
            _ if field.is_repeated() => {
                if let Json::Array(list) = slot.or_insert_with(|| Json::Array(Vec::new())) {
                    list.push(value.json(*field));
                }
            }
            _ => *slot.or_insert(Json::Null) = value.json(*field),
        }
    }
    object.into()
}

/// All of one field's values in a few characters.
pub(crate) fn show_field(fields: &Fields<'_>, tag: i32) -> String {
    let own: Fields<'_> = fields.iter().filter(|(field, _)| field.def.tag == tag).cloned().collect();
    match &own[..] {
        [(field, value)] if !field.is_repeated() => value.show(*field),
        _ => json(&own)
            .as_object()
            .and_then(|own| own.values().next())
            .map(|all| shorten(&all.to_string(), 60))
            .unwrap_or_default(),
    }
}
