//! Where and why a schema refuses a value.

use crate::base::{SchemaPath, shorten, width};
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::Keyword;

#[derive(Clone)]
pub(crate) struct Fault<'a> {
    pub(crate) sub: SubschemaRef<'a>,
    pub(crate) reason: Reason,
    /// From the failing value outwards, since they are added on the way back.
    pub(crate) steps_outwards: Vec<Step>,
    /// The outermost keyword on the way whose schemas the registry does not compare.
    pub(crate) uncompared: Option<Keyword>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    /// The schema is `false`.
    Forbidden,
    Keyword(Keyword),
    Missing(Keyword, Box<str>),
    /// Several branches of a `oneOf` match.
    Overlap,
}

impl<'a> Fault<'a> {
    pub(crate) fn new(sub: SubschemaRef<'a>, reason: Reason) -> Self {
        Self { sub, reason, steps_outwards: Vec::new(), uncompared: None }
    }

    /// The same fault, seen from the value that `step` starts at.
    pub(crate) fn inside(mut self, step: Step<&str>) -> Self {
        self.steps_outwards.push(step.owned());
        self
    }

    pub(super) fn under(self, uncompared: Keyword) -> Self {
        Self { uncompared: Some(uncompared), ..self }
    }

    /// From the value that was checked to the one that fails.
    pub(crate) fn steps(&self) -> Vec<Step> {
        self.steps_outwards.iter().rev().cloned().collect()
    }

    /// The place in the message, which for a missing property is that property.
    pub(crate) fn message_path(&self) -> SchemaPath {
        let path: SchemaPath = self.steps_outwards.iter().rev().map(Step::path_step).collect();
        match &self.reason {
            Reason::Missing(_, name) => path.field(&**name),
            _ => path,
        }
    }

    /// The place in the schema. `outer` leads to the value that was checked.
    pub(crate) fn schema_path(&self, outer: &[Step]) -> SchemaPath {
        let path = self.sub.path_from(&[outer, &self.steps()].concat());
        match &self.reason {
            Reason::Missing(Keyword::Required, name) => path.field(&**name),
            _ => path,
        }
    }

    /// What is wrong with the value at [`Self::message_path`]: "is not of type string".
    pub(crate) fn complaint(&self) -> String {
        match &self.reason {
            Reason::Forbidden => "is not allowed".to_owned(),
            Reason::Missing(..) => "is missing".to_owned(),
            Reason::Overlap => "matches more than one branch of `oneOf`".to_owned(),
            Reason::Keyword(Keyword::Type) => format!("is not of type {}", self.expected_type()),
            Reason::Keyword(keyword @ (Keyword::AnyOf | Keyword::OneOf)) => {
                format!("matches no branch of `{}`", keyword.name())
            }
            Reason::Keyword(keyword) => match self.sub.text(*keyword) {
                Some(operand) => format!("fails `{}` {}", self.sub.spelling(*keyword), shorten(operand, width::VALUE)),
                None => format!("fails `{}`", self.sub.spelling(*keyword)),
            },
        }
    }

    /// "string or null".
    pub(super) fn expected_type(&self) -> String {
        let names: Vec<&str> = self.sub.types().unwrap_or_default().iter().map(|name| name.name()).collect();
        names.join(" or ")
    }
}
