//! Objects and arrays. Properties and tuple slots follow the same rules under different codes.

use super::codes::{self, MemberCodes};
use super::conflict::{self, Conflict, Outcome};
use super::tree::{Kind, NodeRef};
use super::walk::{Comparison, Nodes};
use crate::base::Both;
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};
use crate::rules::json::Code;

/// What an object or array says of the members that it does not declare.
#[derive(Clone, Copy)]
struct Content<'a> {
    node: NodeRef<'a>,
    codes: &'static MemberCodes,
    is_closed: bool,
    rest: Option<NodeRef<'a>>,
    /// The keyword under which the rest schema is written.
    rest_keyword: Keyword,
    unevaluated_keyword: Keyword,
    other_member: Step<&'static str>,
    /// An array's schema for all its items, which has no bearing on being open.
    list: Option<NodeRef<'a>>,
}

type Contents<'a> = Both<Content<'a>>;

impl<'a> Content<'a> {
    fn of_object(node: NodeRef<'a>) -> Self {
        let open = Self {
            node,
            codes: &codes::PROPERTIES,
            is_closed: false,
            rest: None,
            rest_keyword: Keyword::AdditionalProperties,
            unevaluated_keyword: Keyword::UnevaluatedProperties,
            other_member: Step::OtherProperty,
            list: None,
        };
        open.with_rest(node.child(Keyword::AdditionalProperties))
    }

    fn of_array(node: NodeRef<'a>) -> Self {
        let is_rest_under_items = node.is_modern() && !node.sub().notes.has_tuple_under_items;
        let open = Self {
            node,
            codes: &codes::ITEMS,
            is_closed: false,
            rest: None,
            rest_keyword: if is_rest_under_items { Keyword::Items } else { Keyword::AdditionalItems },
            unevaluated_keyword: Keyword::UnevaluatedItems,
            other_member: Step::OtherItem,
            list: None,
        };
        let additional = node.child(Keyword::AdditionalItems);
        match node.child(Keyword::Items) {
            None => open.with_rest(additional),
            Some(items) if node.is_modern() && (items.sub().truth.is_some() || !tuple(node).is_empty()) => {
                open.with_rest(Some(items))
            }
            // Beside a list schema, `"additionalItems": false` is dropped.
            list => Self { list, is_closed: false, ..open.with_rest(additional) },
        }
    }

    fn with_rest(self, rest: Option<NodeRef<'a>>) -> Self {
        match rest.map(NodeRef::kind) {
            None | Some(Kind::True) => self,
            Some(Kind::False) => Self { is_closed: true, ..self },
            Some(_) => Self { rest, ..self },
        }
    }

    fn unevaluated(self) -> Option<NodeRef<'a>> {
        self.node.child(self.unevaluated_keyword)
    }

    fn is_open(self) -> bool {
        let has_patterns = self
            .node
            .with(Keyword::PatternProperties)
            .is_some_and(|sub| sub.patterns().next().is_some());
        !self.is_closed
            && self.rest.is_none()
            && !has_patterns
            && self.unevaluated().is_none_or(NodeRef::admits_anything)
    }

    /// The schemas for an undeclared member. Of several patterns that match, the registry takes any, so all must
    /// pass. A pattern that cannot be run here may or may not match, so both cases must pass.
    fn covers(self, step: Step<&str>) -> Vec<Option<NodeRef<'a>>> {
        let (mut covers, mut is_matched) = (Vec::new(), false);
        if let (Step::Property(name), Some(sub)) = (step, self.node.with(Keyword::PatternProperties)) {
            for (pattern, schema) in sub.patterns() {
                let matches = pattern.matches(name);
                is_matched |= matches == Some(true);
                if matches != Some(false) {
                    covers.push(Some(self.node.enter(schema)));
                }
            }
        }
        if !is_matched {
            let constrains =
                |extra: &NodeRef<'_>| !self.is_closed && !extra.admits_anything() && extra.kind() != Kind::False;
            covers.push(self.rest.or(self.unevaluated().filter(constrains)));
        }
        covers
    }
}

fn nodes_of(contents: Contents<'_>) -> Nodes<'_> {
    contents.map(|content| content.node)
}

fn tuple(node: NodeRef<'_>) -> Vec<NodeRef<'_>> {
    let Some(sub) = node.with(Keyword::PrefixItems) else { return Vec::new() };
    sub.branches(Keyword::PrefixItems).map(|slot| node.enter(slot)).collect()
}

fn named<'a>(node: NodeRef<'a>, keyword: Keyword) -> impl Iterator<Item = (&'a str, NodeRef<'a>)> {
    let subs = node.with(keyword).into_iter().flat_map(move |sub| sub.named(keyword));
    subs.map(move |(name, sub)| (name, node.enter(sub)))
}

fn by_name<'a>(node: NodeRef<'a>, keyword: Keyword, name: &str) -> Option<NodeRef<'a>> {
    Some(node.enter(node.with(keyword)?.by_name(keyword, name)?))
}

