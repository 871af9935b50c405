//! Every change between two versions, harmless ones too. The new version takes the reader's place.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Map, Value as Json};

use super::compat::resolution;
use super::model::trail::{Step, Trail, Via};
use super::model::{Field, Kind, Place, Schema, Slot, Type, TypeId, Versions, Word};
use super::print;
use crate::base::change::{Change, ChangeKind, Element, ElementKind, Property};
use crate::base::{Both, SchemaPath, Side, Value, limits};
use crate::formats::document::Member;

pub(super) fn changes(new: &Schema, old: &Schema) -> Vec<Change> {
    let pair = Versions::new(Both { reader: new, writer: old }, Side::Reader);
    let mut diff = Diff { pair, visited: HashSet::default(), changes: Vec::new() };
    diff.slot(&Trail::start(pair.roots()), 0);
    diff.changes
}

struct Diff<'a> {
    pair: Versions<'a>,
    visited: HashSet<Both<TypeId>>,
    changes: Vec<Change>,
}

impl Diff<'_> {
    /// Compares what is written in one place, then the types there that belong together.
    fn slot(&mut self, trail: &Arc<Trail>, depth: usize) {
        let (pair, slots) = (self.pair, trail.slots);
        let types = pair.types(slots);
        let is_same_kind_of_named = types.reader.named.is_some() && types.agree(Type::base);
        let choices = types.zip(slots.as_ref()).map(|(held, slot)| alternatives(held, slot));
        let keys = pair
            .schemas()
            .zip(choices)
            .map(|(schema, slots)| slots.iter().map(|&slot| schema[slot].short_key()));
        let is_same_list = types.agree(Type::is_union) && keys.reader.eq(keys.writer);
        if !is_same_list && !is_same_kind_of_named {
            let (from, to) = (pair.writer.describe(slots.writer), pair.reader.describe(slots.reader));
            let change = Change::new(trail.path(pair).clone(), ChangeKind::TypeChanged { from, to });
            let located = change
                .in_old(pair.writer.locate_type(slots.writer))
                .in_new(pair.reader.locate_type(slots.reader));
            self.changes.push(located);
        }
        for &writer in choices.writer {
            let mut inner = Both { writer, ..slots };
            if let Some(position) = resolution::chosen_branch(pair, inner) {
                inner.reader = choices.reader[position];
            } else if !is_same_kind_of_named && !resolution::is_counterpart(pair.types(inner)) {
                continue;
            }
            self.content(&trail.then(Step { via: Via::ReaderBranch, slots: inner }), depth + 1);
        }
    }

    fn content(&mut self, trail: &Arc<Trail>, depth: usize) {
        let is_past_limit = depth > limits::COMPARISON_DEPTH || self.visited.len() > limits::COMPARISON_STEPS;
        if is_past_limit || !self.visited.insert(trail.slots.map(|slot| slot.id)) {
            return;
        }
        let pair = self.pair;
        let types = pair.types(trail.slots);
        let mut kinds = Vec::new();
        if types.reader.named.is_some() && !types.agree(Type::key) {
            let kind = match types.reader.kind {
                Kind::Enum(_) => ElementKind::Enum,
                Kind::Fixed(_) => ElementKind::Fixed,
                _ => ElementKind::Record,
            };
            kinds.push(ChangeKind::Renamed { kind, from: types.writer.key().into(), to: types.reader.key().into() });
        }
        kinds.extend(attribute_changes(types.map(type_attributes)));
        kinds.extend(symbol_changes(types));
        for kind in kinds {
            self.note(trail.type_path(pair), kind, types.map(Type::name_place));
        }
        if let Some(step) = Step::element(types) {
            self.slot(&trail.then(step), depth);
        }
        self.fields(trail, depth);
    }

    fn fields(&mut self, trail: &Arc<Trail>, depth: usize) {
        let pair = self.pair;
        let records = pair.types(trail.slots);
        let Kind::Record(old) = &records.writer.kind else { return };
        let mut is_kept = vec![false; old.fields.len()];
        let mut sources = Vec::new();
        for (position, field) in records.reader.fields().iter().enumerate() {
            let Some(source) = resolution::matching_fields(field, old).next() else {
                let added = Change::new(trail.field_path(pair, field), ChangeKind::Added(element(pair.reader, field)));
                self.changes.push(added.in_new(pair.reader.locate(field.name_place())));
                continue;
            };
            is_kept[source] = true;
            sources.push(source);
            let fields = Both { reader: field, writer: &old.fields[source] };
            for kind in field_changes(fields) {
                self.note(trail.field_path(pair, field), kind, fields.map(Field::name_place));
            }
            self.slot(&trail.then(Step::field(records, Both { reader: position, writer: source })), depth);
        }
        for (field, _) in old.fields.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
            let removed = Change::new(trail.field_path(pair, field), ChangeKind::Removed(element(pair.writer, field)));
            self.changes.push(removed.in_old(pair.writer.locate(field.name_place())));
        }
        if !sources.is_sorted() {
            self.note(trail.type_path(pair), ChangeKind::Reordered(ElementKind::Field), records.map(Type::name_place));
        }
    }

    fn note(&mut self, path: SchemaPath, kind: ChangeKind, places: Both<Place>) {
        let at = self.pair.schemas().zip(places).map(|(schema, place)| schema.locate(place));
        self.changes.push(Change::new(path, kind).in_old(at.writer).in_new(at.reader));
    }
}

