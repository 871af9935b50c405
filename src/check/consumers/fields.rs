//! Follows the fields that a consumer reads through a writer, as a decoder pairs them. It finds those that are lost,
//! and notes the places that the consumer depends on.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::breaks::{Break, Harm};
use super::pairing::{Sent, Step};
use super::reader::Reader;
use super::witness::Example;
use super::{expectations, renamed};
use crate::base::finding::{Effect, Finding, Mark, Side};
use crate::base::{Both, Name, PathStep};
use crate::formats::structure::{Field, Form, PartId, Structure};
use crate::rules::Class;

type Way = Vec<Name>;

/// The places of one structure that a consumer depends on, each with the consumer's fields that lead there.
pub(super) struct Places<'a> {
    structure: &'a Structure,
    parts: HashMap<PartId, Vec<Way>>,
    fields: HashMap<(PartId, Name), Vec<Way>>,
}

pub(super) struct Followed<'a> {
    pub(super) breaks: Vec<Break>,
    pub(super) places: Both<Places<'a>>,
    /// Each field that the consumer reads, before those inside it.
    pub(super) read: Vec<Way>,
}

struct Walk<'a> {
    reader: &'a Reader,
    writer: &'a Structure,
    pending: VecDeque<Step>,
    followed: Followed<'a>,
}

pub(super) fn follow<'a>(reader: &'a Reader, writer: &'a Structure) -> Followed<'a> {
    let structures = Both { reader: &reader.structure, writer };
    let places =
        structures.map(|structure| Places { structure, parts: HashMap::default(), fields: HashMap::default() });
    let start = reader.first_step(writer);
    let followed = Followed { breaks: Vec::new(), places, read: Vec::new() };
    let mut walk = Walk { reader, writer, pending: VecDeque::from([start]), followed };
    let mut seen = HashSet::default();
    while let Some(step) = walk.pending.pop_front() {
        walk.arrive(&step);
        // A type that is read whole is read alike wherever it stands.
        if !reader.selects_all_of(&step.ways.reader) || seen.insert(step.parts.clone()) {
            walk.records(&step);
        }
    }
    walk.followed
}

impl Walk<'_> {
    fn arrive(&mut self, Step { parts, ways }: &Step) {
        let Both { reader, writer } = &mut self.followed.places;
        for (places, starts) in [(reader, &parts.reader), (writer, &parts.writer)] {
            for id in places.structure.contents(starts) {
                if !places.structure.part(id).is_record() {
                    places.parts.entry(id).or_default().push(ways.reader.clone());
                }
            }
        }
    }

    fn records(&mut self, step: &Step) {
        let (reader, writer) = (&self.reader.structure, self.writer);
        let records = Both { reader: reader.records(&step.parts.reader), writer: writer.records(&step.parts.writer) };
        let names: HashSet<&String> = records.reader.iter().flat_map(|&id| &reader.part(id).names).collect();
        for &record in &records.reader {
            let is_namesake = |id: &PartId| {
                writer
                    .part(*id)
                    .names
                    .iter()
                    .any(|name| reader.part(record).names.contains(name))
            };
            let is_unclaimed = |id: &PartId| !writer.part(*id).names.iter().any(|name| names.contains(name));
            let mut counterparts: Vec<PartId> = records.writer.iter().copied().filter(is_namesake).collect();
            if counterparts.is_empty() {
                counterparts = records.writer.iter().copied().filter(is_unclaimed).collect();
            }
            // A writer may stop sending one kind of message, unless the consumer names a field of it.
            let is_unsent = counterparts.is_empty() && !records.writer.is_empty();
            if !is_unsent || !self.reader.selects_all_of(&step.ways.reader) {
                self.record(record, &counterparts, step);
            }
        }
    }

    fn record(&mut self, record: PartId, counterparts: &[PartId], step: &Step) {
        let (reader, ways) = (self.reader, &step.ways);
        let sent = Sent::of(self.writer, counterparts);
        let mut is_read = reader.selects_all_of(&ways.reader);
        for field in reader.structure.part(record).fields() {
            let way = [&ways.reader[..], std::slice::from_ref(&field.name)].concat();
            if !reader.selects(&way) {
                continue;
            }
            is_read = true;
            self.followed.read.push(way.clone());
            self.followed.places.reader.add_field(record, field, &way);
            let sources = sent.sources_of(field, reader.alignment.name_of(record, field));
            let Some(&(holder, first)) = sources.first() else {
                let entries = self.entries_shown_as_fields(step);
                if entries.is_empty() {
                    let lost = self.lost(field, &way, counterparts, step);
                    self.followed.breaks.extend(lost);
                } else {
                    let parts = Both { reader: vec![field.part], writer: entries };
                    self.pending
                        .push_back(Step { parts, ways: Both { reader: way, writer: ways.writer.clone() } });
                }
                continue;
            };
            for &(record, source) in &sources {
                self.followed.places.writer.add_field(record, source, &way);
            }
            let (structures, fields) =
                (Both { reader: &reader.structure, writer: self.writer }, Both { reader: field, writer: first });
            if field.number.is_none() {
                self.followed.breaks.extend(renamed::other_scale(structures, fields, &way));
            } else if reader.structure.part(record).names != self.writer.part(holder).names {
                self.followed.breaks.extend(renamed::other_type(structures, fields, &way));
                if field.is_needed && !first.is_needed {
                    self.followed
                        .breaks
                        .push(expectations::may_be_absent((holder, first), &way, &ways.writer));
                }
            }
            self.pending.push_back(Step {
                parts: Both {
                    reader: vec![field.part],
                    writer: sources.iter().map(|(_, source)| source.part).collect(),
                },
                ways: Both { reader: way, writer: [&ways.writer[..], std::slice::from_ref(&first.name)].concat() },
            });
        }
        if is_read {
            let places = &mut self.followed.places;
            places.reader.parts.entry(record).or_default().push(ways.reader.clone());
            for &id in counterparts {
                places.writer.parts.entry(id).or_default().push(ways.reader.clone());
            }
        }
    }

    /// The values of the writer's maps, where a pact's example has a plain object in their place.
    fn entries_shown_as_fields(&self, step: &Step) -> Vec<PartId> {
        let values = Both { reader: &self.reader.structure, writer: self.writer }
            .zip(step.parts.as_ref())
            .map(|(structure, parts)| {
                let parts = structure.contents(parts).into_iter();
                parts
                    .filter_map(|id| expectations::entries(structure.part(id)))
                    .collect::<Vec<_>>()
            });
        if self.reader.schema.is_none() && values.reader.is_empty() {
            values.writer
        } else {
            Vec::new()
        }
    }

    fn lost(&self, field: &Field, way: &[Name], counterparts: &[PartId], step: &Step) -> Option<Break> {
        let contents = self.writer.contents(&step.parts.writer);
        let is_pact = self.reader.schema.is_none();
        let holder = *counterparts.first().or(contents.first())?;
        let name = &field.name;
        let mut lost = Break::new(Harm::LostField, way, "the writer has no such field")
            .in_writer(&self.writer.part(holder).at, format!("has no `{name}`"));
        if let Some(number) = field.number {
            lost.problem = format!("the writer does not send it as field {number}");
            lost.marks[0].label = format!("has no `{name}` with the number {number}");
        }
        if self.reader.files.is_empty() {
            lost.marks
                .push(Mark { side: Some(Side::Reader), at: field.at.clone(), label: "has it".to_owned() });
        }
        let is_described = !contents.iter().any(|&id| matches!(self.writer.part(id).form, Form::Any));
        lost.is_tolerable = if is_pact {
            !is_described
        } else {
            !field.is_needed && self.reader.fields.is_none()
        };
        let (effect, outcome) = if field.is_needed {
            (Effect::Rejected, "fails, having")
        } else {
            (Effect::Misread, "gets")
        };
        let outcome = format!("{outcome} no value for `{name}`");
        lost.example = Some(Example { way: step.ways.writer.clone(), part: holder, value: None, effect, outcome });
        Some(lost)
    }
}