fn requires(node: NodeRef<'_>, name: &str) -> bool {
    node.with(Keyword::Required).is_some_and(|sub| sub.requirement(name).is_some())
}

impl<'a> Comparison<'a> {
    pub(super) fn objects(&mut self, nodes: Nodes<'a>) -> Outcome {
        let contents = nodes.map(Content::of_object);
        let mut outcomes = Vec::new();
        for (name, written) in named(nodes.writer, Keyword::Properties) {
            let step = Step::Property(name);
            let Some(read) = by_name(nodes.reader, Keyword::Properties, name) else {
                outcomes.push(self.removed(step, written, contents));
                continue;
            };
            outcomes.push(self.compare_inside(step, Both { reader: read, writer: written }));
            if requires(nodes.reader, name) && !requires(nodes.writer, name) && !read.has_default() {
                outcomes.push(self.reject(Conflict::Required(name.into()), &[Code::RequiredAttributeAdded], nodes));
            }
        }
        for (name, read) in named(nodes.reader, Keyword::Properties) {
            if by_name(nodes.writer, Keyword::Properties, name).is_none() {
                outcomes.push(self.property_added(name, read, contents));
            }
        }
        outcomes.extend([self.dependencies(nodes), self.undeclared(contents), self.bounds(Type::Object, nodes)]);
        self.all(outcomes)
    }

    pub(super) fn arrays(&mut self, nodes: Nodes<'a>) -> Outcome {
        let contents = nodes.map(Content::of_array);
        let mut outcomes = vec![match (contents.writer.list, contents.reader.list) {
            (None, Some(_)) => self.tightened(Keyword::Items, Code::SchemaAdded, nodes),
            (Some(writer), Some(reader)) => self.compare_inside(Step::OtherItem, Both { reader, writer }),
            (_, None) => Outcome::Compatible,
        }];
        let tuples = nodes.map(tuple);
        for index in 0..tuples.writer.len().max(tuples.reader.len()) {
            let step = Step::Item(index);
            outcomes.push(match (tuples.writer.get(index), tuples.reader.get(index)) {
                (Some(&writer), Some(&reader)) => self.compare_inside(step, Both { reader, writer }),
                (Some(&written), None) => self.removed(step, written, contents),
                (None, Some(&read)) => self.added(step, read, Code::ItemAddedToOpenContentModel, contents),
                (None, None) => break,
            });
        }
        let is_unique = nodes.map(|node| {
            node.with(Keyword::UniqueItems)
                .is_some_and(|sub| sub.flag(Keyword::UniqueItems))
        });
        if is_unique.reader && !is_unique.writer {
            outcomes.push(self.tightened(Keyword::UniqueItems, Code::UniqueItemsAdded, nodes));
        }
        outcomes.extend([self.undeclared(contents), self.bounds(Type::Array, nodes)]);
        self.all(outcomes)
    }

    fn property_added(&mut self, name: &'a str, read: NodeRef<'a>, contents: Contents<'a>) -> Outcome {
        let (is_required, has_default) = (requires(contents.reader.node, name), read.has_default());
        let code = match (is_required, has_default) {
            (false, _) => Code::OptionalPropertyAddedToOpenContentModel,
            (true, false) => Code::RequiredPropertyAddedToOpenContentModel,
            (true, true) => Code::RequiredPropertyWithDefaultAddedToOpenContentModel,
        };
        let added = self.added(Step::Property(name), read, code, contents);
        if !is_required || has_default || contents.writer.is_open() {
            return added;
        }
        let code = Code::RequiredPropertyAddedToUnopenContentModel;
        let required = self.reject(Conflict::Required(name.into()), &[code], nodes_of(contents));
        self.all([added, required])
    }

    /// A member that only the reader declares. `code` is for a writer that is open.
    fn added(&mut self, step: Step<&'a str>, read: NodeRef<'a>, code: Code, contents: Contents<'a>) -> Outcome {
        if !contents.writer.is_open() {
            let covers = contents.writer.covers(step).into_iter().flatten();
            let pairs = covers.map(|cover| Both { reader: read, writer: cover });
            let codes = self.codes_against_covers(step, pairs, contents.writer.codes.added_uncovered);
            self.reject(Conflict::AddedUncovered(step.owned()), &codes, nodes_of(contents))
        } else if read.admits_anything() {
            Outcome::Compatible
        } else {
            self.reject(Conflict::AddedToOpen(step.owned()), &[code], nodes_of(contents))
        }
    }