/// A union's branches, or else the type itself.
fn alternatives<'a>(held: &'a Type, slot: &'a Slot) -> &'a [Slot] {
    if held.is_union() { held.branches() } else { std::slice::from_ref(slot) }
}

fn symbol_changes(enums: Both<&Type>) -> Vec<ChangeKind> {
    let only_in_writer = |enums: Both<&Type>| -> Vec<Value> {
        let positions = resolution::missing_symbols(enums).into_iter();
        positions
            .map(|position| Value::Symbol(enums.writer.symbols()[position].text.clone()))
            .collect()
    };
    let added = only_in_writer(Both { reader: enums.writer, writer: enums.reader });
    let removed = only_in_writer(enums);
    let mut kinds = Vec::new();
    if !added.is_empty() {
        kinds.push(ChangeKind::SymbolsAdded(added));
    }
    if !removed.is_empty() {
        kinds.push(ChangeKind::SymbolsRemoved(removed));
    }
    if kinds.is_empty() && !enums.agree(|side| texts(side.symbols())) {
        kinds.push(ChangeKind::Reordered(ElementKind::Symbol));
    }
    kinds
}

fn field_changes(fields: Both<&Field>) -> Vec<ChangeKind> {
    let mut kinds = Vec::new();
    let names = fields.map(|field| &*field.name.text);
    if names.reader != names.writer {
        kinds.push(ChangeKind::Renamed {
            kind: ElementKind::Field,
            from: names.writer.into(),
            to: names.reader.into(),
        });
    }
    kinds.extend(attribute_changes(fields.map(field_attributes)));
    kinds
}

type Attributes = Map<String, Json>;

fn attribute_changes(Both { reader: new, writer: old }: Both<Attributes>) -> Vec<ChangeKind> {
    let mut kinds = Vec::new();
    for name in new.keys().chain(old.keys().filter(|name| !new.contains_key(*name))) {
        let (from, to) = (old.get(name), new.get(name));
        if from == to {
            continue;
        }
        let text = |doc: &Json| doc.as_str().map(str::to_owned);
        kinds.push(match name.as_str() {
            "doc" => ChangeKind::DocChanged { from: from.and_then(text), to: to.and_then(text) },
            "default" => ChangeKind::DefaultChanged { from: from.map(Value::from), to: to.map(Value::from) },
            _ => ChangeKind::AttributeChanged {
                name: name.clone(),
                from: from.map(Value::from),
                to: to.map(Value::from),
            },
        });
    }
    kinds
}

fn type_attributes(held: &Type) -> Attributes {
    let mut all = attributes(&held.properties, held.aliases(), held.doc());
    all.extend(match &held.kind {
        Kind::Fixed(size) => Some(("size".into(), (*size).into())),
        Kind::Enum(enumeration) => enumeration.default_symbol().map(|symbol| ("default".into(), (**symbol).into())),
        Kind::Record(record) if record.is_error => Some(("type".into(), "error".into())),
        _ => None,
    });
    all
}

fn field_attributes(field: &Field) -> Attributes {
    let mut all = attributes(&field.properties, &field.aliases, field.doc.as_deref());
    all.extend(field.default.as_ref().map(|default| ("default".into(), default.to_json())));
    all.extend(field.order.map(|order| ("order".into(), order.into())));
    all
}

fn attributes(properties: &[Member], aliases: &[Word], doc: Option<&str>) -> Attributes {
    let mut all = print::plain(properties);
    if !aliases.is_empty() {
        all.insert("aliases".into(), texts(aliases).into());
    }
    all.extend(doc.map(|doc| ("doc".into(), doc.into())));
    all
}

fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| &*word.text).collect()
}

fn element(schema: &Schema, field: &Field) -> Element {
    let default = match &field.default {
        Some(default) => Property::Default(default.to_value()),
        None => Property::NoDefault,
    };
    Element::new(ElementKind::Field, &*field.name.text)
        .with(Property::Type(schema.describe(field.slot)))
        .with(default)
}
