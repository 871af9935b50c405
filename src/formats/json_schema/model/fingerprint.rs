//! Digests of what a subschema allows, as the exact facts of a finding. Waivers store them, so they stay as they are
//! between releases. Layout, order, annotations and the names of definitions do not count.

use foldhash::HashMap;

use super::graph::{Entry, SubschemaRef};
use crate::base::{Value, digest};
use crate::formats::json_schema::syntax::keyword::Keyword;

/// How many references in a row are followed. The bound is what ends a recursion.
const REFERENCES: usize = 8;

#[derive(Default)]
pub(crate) struct Fingerprints<'a> {
    /// By how many references are left to follow.
    schemas: HashMap<(SubschemaRef<'a>, usize), Value>,
    keywords: HashMap<(SubschemaRef<'a>, Keyword), Value>,
}

impl<'a> Fingerprints<'a> {
    pub(crate) fn of_schema(&mut self, sub: SubschemaRef<'a>) -> Value {
        self.schema(sub, REFERENCES)
    }

    /// Null if `sub` lacks the keyword. A keyword that only works with others takes those in.
    pub(crate) fn of_keyword(&mut self, sub: SubschemaRef<'a>, keyword: Keyword) -> Value {
        if let Some(known) = self.keywords.get(&(sub, keyword)) {
            return known.clone();
        }
        let group: &[Keyword] = match keyword {
            Keyword::If | Keyword::Then | Keyword::Else => &[Keyword::If, Keyword::Then, Keyword::Else],
            Keyword::Contains => &[Keyword::Contains, Keyword::MinContains, Keyword::MaxContains],
            _ => &[keyword],
        };
        let entries: Vec<&Entry> = group.iter().filter_map(|&keyword| sub.entry(keyword)).collect();
        let fingerprint = if entries.is_empty() {
            Value::Null
        } else {
            self.entries(sub, entries, REFERENCES)
        };
        self.keywords.insert((sub, keyword), fingerprint.clone());
        fingerprint
    }

    fn schema(&mut self, sub: SubschemaRef<'a>, references: usize) -> Value {
        if let Some(known) = self.schemas.get(&(sub, references)) {
            return known.clone();
        }
        let entries: Vec<&Entry> = sub.get().entries.iter().filter(|entry| entry.keyword.constrains()).collect();
        let fingerprint = match &entries[..] {
            [] => Value::Bool(sub.truth.unwrap_or(true)),
            [only] if only.target().is_some() => self.operand(sub, only, references),
            _ => self.entries(sub, entries, references),
        };
        self.schemas.insert((sub, references), fingerprint.clone());
        fingerprint
    }

    fn entries(&mut self, sub: SubschemaRef<'a>, entries: Vec<&Entry>, references: usize) -> Value {
        let mut texts = Vec::new();
        for entry in entries {
            texts.push(format!("{}:{}", entry.keyword.name(), self.operand(sub, entry, references)));
        }
        texts.sort_unstable();
        digest(&texts.iter().map(String::as_str).collect::<Vec<_>>()).into()
    }

    fn operand(&mut self, sub: SubschemaRef<'a>, entry: &Entry, references: usize) -> Value {
        let Some(references) = references.checked_sub(entry.target().iter().len()) else { return Value::Null };
        let mut value = entry.to_value(|id| self.schema(sub.graph.sub(id), references));
        match &mut value {
            Value::Record(members) => members.sort_by(|left, right| left.0.cmp(&right.0)),
            Value::List(_) if matches!(entry.keyword, Keyword::PrefixItems | Keyword::Const) => {}
            Value::List(items) => items.sort_by_cached_key(Value::to_string),
            _ => {}
        }
        value
    }
}
