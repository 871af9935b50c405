//! Edits of the candidate that keep what its author wanted and should satisfy the registry.

pub(super) mod proof;

use foldhash::HashSet;

use super::compat::{Conflict, Rejection};
use super::model::graph::SubschemaRef;
use super::model::naming::shown;
use super::model::step::Step;
use super::syntax::file;
use super::syntax::keyword::{Keyword, Type, is_annotation};
use super::{Schema, witness};
use crate::base::finding::{Edit, Fix};
use crate::base::{Side, shorten, width};
use crate::formats::document::editor::Editor;
use crate::formats::document::literal::{self, made, made_member, made_text};
use crate::formats::document::{Node, Value};
use crate::formats::traits::Pair;

pub(crate) fn fixes(pair: Pair<'_, Schema>, rejection: &Rejection) -> Vec<Fix> {
    let subs = pair
        .schemas()
        .zip(rejection.subschemas)
        .map(|(schema, id)| schema.graph.sub(id));
    let (new, old) = (subs.side(pair.candidate), subs.side(pair.candidate.other()));
    let (Some(new_node), Some(old_node)) = (new.node(), old.node()) else { return Vec::new() };
    let source = &new.file().source;
    let editor = if file::is_yaml(source) { Editor::yaml(source) } else { Editor::json(source) };
    let fixer = Fixer { new, old, new_node, old_node, editor };
    let proposals = match (pair.candidate, &rejection.conflict) {
        (Side::Reader, Conflict::Required(name) | Conflict::AddedToOpen(Step::Property(name))) => {
            vec![fixer.make_optional(name)]
        }
        (Side::Reader, Conflict::AddedUncovered(step)) => vec![fixer.widen_member(step)],
        (
            Side::Reader,
            Conflict::RemovedFromClosed(Step::Property(name)) | Conflict::RemovedUncovered(Step::Property(name)),
        )
        | (
            Side::Writer,
            Conflict::AddedToOpen(Step::Property(name)) | Conflict::AddedUncovered(Step::Property(name)),
        ) => {
            vec![fixer.keep_deprecated(name)]
        }
        (Side::Reader, Conflict::Keyword(Keyword::Enum)) => vec![fixer.keep_values()],
        (Side::Reader, Conflict::Type) => vec![fixer.use_any_of(), fixer.list_both_types(), fixer.accept_both()],
        (Side::Reader, Conflict::Combinator) => vec![fixer.use_any_of(), fixer.accept_both()],
        (Side::Reader, Conflict::Keyword(Keyword::Const | Keyword::Pattern)) => vec![fixer.accept_both()],
        (Side::Reader, Conflict::AlternativeRemoved) => vec![fixer.list_both_types(), fixer.keep_branch()],
        _ => Vec::new(),
    };
    proposals.into_iter().flatten().filter(|fix| !fixer.only_undoes(fix)).collect()
}

/// One subschema in the candidate and in the earlier version.
struct Fixer<'a> {
    new: SubschemaRef<'a>,
    old: SubschemaRef<'a>,
    new_node: &'a Node,
    old_node: &'a Node,
    editor: Editor<'a>,
}

