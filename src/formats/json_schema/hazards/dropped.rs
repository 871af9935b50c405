//! Properties that the writer declares and the reader does not. An open reader accepts the message and has no use for
//! the value, so no validator can show the loss and these findings have no witness.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::base::finding::Finding;
use crate::base::{Both, Budget, SchemaPath, Side, limits};
use crate::formats::json_schema::Schema;
use crate::formats::json_schema::compat::{Conflict, Rejection};
use crate::formats::json_schema::model::fingerprint::Fingerprints;
use crate::formats::json_schema::model::graph::{Entry, Id, SubschemaRef};
use crate::formats::json_schema::model::layout::{Layout, PartId, UNDESCRIBED};
use crate::formats::json_schema::model::meaning::{flattened, member_schemas};
use crate::formats::json_schema::model::naming::{shown, without_branches};
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::file::Index;
use crate::formats::json_schema::syntax::keyword::Keyword;
use crate::formats::traits::Pair;
use crate::rules::json as rules;

pub(crate) fn dropped_properties(pair: Pair<'_, Schema>, rejections: &[&Rejection]) -> Vec<Finding> {
    // Nearly every change ends here, before the layouts are made.
    if keeps_every_property(pair.schemas().map(|schema| schema.graph.root())) {
        return Vec::new();
    }
    let Both { reader: Some(reader), writer: Some(writer) } = pair.schemas().map(Schema::layout) else {
        return Vec::new();
    };
    let removed = rejections
        .iter()
        .filter(|rejection| rejection.conflict == Conflict::AlternativeRemoved);
    let removed = removed.flat_map(|rejection| flattened(&[writer.graph.sub(rejection.subschemas.writer)]));
    let mut walk = Walk {
        layouts: Both { reader, writer },
        candidate: pair.candidate,
        removed_branches: removed.map(|sub| sub.id).collect(),
        trail: Vec::new(),
        reported: HashSet::default(),
        fingerprints: Fingerprints::default(),
        index: Index::default(),
        findings: Vec::new(),
    };
    walk.run();
    walk.findings
}

/// Whether each property of the writer's has a counterpart that the same keywords lead to in the reader.
fn keeps_every_property(roots: Both<SubschemaRef<'_>>) -> bool {
    let has_inner = |sub: SubschemaRef<'_>| sub.entries.iter().any(|entry| entry.schemas().next().is_some());
    let (mut pending, mut seen) = (vec![roots], HashSet::default());
    while let Some(subs) = pending.pop() {
        for entry in subs.writer.get().entries.iter().filter(|entry| entry.keyword != Keyword::Defs) {
            let mut counterparts = subs.reader.entry(entry.keyword).into_iter().flat_map(Entry::schemas);
            for (index, id) in entry.schemas().enumerate() {
                let writer = subs.writer.graph.sub(id);
                let reader = match entry.key(index) {
                    Some((name, _)) if entry.keyword == Keyword::Properties => subs.reader.property(name),
                    _ => counterparts.next().map(|id| subs.reader.graph.sub(id)),
                };
                match reader {
                    None if entry.keyword == Keyword::Properties || has_inner(writer) => return false,
                    Some(reader) if has_inner(writer) && seen.insert((writer.id, reader.id)) => {
                        pending.push(Both { reader, writer });
                    }
                    _ => {}
                }
            }
        }
    }
    true
}

struct Walk<'a> {
    layouts: Both<&'a Layout>,
    candidate: Side,
    /// The writer's branches that are gone as a whole, which a rejection says already.
    removed_branches: HashSet<Id>,
    /// The steps taken into the message, as a tree: each with the place of the step before it.
    trail: Vec<(Option<usize>, Step<&'a str>)>,
    /// The writer's properties that have a finding, so that a shared definition gets one.
    reported: HashSet<Id>,
    fingerprints: Fingerprints<'a>,
    index: Index<'a>,
    findings: Vec<Finding>,
}

/// A property that only one side declares.
#[derive(Clone, Copy)]
struct Unmatched<'a> {
    name: &'a str,
    schema: SubschemaRef<'a>,
}

impl<'a> Walk<'a> {
    fn run(&mut self) {
        let layouts = self.layouts;
        let mut budget = Budget::new(limits::COMPARISON_STEPS, 0);
        let mut pending = VecDeque::from([(layouts.map(|layout| layout.root), None)]);
        let mut seen = HashSet::default();
        while let Some((parts, place)) = pending.pop_front() {
            let properties = &layouts.writer.part(parts.writer).properties;
            if parts.reader == UNDESCRIBED || !seen.insert(parts) || budget.spend(properties.rows().len()).is_err() {
                continue;
            }
            self.compare(parts, place);
            for step in properties
                .names()
                .map(Step::Property)
                .chain([Step::OtherProperty, Step::OtherItem])
            {
                let inner = layouts.zip(parts).map(|(layout, part)| layout.member(part, step));
                if let Both { reader: Some(reader), writer: Some(writer) } = inner
                    && writer != UNDESCRIBED
                {
                    self.trail.push((place, step));
                    pending.push_back((Both { reader, writer }, Some(self.trail.len() - 1)));
                }
            }
        }
    }