impl Places<'_> {
    fn add_field(&mut self, record: PartId, field: &Field, way: &[Name]) {
        self.fields.entry((record, field.name.clone())).or_default().push(way.to_vec());
    }

    /// The consumer's fields that depend on the place of a finding. `None` if this structure has no such place.
    pub(super) fn dependants(&self, finding: &Finding) -> Option<Vec<&Way>> {
        let structure = self.structure;
        // A JSON Schema may refer to its own root, which has no name.
        let roots = structure.parts().filter(|(_, part)| part.is_json_root()).map(|(id, _)| id);
        let roots: Vec<PartId> = std::iter::once(Structure::ROOT).chain(roots).collect();
        let (mut parts, mut fields) = (structure.contents(&roots), None);
        for step in finding.schema_path.steps() {
            match step {
                // A type has one definition, whichever way the finding took to it.
                PathStep::Named(name) => {
                    let named = structure
                        .parts()
                        .filter(|(_, part)| part.names.iter().any(|known| **known == **name));
                    let named: Vec<PartId> = named.map(|(id, _)| id).collect();
                    if !named.is_empty() {
                        (parts, fields) = (structure.contents(&named), None);
                    }
                }
                PathStep::Field(name) => {
                    let holding = |&id: &PartId| {
                        Some((id, structure.part(id).fields().iter().find(|field| field.name == *name)?))
                    };
                    let holders: Vec<(PartId, &Field)> = parts.iter().filter_map(holding).collect();
                    parts = structure.contents(&holders.iter().map(|(_, field)| field.part).collect::<Vec<_>>());
                    fields = Some(holders.iter().map(|(id, _)| (*id, name.clone())).collect::<Vec<_>>());
                }
                // Properties that have no name are no fields, so a closed object that gains one breaks nobody.
                PathStep::OtherProperties | PathStep::Pattern(_)
                    if finding.rule.class != Class::Rejection
                        && !parts.is_empty()
                        && !parts.iter().any(|&id| matches!(structure.part(id).form, Form::Map(_))) =>
                {
                    return Some(Vec::new());
                }
                _ => {}
            }
        }
        match fields {
            _ if parts.is_empty() => None,
            Some(fields) => Some(fields.iter().filter_map(|field| self.fields.get(field)).flatten().collect()),
            None => Some(parts.iter().filter_map(|id| self.parts.get(id)).flatten().collect()),
        }
    }
}
