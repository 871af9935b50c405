//! Every change between two versions. It follows references, so a change has its whole way through a message, and it
//! does not matter which file a definition is in.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::model::graph::{Graph, Id};
use super::syntax::file::Index;
use super::syntax::keyword::{Keyword, is_annotation};
use crate::base::change::{Change, ChangeKind, Element, ElementKind, Property};
use crate::base::{Location, PathStep, SchemaPath, Span};
use crate::formats::document::literal::{brief, digest_of};
use crate::formats::document::{Member, Node};

const DEFINITIONS: [&str; 2] = ["definitions", "$defs"];

pub(super) fn changes(old: &Graph, new: &Graph) -> Vec<Change> {
    let mut walk = Walk { old: Version::of(old), new: Version::of(new), pending: VecDeque::new(), changes: Vec::new() };
    let (Some(old_root), Some(new_root)) = (walk.old.written(0), walk.new.written(0)) else { return Vec::new() };
    walk.later(SchemaPath::default(), old_root, new_root);
    walk.drain();
    // Last, so that a definition that messages use has its path through them.
    walk.definitions(old_root, new_root);
    walk.changes
}

/// A value, with the file that it is written in.
#[derive(Clone, Copy)]
struct Written<'a> {
    graph: &'a Graph,
    file: usize,
    node: &'a Node,
}

impl<'a> Written<'a> {
    fn inner(self, node: &'a Node) -> Self {
        Self { node, ..self }
    }

    fn at(self) -> Location {
        self.graph.files[self.file].source.at(self.node.span)
    }

    fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        let members: &[Member] = self.node.as_object().unwrap_or_default();
        members.iter().map(move |member| (&*member.key, self.inner(&member.node)))
    }

    fn items(self) -> Vec<Self> {
        self.node
            .as_array()
            .unwrap_or_default()
            .iter()
            .map(|item| self.inner(item))
            .collect()
    }

    fn is_object(self) -> bool {
        self.node.as_object().is_some()
    }

    fn is_array(self) -> bool {
        self.node.as_array().is_some()
    }
}

struct Version<'a> {
    graph: &'a Graph,
    index: Index<'a>,
    /// The target of the reference that is written at a file's span.
    targets: HashMap<(usize, Span), Id>,
    /// The roots and definitions that have been compared with something.
    compared: HashSet<*const Node>,
}

impl<'a> Version<'a> {
    fn of(graph: &'a Graph) -> Self {
        let mut targets = HashMap::default();
        for sub in &graph.subschemas {
            targets.extend(
                sub.entries
                    .iter()
                    .filter_map(|entry| Some(((sub.file, entry.value_span), entry.target()?))),
            );
        }
        Self { graph, index: Index::default(), targets, compared: HashSet::default() }
    }

    fn written(&mut self, id: Id) -> Option<Written<'a>> {
        let sub = self.graph.sub(id);
        Some(Written { graph: self.graph, file: sub.file, node: sub.node_in(&mut self.index)? })
    }

    /// The name and text of what the value of a `$ref` leads to.
    fn target(&mut self, reference: Written<'a>) -> Option<(String, Written<'a>)> {
        let id = *self.targets.get(&(reference.file, reference.node.span))?;
        Some((self.graph.sub(id).path().to_string(), self.written(id)?))
    }

    /// The target of a schema that does nothing but refer to it.
    fn sole_target(&mut self, schema: Written<'a>) -> Option<(String, Written<'a>)> {
        if schema
            .members()
            .any(|(key, _)| key != "$ref" && !is_annotation(key) && !DEFINITIONS.contains(&key))
        {
            return None;
        }
        self.target(schema.inner(schema.node.get("$ref")?))
    }
}

struct Walk<'a> {
    old: Version<'a>,
    new: Version<'a>,
    /// Targets of references, which wait so that a long chain of them takes no stack.
    pending: VecDeque<(SchemaPath, Written<'a>, Written<'a>)>,
    changes: Vec<Change>,
}