    fn compare(&mut self, parts: Both<PartId>, place: Option<usize>) {
        let Some(owner) = self.layouts.reader.owner(parts.reader) else { return };
        let mut dropped = self.only_declared_by(Side::Writer, parts);
        dropped.retain(|property| {
            let is_in_removed_branch = property
                .schema
                .parent()
                .is_some_and(|(parent, ..)| self.removed_branches.contains(&parent.id));
            // A reader that refuses the property has a finding for that.
            let is_refused = member_schemas(&[owner], Step::Property(property.name))
                .iter()
                .any(|sub| sub.truth == Some(false));
            !is_in_removed_branch && !is_refused && self.reported.insert(property.schema.id)
        });
        if dropped.is_empty() {
            return;
        }
        let successors = self.successors(&dropped, &self.only_declared_by(Side::Reader, parts));
        for (writer, successor) in dropped.into_iter().zip(successors) {
            match successor {
                Some(reader) => self.renamed(Both { reader, writer }, place),
                // A writer may add what it likes.
                None if self.candidate == Side::Reader && !self.may_go(writer.schema) => {
                    self.deleted(writer, owner, place)
                }
                None => {}
            }
        }
    }

    fn only_declared_by(&self, side: Side, parts: Both<PartId>) -> Vec<Unmatched<'a>> {
        let sides = self.layouts.zip(parts);
        let ((layout, part), (other_layout, other_part)) = (sides.side(side), sides.side(side.other()));
        let names = layout.part(part).properties.names();
        let names = names.filter(|name| other_layout.member(other_part, Step::Property(name)).is_none());
        names
            .filter_map(|name| Some(Unmatched { name, schema: layout.declaration(part, name)? }))
            .collect()
    }

    /// For each dropped property, the new one that allows the same values, if no other of either list does.
    fn successors(&mut self, dropped: &[Unmatched<'a>], added: &[Unmatched<'a>]) -> Vec<Option<Unmatched<'a>>> {
        if added.is_empty() {
            return vec![None; dropped.len()];
        }
        let mut alike = HashMap::<String, Both<Vec<usize>>>::default();
        for (position, property) in dropped.iter().enumerate() {
            alike
                .entry(self.fingerprints.of_schema(property.schema).to_string())
                .or_default()
                .writer
                .push(position);
        }
        for (position, property) in added.iter().enumerate() {
            alike
                .entry(self.fingerprints.of_schema(property.schema).to_string())
                .or_default()
                .reader
                .push(position);
        }
        let mut successors = vec![None; dropped.len()];
        for positions in alike.values() {
            if let (&[reader], &[writer]) = (&positions.reader[..], &positions.writer[..]) {
                successors[writer] = Some(added[reader]);
            }
        }
        successors
    }

    /// Whether its author has told consumers to do without it.
    fn may_go(&mut self, schema: SubschemaRef<'a>) -> bool {
        let Some(node) = schema.node_in(&mut self.index) else { return false };
        node.get("default").is_some() || node.get("deprecated").and_then(|flag| flag.as_bool()) == Some(true)
    }

    fn deleted(&mut self, property: Unmatched<'a>, reader: SubschemaRef<'a>, place: Option<usize>) {
        let path = self.path(property, place);
        let message = format!("reader missing writer property {}", shown(&without_branches(&path)));
        let finding = Finding::new(rules::READER_MISSING_WRITER_PROPERTY, path, message)
            .reader(reader.keyword_at(Keyword::Properties), "not among these")
            .writer(property.schema.head(), "writes this property")
            .help(
                "the new reader drops the data, and old consumers go without it; first mark it `\"deprecated\": true`",
            );
        self.findings.push(finding);
    }

    fn renamed(&mut self, properties: Both<Unmatched<'a>>, place: Option<usize>) {
        let paths = properties.map(|property| self.path(property, place));
        let names = paths.as_ref().map(|path| shown(&without_branches(path)));
        let message = format!("reader has property {} in place of writer property {}", names.reader, names.writer);
        let (old, new) = (names.as_ref().side(self.candidate.other()), names.as_ref().side(self.candidate));
        let finding = Finding::new(rules::PROPERTY_RENAMED, paths.side(self.candidate), message)
            .detail(format!("{} -> {}", properties.writer.name, properties.reader.name))
            .reader(properties.reader.schema.head(), "gets no value")
            .writer(properties.writer.schema.head(), "this value is dropped")
            .help(format!(
                "JSON has no aliases: if {old} was renamed, keep it beside {new} until nobody writes or reads it"
            ));
        self.findings.push(finding);
    }

    fn path(&self, property: Unmatched<'a>, place: Option<usize>) -> SchemaPath {
        let places = std::iter::successors(place, |&place| self.trail[place].0);
        let mut steps = vec![Step::Property(property.name.into())];
        steps.extend(places.map(|place| self.trail[place].1.owned()));
        steps.reverse();
        property.schema.path_from(&steps)
    }
}
