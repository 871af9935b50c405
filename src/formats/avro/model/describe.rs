//! A type as text: short for people, or exact for waivers.

use super::logical;
use super::types::{Kind, TypeId, Types};
use crate::base::{shorten, width};

impl Types {
    /// A short description for messages, such as `array<string>` or `null | Money`.
    pub(crate) fn describe(&self, id: TypeId) -> String {
        const LEVELS: usize = 3;
        shorten(&self.describe_levels(id, LEVELS), width::NAME)
    }

    fn describe_levels(&self, id: TypeId, levels: usize) -> String {
        const BRANCHES: usize = 6;
        let described = &self[id];
        match &described.kind {
            Kind::Array(element) | Kind::Map(element) if levels > 0 => {
                format!("{}<{}>", described.base(), self.describe_levels(element.id, levels - 1))
            }
            Kind::Union(union) if union.branches.is_empty() => "[]".to_owned(),
            Kind::Union(union) => {
                let shown = union.branches.iter().take(BRANCHES);
                let mut shown: Vec<String> = shown.map(|branch| self.describe_levels(branch.id, levels)).collect();
                if union.branches.len() > BRANCHES {
                    shown.push("…".to_owned());
                }
                shown.join(" | ")
            }
            _ => described.short_key().to_owned(),
        }
    }

    /// The whole type down to its named types, with logical types and with the branches of unions sorted.
    /// Waivers store its digest, so it stays as it is between releases.
    pub(crate) fn signature(&self, id: TypeId) -> String {
        let described = &self[id];
        match &described.kind {
            Kind::Array(element) | Kind::Map(element) => {
                format!("{}<{}>", described.base(), self.signature(element.id))
            }
            Kind::Union(union) => {
                let mut branches: Vec<String> = union.branches.iter().map(|branch| self.signature(branch.id)).collect();
                branches.sort_unstable();
                format!("union<{}>", branches.join(","))
            }
            Kind::Primitive(_) => logical::label(described),
            _ => format!("{} {}", described.base(), described.key()),
        }
    }
}
