//! JSON values that remember where they were written. Avro and JSON Schema are both read from these.

pub(crate) mod editor;
pub(crate) mod json;
pub(crate) mod literal;
pub(crate) mod pointer;
pub(crate) mod yaml;

use foldhash::HashMap;

use crate::base::finding::Finding;
use crate::base::limits;
use crate::base::{self, Source, Span};
use crate::rules::{self, Rule};

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) span: Span,
    pub(crate) value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    /// The digits as written, since the registry tells `1` from `1.0`.
    Number(Box<str>),
    String(Box<str>),
    Array(Vec<Node>),
    /// In document order, each key once.
    Object(Vec<Member>),
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) key: Box<str>,
    pub(crate) key_span: Span,
    pub(crate) node: Node,
}

impl Member {
    /// From the start of the key to the end of the value.
    pub(crate) fn span(&self) -> Span {
        self.key_span.to(self.node.span)
    }
}

impl Value {
    /// Of two equal keys the last value wins and keeps the first one's place, as in the registry.
    pub(crate) fn object(members: Vec<Member>) -> Self {
        const FEW: usize = 12;
        let repeats = |(index, member): (usize, &Member)| members[..index].iter().any(|other| other.key == member.key);
        if members.len() <= FEW && !members.iter().enumerate().any(repeats) {
            return Self::Object(members);
        }
        let mut places = HashMap::<&str, usize>::default();
        let mut place_of = |key| {
            let next = places.len();
            *places.entry(key).or_insert(next)
        };
        let order: Vec<usize> = members.iter().map(|member| place_of(&member.key)).collect();
        let mut distinct = Vec::with_capacity(members.len());
        for (member, place) in members.into_iter().zip(order) {
            match distinct.get_mut(place) {
                Some(earlier) => *earlier = member,
                None => distinct.push(member),
            }
        }
        Self::Object(distinct)
    }
}

impl Node {
    /// A linear search: index the members of a large object before looking up many.
    pub(crate) fn member(&self, key: &str) -> Option<&Member> {
        self.as_object()?.iter().find(|member| &*member.key == key)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.member(key).map(|member| &member.node)
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(truth) = self.value { Some(truth) } else { None }
    }

    pub(crate) fn as_number(&self) -> Option<&str> {
        if let Value::Number(digits) = &self.value { Some(digits) } else { None }
    }

    pub(crate) fn as_array(&self) -> Option<&[Self]> {
        if let Value::Array(items) = &self.value { Some(items) } else { None }
    }

    pub(crate) fn as_object(&self) -> Option<&[Member]> {
        if let Value::Object(members) = &self.value { Some(members) } else { None }
    }

    /// "a string", "an object": for messages.
    pub(crate) fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::Array(_) => "an array",
            Value::Object(_) => "an object",
        }
    }

    /// The plain value, with every number exact.
    pub(crate) fn to_value(&self) -> base::Value {
        match &self.value {
            Value::Null => base::Value::Null,
            Value::Bool(truth) => (*truth).into(),
            Value::Number(digits) => base::Value::number(digits),
            Value::String(text) => (**text).into(),
            Value::Array(items) => items.iter().map(Self::to_value).collect(),
            Value::Object(members) => base::Value::Record(
                members
                    .iter()
                    .map(|member| ((*member.key).into(), member.node.to_value()))
                    .collect(),
            ),
        }
    }

    /// The plain value. Numbers may lose digits, and one beyond a 64-bit float becomes null.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(truth) => (*truth).into(),
            Value::Number(digits) => digits.parse().map(serde_json::Value::Number).unwrap_or_default(),
            Value::String(text) => (**text).into(),
            Value::Array(items) => items.iter().map(Self::to_json).collect(),
            Value::Object(members) => members.iter().map(|member| (&*member.key, member.node.to_json())).collect(),
        }
    }
}

/// Why a text is not a document.
#[derive(Clone, Debug)]
pub(crate) enum SyntaxError {
    Malformed { span: Span, message: String },
    TooDeep(Span),
    Exceeds { span: Span, message: String },
}

impl SyntaxError {
    /// `rule` is the format's own rule for a malformed file.
    pub(crate) fn into_finding(self, source: &std::sync::Arc<Source>, rule: Rule) -> Finding {
        match self {
            Self::Malformed { span, message } => Finding::new(rule, "", message)
                .at(source.at(span), "here")
                .help("correct the syntax at this place"),
            Self::TooDeep(span) => Finding::new(
                rules::schema::LIMIT_EXCEEDED,
                "",
                format!("nesting is deeper than the limit of {} levels", limits::NESTING),
            )
            .at(source.at(span), "the limit is exceeded here")
            .help("flatten the schema"),
            Self::Exceeds { span, message } => Finding::new(rules::schema::LIMIT_EXCEEDED, "", message)
                .at(source.at(span), "the limit is exceeded here")
                .help("share repeated or nested parts with `$ref`"),
        }
    }
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
