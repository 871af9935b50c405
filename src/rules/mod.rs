//! The rule catalogue: one row and one page for each rule. `explain`, the docs, SARIF and the config read it.

use crate::base::finding::Finding;
pub(crate) use crate::base::rule::{Class, Level, Rule};
use crate::base::{SchemaPath, Unreadable};

/// Declares a group's `Code`, the enum of the registry's error types: `TypeMismatch = "TYPE_MISMATCH",`.
macro_rules! registry_codes {
    ($($variant:ident = $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Code {
            $($variant),*
        }

        impl Code {
            pub(crate) const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }

        impl crate::base::rule::RegistryCode for Code {
            fn name(self) -> &'static str {
                Self::name(self)
            }
        }
    };
}

/// Declares a group's rules: `NAME = "id", Class, default Level, [Code variants];`. Each needs `pages/<id>.md`.
macro_rules! rules {
    ($($name:ident = $id:literal, $class:ident, $level:ident, [$($code:ident),* $(,)?];)*) => {
        $(pub(crate) const $name: super::Rule = super::Rule(&crate::base::rule::Row {
            id: $id,
            class: super::Class::$class,
            level: super::Level::$level,
            registry_codes: &[$(Code::$code.name()),*],
            page: include_str!(concat!("pages/", $id, ".md")),
        });)*

        pub(super) const ALL: &[super::Rule] = &[$($name),*];
    };
}

pub(crate) mod asyncapi;
pub(crate) mod avro;
pub(crate) mod consumer;
pub(crate) mod json;
pub(crate) mod protobuf;
pub(crate) mod registry;
pub(crate) mod samples;
pub(crate) mod schema;
pub(crate) mod workflow;

impl Rule {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [
            avro::ALL,
            protobuf::ALL,
            json::ALL,
            schema::ALL,
            workflow::ALL,
            registry::ALL,
            samples::ALL,
            consumer::ALL,
            asyncapi::ALL,
        ]
        .into_iter()
        .flatten()
        .copied()
    }

    pub(crate) fn with_id(id: &str) -> Option<Self> {
        Self::all().find(|rule| rule.id == id)
    }
}

impl From<Unreadable> for Finding {
    fn from(file: Unreadable) -> Self {
        Self::new(schema::UNREADABLE, SchemaPath::default(), file.reason)
            .at(file.at, "here")
            .help(file.help)
    }
}
