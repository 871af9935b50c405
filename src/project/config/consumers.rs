//! A `[[consumers]]` entry: who reads a subject, and what of it.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::located::Located;
use crate::base::error::{Error, Result};
use crate::base::{Location, Name, RelPath, Value};
use crate::formats::pact::Allowed;
use crate::formats::structure::field_path;

#[derive(Clone)]
pub(crate) struct Consumer {
    pub(crate) name: Located<String>,
    pub(crate) subject: Located<String>,
    pub(crate) declaration: Declaration,
    /// The values that it handles, by field.
    pub(crate) values: Vec<(Located<Vec<Name>>, Allowed)>,
}

#[derive(Clone)]
pub(crate) enum Declaration {
    /// Its own reader schema. An AsyncAPI payload is a member of its file.
    Schema {
        file: Located<RelPath>,
        member: Option<String>,
    },
    Revision(Located<String>),
    Reads(Vec<Located<Vec<Name>>>),
    Pact(Located<RelPath>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenConsumer {
    name: Spanned<String>,
    subject: Spanned<String>,
    schema: Option<Spanned<String>>,
    revision: Option<Spanned<String>>,
    reads: Option<Vec<Spanned<String>>>,
    pact: Option<Spanned<String>>,
    #[serde(default)]
    values: BTreeMap<Spanned<String>, Spanned<Vec<WrittenValue>>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a value is a string, an integer or a boolean")]
enum WrittenValue {
    Text(String),
    Integer(i64),
    Boolean(bool),
}

impl WrittenConsumer {
    /// `locate` gives a place in the config, and `path` a file that it names.
    pub(super) fn check(
        self,
        locate: impl Fn(std::ops::Range<usize>) -> Location,
        path: impl Fn(Spanned<String>) -> Result<RelPath>,
    ) -> Result<Consumer> {
        let text = |written: Spanned<String>| Located { at: locate(written.span()), value: written.into_inner() };
        let file =
            |written: Spanned<String>| Ok::<_, Error>(Located { at: locate(written.span()), value: path(written)? });
        let field =
            |written: Spanned<String>| Located { at: locate(written.span()), value: field_path(written.get_ref()) };
        let name = text(self.name);
        let refuse = |problem: &str| {
            Error::config(format!("the consumer `{}` {problem}", name.value))
                .at(name.at.clone())
                .help("give it one of `schema`, `revision`, `reads` and `pact`")
        };
        if name.value.trim().is_empty() {
            return Err(Error::config("a consumer's name is empty")
                .at(name.at.clone())
                .help("name the service"));
        }
        let declaration = match (self.schema, self.revision, self.reads, self.pact) {
            (Some(schema), None, None, None) => Declaration::Schema { file: file(schema)?, member: None },
            (None, Some(revision), None, None) => Declaration::Revision(text(revision)),
            (None, None, None, Some(pact)) => Declaration::Pact(file(pact)?),
            (None, None, reads, None) => {
                let reads = reads.unwrap_or_default();
                if reads.is_empty() && self.values.is_empty() {
                    return Err(refuse("does not say what it reads"));
                }
                Declaration::Reads(reads.into_iter().map(field).collect())
            }
            _ => return Err(refuse("is declared in several ways")),
        };
        let mut values = Vec::new();
        for (key, listed) in self.values {
            let at = locate(listed.span());
            let listed = listed
                .into_inner()
                .into_iter()
                .map(|value| Value::from(value).key_text())
                .collect();
            values.push((field(key), Allowed { values: listed, patterns: Vec::new(), at }));
        }
        Ok(Consumer { name, subject: text(self.subject), declaration, values })
    }
}

impl From<WrittenValue> for Value {
    fn from(written: WrittenValue) -> Self {
        match written {
            WrittenValue::Text(text) => text.into(),
            WrittenValue::Integer(number) => number.into(),
            WrittenValue::Boolean(truth) => truth.into(),
        }
    }
}

impl Consumer {
    /// What pairs it with its earlier self.
    pub(crate) fn key(&self) -> (&str, &str) {
        (&self.name.value, &self.subject.value)
    }

    /// Its reader schema or pact.
    pub(crate) fn file(&self) -> Option<&RelPath> {
        match &self.declaration {
            Declaration::Schema { file, .. } | Declaration::Pact(file) => Some(&file.value),
            Declaration::Revision(_) | Declaration::Reads(_) => None,
        }
    }

    /// The fields that the config names, under `reads` or `values`.
    pub(crate) fn named_fields(&self) -> impl Iterator<Item = &Located<Vec<Name>>> {
        let reads = if let Declaration::Reads(reads) = &self.declaration { &reads[..] } else { &[] };
        reads.iter().chain(self.values.iter().map(|(field, _)| field))
    }

    /// Whether the entries say the same, whatever the files that they name say.
    pub(crate) fn is_declared_like(&self, other: &Self) -> bool {
        let [this, that] = [self, other].map(|consumer| {
            let revision = match &consumer.declaration {
                Declaration::Revision(revision) => Some(&revision.value),
                _ => None,
            };
            let fields: Vec<_> = consumer.named_fields().map(|field| &field.value).collect();
            let values: Vec<_> = consumer.values.iter().map(|(_, allowed)| &allowed.values).collect();
            (consumer.file(), revision, fields, values)
        });
        this == that
    }
}

/// Two entries for one consumer of one subject could not be told apart in a report or a waiver.
pub(super) fn require_distinct(consumers: &[Consumer]) -> Result<()> {
    let mut seen = foldhash::HashSet::default();
    match consumers.iter().find(|consumer| !seen.insert(consumer.key())) {
        Some(Consumer { name, subject, .. }) => {
            Err(Error::config(format!("the consumer `{}` of `{}` is declared twice", name.value, subject.value))
                .at(name.at.clone())
                .help("merge the entries, or give each deployed version a name of its own"))
        }
        None => Ok(()),
    }
}
