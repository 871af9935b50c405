//! The phrases that the messages share.

use super::tree::NodeRef;
use crate::base::finding::Finding;
use crate::base::{Both, Rule, SchemaPath, Side};
use crate::formats::json_schema::model::naming::{at_place, shown};
use crate::formats::json_schema::model::step::Step;

pub(super) const LENIENT: &str = "set `json-policy = \"lenient\"` (the registry must be set to it too)";

/// What the sentences of one finding are made from.
pub(super) struct Words<'a> {
    pub(super) writer: NodeRef<'a>,
    pub(super) reader: NodeRef<'a>,
    pub(super) candidate: Side,
    pub(super) path: SchemaPath,
    /// The path as messages show it.
    pub(super) name: SchemaPath,
    pub(super) is_lenient: bool,
    pub(super) can_be_lenient: bool,
    /// Whether the lenient policy lets it pass.
    pub(super) is_forgivable: bool,
}

impl Words<'_> {
    pub(super) fn for_candidate<T>(&self, as_reader: T, as_writer: T) -> T {
        Both { reader: as_reader, writer: as_writer }.side(self.candidate)
    }

    pub(super) fn about(&self, rule: Rule, message: &str) -> Finding {
        Finding::new(rule, self.path.clone(), format!("{message} {}", at_place(&self.name)))
    }

    /// `message` gets the member's noun and name, such as "property `customer.email`".
    pub(super) fn about_member(&self, rule: Rule, step: &Step, message: impl FnOnce(&str) -> String) -> Finding {
        let noun = if step.is_property() { "property" } else { "tuple item" };
        Finding::new(rule, self.path.clone(), message(&format!("{noun} {}", shown(&self.name))))
    }

    pub(super) fn or_lenient(&self, help: &str) -> String {
        if self.is_forgivable && self.can_be_lenient {
            format!("{help}, or {LENIENT}")
        } else {
            help.to_owned()
        }
    }
}