    /// A member that only the writer declares.
    fn removed(&mut self, step: Step<&'a str>, written: NodeRef<'a>, contents: Contents<'a>) -> Outcome {
        let (reader, nodes) = (contents.reader, nodes_of(contents));
        if reader.is_open() {
            return Outcome::Compatible;
        }
        let covers = reader.covers(step);
        if covers.iter().any(Option::is_none) && written.kind() != Kind::False {
            let outcome =
                self.reject(Conflict::RemovedFromClosed(step.owned()), &[reader.codes.removed_from_closed], nodes);
            if !outcome.is_compatible() {
                return outcome;
            }
        }
        let pairs = covers
            .into_iter()
            .flatten()
            .map(|cover| Both { reader: cover, writer: written });
        let codes = self.codes_against_covers(step, pairs, reader.codes.removed_uncovered);
        self.reject(Conflict::RemovedUncovered(step.owned()), &codes, nodes)
    }

    /// The codes of comparing a member with its covers, plus `uncovered` if there are any. All stem from one edit.
    fn codes_against_covers(
        &mut self,
        step: Step<&'a str>,
        pairs: impl Iterator<Item = Nodes<'a>>,
        uncovered: Code,
    ) -> Vec<Code> {
        let mut codes = Vec::new();
        for nodes in pairs {
            if let Outcome::Incompatible(failure) = self.compare_inside(step, nodes) {
                codes.extend(
                    conflict::mismatches(&self.failures, failure)
                        .into_iter()
                        .flat_map(|(_, codes)| codes),
                );
                codes.push(uncovered);
            }
        }
        codes.sort_unstable();
        codes.dedup();
        codes
    }

    fn undeclared(&mut self, contents: Contents<'a>) -> Outcome {
        let Content { codes, rest_keyword, unevaluated_keyword, other_member, .. } = contents.reader;
        let nodes = nodes_of(contents);
        let rest = match (contents.writer.rest, contents.reader.rest) {
            _ if contents.writer.is_closed => Outcome::Compatible,
            _ if contents.reader.is_closed => self.tightened(rest_keyword, codes.rest_closed, nodes),
            (None, Some(_)) => self.tightened(rest_keyword, codes.rest_narrowed, nodes),
            (Some(writer), Some(reader)) => self.compare_inside(other_member, Both { reader, writer }),
            (_, None) => Outcome::Compatible,
        };
        let unevaluated = match (contents.writer.unevaluated(), contents.reader.unevaluated()) {
            (_, None) => Outcome::Compatible,
            (Some(writer), _) if writer.kind() == Kind::False => Outcome::Compatible,
            (_, Some(reader)) if reader.kind() == Kind::False => {
                self.tightened(unevaluated_keyword, codes.unevaluated_closed, nodes)
            }
            (Some(_), Some(reader)) if reader.admits_anything() => Outcome::Compatible,
            (Some(writer), Some(reader)) if !writer.admits_anything() => {
                self.compare_inside(other_member, Both { reader, writer })
            }
            _ => self.tightened(unevaluated_keyword, codes.unevaluated_narrowed, nodes),
        };
        self.all([rest, unevaluated])
    }

    fn dependencies(&mut self, nodes: Nodes<'a>) -> Outcome {
        let sets = nodes.map(|node| node.with(Keyword::DependentRequired)?.name_sets());
        let mut outcomes = Vec::new();
        for read in sets.reader.map(|sets| sets.rows()).unwrap_or_default() {
            let code = match sets.writer.and_then(|sets| sets.get(&read.name)) {
                None => Code::DependencyArrayAdded,
                Some(written) if read.value.names().all(|name| written.value.has(name)) => continue,
                Some(written) if written.value.names().all(|name| read.value.has(name)) => {
                    Code::DependencyArrayExtended
                }
                Some(_) => Code::DependencyArrayChanged,
            };
            let conflict = Conflict::Dependency(Keyword::DependentRequired, read.name.clone());
            outcomes.push(self.reject(conflict, &[code], nodes));
        }
        for (name, reader) in named(nodes.reader, Keyword::DependentSchemas) {
            outcomes.push(match by_name(nodes.writer, Keyword::DependentSchemas, name) {
                Some(writer) => self.compare(Both { reader, writer }),
                None => {
                    let conflict = Conflict::Dependency(Keyword::DependentSchemas, name.into());
                    self.reject(conflict, &[Code::DependencySchemaAdded], nodes)
                }
            });
        }
        self.all(outcomes)
    }
}