impl<'a> Walk<'a> {
    /// Compares the two later, unless each has been compared already.
    fn later(&mut self, path: SchemaPath, old: Written<'a>, new: Written<'a>) {
        if self.old.compared.insert(old.node) | self.new.compared.insert(new.node) {
            self.pending.push_back((path, old, new));
        }
    }

    fn drain(&mut self) {
        while let Some((path, old, new)) = self.pending.pop_front() {
            self.schema(&path, old, new);
        }
    }

    fn note(&mut self, path: &SchemaPath, kind: ChangeKind, old: Option<Written<'a>>, new: Option<Written<'a>>) {
        self.changes
            .push(Change { path: path.clone(), kind, old: old.map(Written::at), new: new.map(Written::at) });
    }

    fn schema(&mut self, path: &SchemaPath, old: Written<'a>, new: Written<'a>) {
        if !old.is_object() || !new.is_object() {
            if digest_of(old.node) != digest_of(new.node) {
                let kind = ChangeKind::TypeChanged { from: summary(old.node), to: summary(new.node) };
                self.note(path, kind, Some(old), Some(new));
            }
            return;
        }
        // A schema that moves into a definition, or out of one, is compared with what it has become.
        let references = [old, new].map(|side| side.node.get("$ref").map(|node| side.inner(node)));
        match references {
            [None, Some(reference)] if let Some((name, target)) = self.new.sole_target(new) => {
                self.attribute(path, "$ref", None, Some(reference));
                return self.later(path.then(PathStep::Named(name.into())), old, target);
            }
            [Some(reference), None] if let Some((_, target)) = self.old.sole_target(old) => {
                self.attribute(path, "$ref", Some(reference), None);
                return self.later(path.clone(), target, new);
            }
            _ => {}
        }
        for (key, old, new) in paired(Some(old), Some(new)) {
            if !DEFINITIONS.contains(&key) {
                self.keyword(path, key, old, new);
            }
        }
    }

    fn keyword(&mut self, path: &SchemaPath, key: &str, old: Option<Written<'a>>, new: Option<Written<'a>>) {
        use Keyword::*;
        let (keyword, sides) = (Keyword::named(key), [old, new]);
        let are_objects = sides.into_iter().flatten().all(Written::is_object);
        let are_arrays = sides.into_iter().flatten().all(Written::is_array);
        match (keyword, old.zip(new)) {
            (Some(Properties), _) if are_objects => {
                self.named(ElementKind::Property, old, new, |name| path.field(name));
            }
            (Some(PatternProperties), _) if are_objects => {
                self.named(ElementKind::PropertyPattern, old, new, |pattern| {
                    path.then(PathStep::Pattern(pattern.into()))
                });
            }
            (Some(Required), _) if are_arrays => self.required(path, old, new),
            (Some(Enum), Some((old, new))) if are_arrays => self.values(path, old, new),
            (Some(AllOf | AnyOf | OneOf), Some((old, new))) if are_arrays => self.branches(path, old, new),
            (Some(Items | PrefixItems), Some((old, new))) if are_arrays && old.items().len() == new.items().len() => {
                for (index, (old, new)) in old.items().into_iter().zip(new.items()).enumerate() {
                    self.schema(&path.then(PathStep::Item(index)), old, new);
                }
            }
            (Some(Items | AdditionalItems | UnevaluatedItems), Some((old, new))) if are_objects => {
                self.schema(&path.then(PathStep::Items), old, new);
            }
            (Some(AdditionalProperties | UnevaluatedProperties), Some((old, new))) if are_objects => {
                self.schema(&path.then(PathStep::OtherProperties), old, new);
            }
            (Some(Not | If | Then | Else | Contains | PropertyNames), Some((old, new))) if are_objects => {
                self.schema(&path.then(PathStep::Condition(key.into())), old, new);
            }
            (Some(Ref | DynamicRef), Some((old, new))) => self.reference(path, key, old, new),
            (None | Some(DependentSchemas), Some((old, new))) if are_objects && key.starts_with("dependen") => {
                for (name, old, new) in paired(Some(old), Some(new)) {
                    let path = path.then(PathStep::Condition(name.into()));
                    match old.zip(new) {
                        Some((old, new)) if old.is_object() && new.is_object() => self.schema(&path, old, new),
                        _ => self.attribute(&path, key, old, new),
                    }
                }
            }
            _ => self.attribute(path, key, old, new),
        }
    }

