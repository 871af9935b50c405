//! Objects and arrays. Properties and tuple slots follow the same rules under different codes.

use super::breach::{self, Change, Code, Outcome};
use super::compare::Comparison;
use super::tree::{Kind, NodeRef};
use crate::formats::json_schema::model::graph::Step;
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

/// What an object or array says of the members that it does not declare.
struct Content<'a> {
    at: NodeRef<'a>,
    terms: &'static Terms,
    closed: bool,
    rest: Option<NodeRef<'a>>,
    unevaluated: Option<NodeRef<'a>>,
}

struct Terms {
    rest: Keyword,
    unevaluated: Keyword,
    other: Step<&'static str>,
    /// For a reader that is closed, and for one that is narrowed.
    rest_codes: [Code; 2],
    unevaluated_codes: [Code; 2],
    removed_from_closed: Code,
    removed_uncovered: Code,
    added_uncovered: Code,
}

const PROPERTIES: Terms = Terms {
    rest: Keyword::AdditionalProperties,
    unevaluated: Keyword::UnevaluatedProperties,
    other: Step::OtherProperty,
    rest_codes: ["ADDITIONAL_PROPERTIES_REMOVED", "ADDITIONAL_PROPERTIES_NARROWED"],
    unevaluated_codes: ["UNEVALUATED_PROPERTIES_REMOVED", "UNEVALUATED_PROPERTIES_NARROWED"],
    removed_from_closed: "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL",
    removed_uncovered: "PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
    added_uncovered: "PROPERTY_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
};

const ITEMS: Terms = Terms {
    rest: Keyword::AdditionalItems,
    unevaluated: Keyword::UnevaluatedItems,
    other: Step::OtherItem,
    rest_codes: ["ADDITIONAL_ITEMS_REMOVED", "ADDITIONAL_ITEMS_NARROWED"],
    unevaluated_codes: ["UNEVALUATED_ITEMS_REMOVED", "UNEVALUATED_ITEMS_NARROWED"],
    removed_from_closed: "ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL",
    removed_uncovered: "ITEM_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
    added_uncovered: "ITEM_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
};

impl<'a> Content<'a> {
    fn new(at: NodeRef<'a>, terms: &'static Terms, rest: Option<NodeRef<'a>>) -> Self {
        let closed = rest.is_some_and(|rest| rest.kind() == Kind::False);
        let rest = rest.filter(|rest| !matches!(rest.kind(), Kind::True | Kind::False));
        Self { at, terms, closed, rest, unevaluated: at.child(terms.unevaluated) }
    }

    fn of_object(at: NodeRef<'a>) -> Self {
        Self::new(at, &PROPERTIES, at.child(Keyword::AdditionalProperties))
    }

    /// With the list schema, which has no bearing on being open.
    fn of_array(at: NodeRef<'a>) -> (Self, Option<NodeRef<'a>>) {
        let items = at.child(Keyword::Items);
        let is_rest = |items: NodeRef<'_>| items.sub().truth.is_some() || !tuple(at).is_empty();
        if at.is_modern() && items.is_some_and(is_rest) {
            return (Self::new(at, &ITEMS, items), None);
        }
        let rest = at
            .child(Keyword::AdditionalItems)
            .filter(|rest| items.is_none() || rest.kind() != Kind::False);
        (Self::new(at, &ITEMS, rest), items)
    }

    fn is_open(&self) -> bool {
        let has_patterns = self
            .at
            .with(Keyword::PatternProperties)
            .is_some_and(|sub| sub.patterns().next().is_some());
        !self.closed && self.rest.is_none() && !has_patterns && self.unevaluated.is_none_or(NodeRef::admits_anything)
    }

    /// The schemas for an undeclared member. Of several patterns that match, the registry takes any, so all must
    /// pass. A pattern that cannot be run here may or may not match, so both cases must pass.
    fn covers(&self, step: Step<&str>) -> Vec<Option<NodeRef<'a>>> {
        let (mut covers, mut certain) = (Vec::new(), false);
        if let (Step::Property(name), Some(sub)) = (step, self.at.with(Keyword::PatternProperties)) {
            for (pattern, schema) in sub.patterns() {
                let found = pattern.matches(name);
                certain |= found == Some(true);
                covers.extend((found != Some(false)).then_some(Some(self.at.enter(schema))));
            }
        }
        let constrains = |extra: &NodeRef<'_>| !self.closed && !extra.admits_anything() && extra.kind() != Kind::False;
        covers.extend((!certain).then(|| self.rest.or(self.unevaluated.filter(constrains))));
        covers
    }

    /// The keyword under which the rest schema is written.
    fn rest_keyword(&self) -> Keyword {
        if self.terms.rest == Keyword::AdditionalItems && self.at.is_modern() {
            Keyword::Items
        } else {
            self.terms.rest
        }
    }
}

