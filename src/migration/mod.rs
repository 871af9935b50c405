//! Shipping a break: the ways to do it, and steps that turn old messages into new ones.
//!
//! The steps of a `file` are applied to the old schema, which gives a `draft` of the new message in terms of the old
//! one. `fit` lays that against the new schema. It gives each `gap`, and a `recipe` that builds the new message.
//! `stream` runs the recipe and `jsonata` writes it out, so what is checked is what runs.

mod draft;
mod expand;
pub(crate) mod file;
mod fit;
mod gap;
pub(crate) mod jsonata;
mod model;
mod number;
mod place;
pub(crate) mod problem;
pub(crate) mod propose;
mod recipe;
mod respell;
mod scalar;
pub(crate) mod sink;
mod steps;
pub(crate) mod stream;
pub(crate) mod ways;
mod witness;

use self::file::Step;
use self::gap::Gap;
pub(crate) use self::model::Model;
use self::recipe::Program;
use crate::base::Value;
use crate::base::error::Result;
use crate::formats::codec::EncodeError;
use crate::formats::structure::Structure;
use crate::project::config::Located;

/// Steps that have been laid against their two schemas.
pub(crate) struct Migration<'a> {
    pub(crate) old: &'a Model<'a>,
    pub(crate) new: &'a Model<'a>,
    program: Program,
    gaps: Vec<Gap>,
    /// The fields of the new schema that nothing gives a value, whether or not they need one.
    unfilled: Vec<gap::Target>,
}

/// Why one message does not become a new one. It holds none of the message's data.
pub(crate) enum Failure {
    Step {
        path: String,
        reason: String,
    },
    /// The result is refused by the new schema.
    Invalid(EncodeError),
}

impl<'a> Migration<'a> {
    /// The error is a step that cannot apply, such as one that names no field.
    pub(crate) fn new(old: &'a Model<'a>, new: &'a Model<'a>, steps: &[Located<Step>]) -> Result<Self> {
        let draft = steps::apply(old, steps)?;
        let fit::Fitted { program, gaps, unfilled, placed } = fit::fit(old, new, &draft)?;
        if !gaps.iter().any(Gap::is_error) {
            steps::require_placed(&draft, &placed, steps)?;
        }
        Ok(Self { old, new, program, gaps, unfilled })
    }

    /// The bytes of the new message, without a prefix.
    fn transform(&self, message: &Value) -> Result<Vec<u8>, Failure> {
        let value = self.program.run(self.old, self.new, message)?;
        self.new.codec.encode(&value).map_err(Failure::Invalid)
    }
}

/// A Protobuf file often starts with a helper. If the type of `old` stays as it is, this is the first outermost
/// message that does not.
pub(crate) fn changed_instead(old: &Model<'_>, new: &Model<'_>) -> Option<String> {
    let mut identity = fit::Identity::new(old, new);
    if !identity.holds(old.root, new.root) {
        return None;
    }
    old.structure.alternatives(Structure::ROOT).into_iter().find_map(|id| {
        let name = &old.part(id).domain.full_name;
        let (namesake, _) = new.structure.parts().find(|(_, part)| part.domain.full_name == *name)?;
        (!identity.holds(id, namesake)).then(|| name.clone())
    })
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Step { path, reason } => write!(out, "{} {reason}", place::called(path)),
            Self::Invalid(error) => write!(out, "the result is invalid: {error}"),
        }
    }
}