    fn attribute(&mut self, path: &SchemaPath, key: &str, old: Option<Written<'a>>, new: Option<Written<'a>>) {
        if old.map(|old| digest_of(old.node)) == new.map(|new| digest_of(new.node)) {
            return;
        }
        let value = |side: Option<Written<'_>>| side.map(|side| side.node.to_value());
        let text = |side: Option<Written<'_>>| side?.node.as_str().map(str::to_owned);
        let kind = match (key, old.zip(new)) {
            ("type", Some((old, new))) => {
                ChangeKind::TypeChanged { from: type_names(old.node), to: type_names(new.node) }
            }
            ("default", _) => ChangeKind::DefaultChanged { from: value(old), to: value(new) },
            ("description", _) => ChangeKind::DocChanged { from: text(old), to: text(new) },
            _ => ChangeKind::AttributeChanged { name: key.to_owned(), from: value(old), to: value(new) },
        };
        self.note(path, kind, old, new);
    }

    fn reference(&mut self, path: &SchemaPath, key: &str, old: Written<'a>, new: Written<'a>) {
        let (Some((old_name, old_target)), Some((name, new_target))) = (self.old.target(old), self.new.target(new))
        else {
            return self.attribute(path, key, Some(old), Some(new));
        };
        if old_name != name {
            self.attribute(path, key, Some(old), Some(new));
        }
        self.later(path.then(PathStep::Named(name.into())), old_target, new_target);
    }

    fn named(
        &mut self,
        kind: ElementKind,
        old: Option<Written<'a>>,
        new: Option<Written<'a>>,
        path_of: impl Fn(&str) -> SchemaPath,
    ) {
        for (name, old, new) in paired(old, new) {
            let path = path_of(name);
            match (old, new) {
                (Some(old), Some(new)) => self.schema(&path, old, new),
                _ => self.added_or_removed(&path, kind, old, new),
            }
        }
    }

    fn added_or_removed(
        &mut self,
        path: &SchemaPath,
        kind: ElementKind,
        old: Option<Written<'a>>,
        new: Option<Written<'a>>,
    ) {
        let Some(schema) = new.or(old) else { return };
        let mut element = Element::new(kind, path.as_str()).with(Property::Type(summary(schema.node)));
        if let Some(default) = schema.node.get("default") {
            element = element.with(Property::Default(default.to_value()));
        }
        self.note(
            path,
            if new.is_some() {
                ChangeKind::Added(element)
            } else {
                ChangeKind::Removed(element)
            },
            old,
            new,
        );
    }

    /// The root's definitions that no reference has led to on both sides.
    fn definitions(&mut self, old: Written<'a>, new: Written<'a>) {
        for key in DEFINITIONS {
            let [old, new] = [old, new].map(|root| root.node.get(key).map(|node| root.inner(node)));
            for (name, old, new) in paired(old, new) {
                let path = SchemaPath::named(name);
                let is_compared = |version: &Version<'a>, side: Written<'a>| {
                    version.compared.contains(&std::ptr::from_ref(side.node))
                };
                match (old, new) {
                    (Some(old), Some(new)) => self.later(path, old, new),
                    (Some(old), None) if is_compared(&self.old, old) => {}
                    (None, Some(new)) if is_compared(&self.new, new) => {}
                    _ => self.added_or_removed(&path, ElementKind::Definition, old, new),
                }
                self.drain();
            }
        }
    }