fn tuple(at: NodeRef<'_>) -> Vec<NodeRef<'_>> {
    let slots = at
        .with(Keyword::PrefixItems)
        .into_iter()
        .flat_map(|sub| sub.branches(Keyword::PrefixItems));
    slots.map(|slot| at.enter(slot)).collect()
}

fn named<'a>(at: NodeRef<'a>, keyword: Keyword) -> impl Iterator<Item = (&'a str, NodeRef<'a>)> {
    at.with(keyword)
        .into_iter()
        .flat_map(move |sub| sub.named(keyword))
        .map(move |(name, sub)| (name, at.enter(sub)))
}

fn by_name<'a>(at: NodeRef<'a>, keyword: Keyword, name: &str) -> Option<NodeRef<'a>> {
    Some(at.enter(at.with(keyword)?.by_name(keyword, name)?))
}

fn requires(at: NodeRef<'_>, name: &str) -> bool {
    at.with(Keyword::Required).is_some_and(|sub| sub.requirement(name).is_some())
}

impl<'a> Comparison<'a> {
    pub(super) fn objects(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let (written, read) = (Content::of_object(writer), Content::of_object(reader));
        let mut failed = Vec::new();
        for (name, ours) in named(writer, Keyword::Properties) {
            let Some(theirs) = by_name(reader, Keyword::Properties, name) else {
                failed.extend(self.removed(Step::Property(name), ours, writer, &read));
                continue;
            };
            failed.extend(self.compare_inside(Step::Property(name), ours, theirs));
            if requires(reader, name) && !requires(writer, name) && !theirs.has_default() {
                failed.extend(self.breach(
                    Change::Required(name.into()),
                    &["REQUIRED_ATTRIBUTE_ADDED"],
                    writer,
                    reader,
                ));
            }
        }
        for (name, theirs) in named(reader, Keyword::Properties) {
            if by_name(writer, Keyword::Properties, name).is_none() {
                failed.extend(self.property_added(name, theirs, &written, reader));
            }
        }
        failed.extend(self.dependencies(writer, reader));
        failed.extend(self.undeclared(&written, &read));
        failed.extend(self.bounds(Type::Object, writer, reader));
        self.all(failed.into_iter().map(Some))
    }

    pub(super) fn arrays(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let ((written, written_list), (read, read_list)) = (Content::of_array(writer), Content::of_array(reader));
        let mut outcomes = vec![match (written_list, read_list) {
            (None, Some(_)) => self.tightened(Keyword::Items, "SCHEMA_ADDED", writer, reader),
            (Some(ours), Some(theirs)) => self.compare_inside(Step::OtherItem, ours, theirs),
            (_, None) => None,
        }];
        let (ours, theirs) = (tuple(writer), tuple(reader));
        for index in 0..ours.len().max(theirs.len()) {
            let step = Step::Item(index);
            outcomes.push(match (ours.get(index), theirs.get(index)) {
                (Some(&ours), Some(&theirs)) => self.compare_inside(step, ours, theirs),
                (Some(&ours), None) => self.removed(step, ours, writer, &read),
                (None, Some(&theirs)) => self.added(step, theirs, "ITEM_ADDED_TO_OPEN_CONTENT_MODEL", &written, reader),
                (None, None) => None,
            });
        }
        let is_unique =
            |at: NodeRef<'_>| at.with(Keyword::UniqueItems).is_some_and(|sub| sub.flag(Keyword::UniqueItems));
        if is_unique(reader) && !is_unique(writer) {
            outcomes.push(self.tightened(Keyword::UniqueItems, "UNIQUE_ITEMS_ADDED", writer, reader));
        }
        outcomes.extend([self.undeclared(&written, &read), self.bounds(Type::Array, writer, reader)]);
        self.all(outcomes)
    }

    fn property_added(
        &mut self,
        name: &'a str,
        theirs: NodeRef<'a>,
        written: &Content<'a>,
        reader: NodeRef<'a>,
    ) -> Outcome {
        let (required, has_default) = (requires(reader, name), theirs.has_default());
        let code = match (required, has_default) {
            (false, _) => "OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL",
            (true, false) => "REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL",
            (true, true) => "REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL",
        };
        let mut outcomes = [self.added(Step::Property(name), theirs, code, written, reader), None];
        if required && !has_default && !written.is_open() {
            let code = "REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL";
            outcomes[1] = self.breach(Change::Required(name.into()), &[code], written.at, reader);
        }
        self.all(outcomes)
    }