impl Fixer<'_> {
    fn make_optional(&self, name: &str) -> Option<Fix> {
        let list = self.new_node.get("required")?;
        let index = list.as_array()?.iter().position(|item| item.as_str() == Some(name))?;
        let edit = self
            .editor
            .remove_item(list, index)
            .or_else(|| self.editor.remove_member(self.new_node, "required"))?;
        let name = shorten(name, width::NAME);
        let cost = format!("consumers must handle messages without `{name}`");
        Some(fix(format!("drop `{name}` from `required`"), vec![edit], cost))
    }

    /// A new member must accept what the earlier version allowed for undeclared ones.
    fn widen_member(&self, step: &Step) -> Option<Fix> {
        let [member, cover] =
            [self.new, self.old].map(|sub| sub.applied(step.borrowed()).first().map(|(_, inner)| *inner));
        let (member, cover) = member
            .zip(cover)
            .filter(|(member, cover)| !witness::admits_all(*cover, *member))?;
        let edit = self.either(member.node()?, cover.node()?);
        let summary = format!("let {} also accept what the earlier version allowed there", shown(&member.name()));
        Some(fix(summary, vec![edit], "consumers must handle both forms"))
    }

    fn keep_deprecated(&self, name: &str) -> Option<Fix> {
        let mut members = self.old_node.get("properties")?.get(name)?.as_object()?.to_vec();
        members.retain(|member| &*member.key != "deprecated");
        members.push(made_member("deprecated", made(Value::Bool(true))));
        let property = made_member(name, made(Value::Object(members)));
        let edit = match self.new_node.get("properties") {
            Some(properties) => self.editor.add_member(properties, property),
            None => self
                .editor
                .add_member(self.new_node, made_member("properties", made(Value::Object(vec![property])))),
        };
        let summary = format!("keep `{}` as an optional property, marked deprecated", shorten(name, width::NAME));
        Some(fix(summary, vec![edit?], "producers may still write it"))
    }

    fn keep_values(&self) -> Option<Fix> {
        let list = self.new_node.get("enum")?;
        let lost = Self::lost(self.old_node.get("enum")?.as_array()?, list.as_array()?)?;
        let edit = self.editor.add_items(list, lost)?;
        Some(fix("keep the earlier values beside the new ones", vec![edit], "consumers must handle both"))
    }

    fn keep_branch(&self) -> Option<Fix> {
        let list = self.new_node.get("anyOf").or_else(|| self.new_node.get("oneOf"))?;
        let (union, entry, _) = self.old.parent().filter(|(_, entry, _)| entry.keyword.group().is_none())?;
        Self::lost(union.node()?.get(entry.keyword.name())?.as_array()?, list.as_array()?)?;
        let edit = self.editor.add_items(list, vec![self.old_node.clone()])?;
        Some(fix("keep the earlier alternative beside the new ones", vec![edit], "consumers must handle both"))
    }

    /// The items that the new list lacks, unless it brings none of its own: adding them would then undo the change.
    fn lost(old: &[Node], new: &[Node]) -> Option<Vec<Node>> {
        let [before, after] = [old, new].map(|nodes| nodes.iter().map(literal::digest_of).collect::<HashSet<u64>>());
        let lost = old.iter().filter(|node| !after.contains(&literal::digest_of(node)));
        if after.is_subset(&before) { None } else { Some(lost.cloned().collect()) }
    }

    fn use_any_of(&self) -> Option<Fix> {
        if self.new.has(Keyword::AnyOf) {
            return None;
        }
        let key = self.new.entry(Keyword::OneOf)?.key_span;
        let cost = "a value that matches several branches is accepted";
        Some(fix("use `anyOf` instead of `oneOf`", vec![self.editor.rename(key, "anyOf")], cost))
    }

    fn list_both_types(&self) -> Option<Fix> {
        let (new, old) = (self.new.types()?, self.old.types()?);
        let is_within = |name: &_, names: &[_]| names.iter().any(|other| other == name || *other == Type::group(*name));
        if new.iter().all(|name| is_within(name, old)) {
            return None;
        }
        let lost = old.iter().filter(|name| !is_within(name, new));
        let names = made(Value::Array(new.iter().chain(lost).map(|name| made_text(name.name())).collect()));
        let edit = self.editor.replace(self.new_node.get("type")?, &names);
        Some(fix("accept the earlier type as well", vec![edit], "consumers must handle both types"))
    }

    /// Pointless if the new schema only narrows the old one, and no way to edit a root.
    fn accept_both(&self) -> Option<Fix> {
        if self.new.id == 0 || witness::admits_all(self.old, self.new) || witness::admits_all(self.new, self.old) {
            return None;
        }
        let edit = self.either(self.new_node, self.old_node);
        Some(fix("accept the earlier form as well", vec![edit], "consumers must handle both forms"))
    }

    /// Replaces `new` by an `anyOf` of it and `old`. Its annotations stay outside.
    fn either(&self, new: &Node, old: &Node) -> Edit {
        let split = |node: &Node| match node.as_object() {
            Some(members) => {
                let (notes, rest): (Vec<_>, Vec<_>) =
                    members.iter().cloned().partition(|member| is_annotation(&member.key));
                (notes, made(Value::Object(rest)))
            }
            None => (Vec::new(), node.clone()),
        };
        let (mut members, constraints) = split(new);
        members.push(made_member("anyOf", made(Value::Array(vec![constraints, split(old).1]))));
        self.editor.replace(new, &made(Value::Object(members)))
    }

    /// Whether the edited file says what the earlier one did.
    fn only_undoes(&self, fix: &Fix) -> bool {
        let mut edited = Edit::apply(&fix.edits)
            .into_iter()
            .flatten()
            .filter_map(|(_, after)| file::parse(&after).ok());
        edited.any(|root| literal::digest_of(&root) == literal::digest_of(&self.old.file().root))
    }
}

/// Each fix only lets the reader accept more, and makes nothing up. `proof` checks that this loses no message.
fn fix(summary: impl Into<String>, edits: Vec<Edit>, cost: impl Into<String>) -> Fix {
    Fix::safe(summary, edits).cost(cost)
}