    fn required(&mut self, path: &SchemaPath, old: Option<Written<'a>>, new: Option<Written<'a>>) {
        let [old, new] = [old, new].map(|names| names.map(Written::items).unwrap_or_default());
        for name in only_in(&new, &old) {
            self.note(&path.field(name.node.as_str().unwrap_or_default()), ChangeKind::MadeRequired, None, Some(name));
        }
        for name in only_in(&old, &new) {
            self.note(&path.field(name.node.as_str().unwrap_or_default()), ChangeKind::MadeOptional, Some(name), None);
        }
    }

    fn values(&mut self, path: &SchemaPath, old: Written<'a>, new: Written<'a>) {
        let values = |side: Written<'a>, other: Written<'a>| -> Vec<_> {
            only_in(&side.items(), &other.items())
                .into_iter()
                .map(|value| value.node.to_value())
                .collect()
        };
        let (added, removed) = (values(new, old), values(old, new));
        if !added.is_empty() {
            self.note(path, ChangeKind::SymbolsAdded(added), Some(old), Some(new));
        }
        if !removed.is_empty() {
            self.note(path, ChangeKind::SymbolsRemoved(removed), Some(old), Some(new));
        }
    }

    /// A branch pairs with one that is written alike, and the others pair in order, as far as they go.
    fn branches(&mut self, path: &SchemaPath, old: Written<'a>, new: Written<'a>) {
        let (old, new) = (old.items(), new.items());
        let twins: HashMap<u64, Written<'a>> = old.iter().map(|branch| (digest_of(branch.node), *branch)).collect();
        let mut unpaired = only_in(&old, &new).into_iter();
        let element = |branch: Written<'_>| Element::new(ElementKind::Branch, summary(branch.node));
        for (index, branch) in new.into_iter().enumerate() {
            match twins.get(&digest_of(branch.node)).copied().or_else(|| unpaired.next()) {
                Some(partner) => self.schema(&path.then(PathStep::Branch(index)), partner, branch),
                None => self.note(path, ChangeKind::Added(element(branch)), None, Some(branch)),
            }
        }
        for branch in unpaired {
            self.note(path, ChangeKind::Removed(element(branch)), Some(branch), None);
        }
    }
}

/// Each key of either object with its two values: the new side's keys in order, then those removed.
fn paired<'a>(
    old: Option<Written<'a>>,
    new: Option<Written<'a>>,
) -> Vec<(&'a str, Option<Written<'a>>, Option<Written<'a>>)> {
    let members = |object: Option<Written<'a>>| object.into_iter().flat_map(Written::members);
    let mut unpaired: HashMap<&str, Written<'a>> = members(old).collect();
    let mut pairs: Vec<_> = members(new)
        .map(|(key, value)| (key, unpaired.remove(key), Some(value)))
        .collect();
    pairs.extend(
        members(old)
            .filter(|(key, _)| unpaired.contains_key(key))
            .map(|(key, value)| (key, Some(value), None)),
    );
    pairs
}

fn only_in<'a>(items: &[Written<'a>], others: &[Written<'a>]) -> Vec<Written<'a>> {
    let others: HashSet<u64> = others.iter().map(|other| digest_of(other.node)).collect();
    items
        .iter()
        .copied()
        .filter(|item| !others.contains(&digest_of(item.node)))
        .collect()
}

/// A schema in a few words.
fn summary(schema: &Node) -> String {
    schema
        .get("type")
        .or_else(|| schema.get("$ref"))
        .map_or_else(|| brief(schema), type_names)
}

/// `string`, or `string or null`.
fn type_names(names: &Node) -> String {
    let names = names.as_array().unwrap_or(std::slice::from_ref(names));
    names
        .iter()
        .map(|name| name.as_str().map_or_else(|| brief(name), str::to_owned))
        .collect::<Vec<_>>()
        .join(" or ")
}