    /// A member that only the reader declares. `code` is for a writer that is open.
    fn added(
        &mut self,
        step: Step<&'a str>,
        theirs: NodeRef<'a>,
        code: Code,
        written: &Content<'a>,
        reader: NodeRef<'a>,
    ) -> Outcome {
        if written.is_open() {
            let constrains = !theirs.admits_anything();
            return constrains.then(|| self.breach(Change::AddedToOpen(step.owned()), &[code], written.at, reader))?;
        }
        let covers = written.covers(step).into_iter().flatten();
        let codes = self.codes_of(step, covers.map(|cover| (cover, theirs)), written.terms.added_uncovered);
        self.breach(Change::AddedUncovered(step.owned()), &codes, written.at, reader)
    }

    /// A member that only the writer declares.
    fn removed(&mut self, step: Step<&'a str>, ours: NodeRef<'a>, writer: NodeRef<'a>, read: &Content<'a>) -> Outcome {
        if read.is_open() {
            return None;
        }
        let covers = read.covers(step);
        if covers.iter().any(Option::is_none)
            && ours.kind() != Kind::False
            && let code = read.terms.removed_from_closed
            && let Some(failure) = self.breach(Change::RemovedFromClosed(step.owned()), &[code], writer, read.at)
        {
            return Some(failure);
        }
        let pairs = covers.into_iter().flatten().map(|cover| (ours, cover));
        let codes = self.codes_of(step, pairs, read.terms.removed_uncovered);
        self.breach(Change::RemovedUncovered(step.owned()), &codes, writer, read.at)
    }

    /// The codes of comparing a member with its cover, plus `own` if there are any. They all stem from one edit.
    fn codes_of(
        &mut self,
        step: Step<&'a str>,
        pairs: impl Iterator<Item = (NodeRef<'a>, NodeRef<'a>)>,
        own: Code,
    ) -> Vec<Code> {
        let mut codes = Vec::new();
        for (writer, reader) in pairs {
            if let Some(failure) = self.compare_inside(step, writer, reader) {
                codes.extend(
                    breach::breaches(&self.failures, failure)
                        .into_iter()
                        .flat_map(|(_, codes)| codes),
                );
                codes.push(own);
            }
        }
        codes.sort_unstable();
        codes.dedup();
        codes
    }

    fn undeclared(&mut self, written: &Content<'a>, read: &Content<'a>) -> Outcome {
        let (writer, reader, terms) = (written.at, read.at, read.terms);
        let rest = match (written.rest, read.rest) {
            _ if written.closed => None,
            _ if read.closed => self.tightened(read.rest_keyword(), terms.rest_codes[0], writer, reader),
            (None, Some(_)) => self.tightened(read.rest_keyword(), terms.rest_codes[1], writer, reader),
            (Some(ours), Some(theirs)) => self.compare_inside(terms.other, ours, theirs),
            (_, None) => None,
        };
        let [removed, narrowed] = terms.unevaluated_codes;
        let unevaluated = match (written.unevaluated, read.unevaluated) {
            (_, None) => None,
            (Some(ours), _) if ours.kind() == Kind::False => None,
            (_, Some(theirs)) if theirs.kind() == Kind::False => {
                self.tightened(terms.unevaluated, removed, writer, reader)
            }
            (Some(_), Some(theirs)) if theirs.admits_anything() => None,
            (Some(ours), Some(theirs)) if !ours.admits_anything() => self.compare_inside(terms.other, ours, theirs),
            _ => self.tightened(terms.unevaluated, narrowed, writer, reader),
        };
        self.all([rest, unevaluated])
    }

    fn dependencies(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let [written, read] = [writer, reader].map(|side| side.with(Keyword::DependentRequired)?.name_sets());
        let mut outcomes = Vec::new();
        for theirs in read.map(|sets| sets.rows()).unwrap_or_default() {
            let code = match written.and_then(|sets| sets.get(&theirs.name)) {
                None => "DEPENDENCY_ARRAY_ADDED",
                Some(ours) if theirs.value.names().all(|name| ours.value.has(name)) => continue,
                Some(ours) if ours.value.names().all(|name| theirs.value.has(name)) => "DEPENDENCY_ARRAY_EXTENDED",
                Some(_) => "DEPENDENCY_ARRAY_CHANGED",
            };
            let change = Change::Dependency(Keyword::DependentRequired, theirs.name.clone());
            outcomes.push(self.breach(change, &[code], writer, reader));
        }
        for (name, theirs) in named(reader, Keyword::DependentSchemas) {
            outcomes.push(match by_name(writer, Keyword::DependentSchemas, name) {
                Some(ours) => self.compare(ours, theirs),
                None => {
                    let change = Change::Dependency(Keyword::DependentSchemas, name.into());
                    self.breach(change, &["DEPENDENCY_SCHEMA_ADDED"], writer, reader)
                }
            });
        }
        self.all(outcomes)
    }
}
