//! Every change between two versions, in plain words. The new version takes the reader's place.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Map, Value};

use crate::base::finding::{Difference, Side};
use crate::base::limits;
use crate::base::mode::JsonPolicy;
use crate::base::{listed, shorten};
use crate::formats::avro::compat::wording::brief;
use crate::formats::avro::model::resolution;
use crate::formats::avro::model::trail::{Step, Trail, Via};
use crate::formats::avro::model::{Field, Kind, Schema, Slot, Type, TypeId, Word};
use crate::formats::avro::{Versions, print};
use crate::formats::document::Member;

struct Diff<'a> {
    pair: Versions<'a>,
    visited: HashSet<(TypeId, TypeId)>,
    found: Vec<Difference>,
}

pub(super) fn differences(new: &Schema, old: &Schema) -> Vec<Difference> {
    let pair = Versions {
        reader: new,
        writer: old,
        candidate: Side::Reader,
        policy: JsonPolicy::default(),
        profile: Default::default(),
    };
    let mut diff = Diff { pair, visited: HashSet::default(), found: Vec::new() };
    diff.slot(&Trail::root(pair), 0);
    diff.found
}

impl Diff<'_> {
    /// Compares what is written in one place, then the types there that belong together.
    fn slot(&mut self, trail: &Arc<Trail>, depth: usize) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let (new, old) = (&pair.reader[reader], &pair.writer[writer]);
        let is_renamed = new.named.is_some() && new.base() == old.base();
        let (news, olds) = (alternatives(new, &reader), alternatives(old, &writer));
        let same_list = new.is_union() == old.is_union()
            && news
                .iter()
                .map(|&it| pair.reader[it].short_key())
                .eq(olds.iter().map(|&it| pair.writer[it].short_key()));
        if !same_list && !is_renamed {
            let (path, from, to) = (trail.path(pair), pair.writer.describe(writer), pair.reader.describe(reader));
            self.note(&path, format!("changed the type of {} from `{from}` to `{to}`", subject(&path)));
        }
        for &writer in olds {
            let reader = match new.is_union() {
                true => resolution::chosen_branch(pair, reader, writer).map(|position| news[position]),
                false => (is_renamed || resolution::is_counterpart(new, &pair.writer[writer])).then_some(reader),
            };
            if let Some(reader) = reader {
                self.content(&trail.then(Step { via: Via::ReaderBranch, reader, writer }), depth + 1);
            }
        }
    }

    fn content(&mut self, trail: &Arc<Trail>, depth: usize) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let is_past_limit = depth > limits::COMPARISON_DEPTH || self.visited.len() > limits::COMPARISON_STEPS;
        if is_past_limit || !self.visited.insert((reader.id, writer.id)) {
            return;
        }
        let (new, old) = (&pair.reader[reader], &pair.writer[writer]);
        let path = || if new.named.is_some() { trail.type_path(pair) } else { trail.path(pair) };
        if new.named.is_some() && new.key() != old.key() {
            self.note(&path(), format!("renamed {} `{}` to `{}`", new.base(), old.key(), new.key()));
        }
        self.attributes(path, &type_attributes(new), &type_attributes(old));
        match (&new.kind, &old.kind) {
            (Kind::Array(reader), Kind::Array(writer)) | (Kind::Map(reader), Kind::Map(writer)) => {
                self.slot(&trail.then(Step { via: Via::Element, reader: *reader, writer: *writer }), depth);
            }
            (Kind::Enum(_), Kind::Enum(_)) => self.symbols(&path(), new, old),
            (Kind::Record(_), Kind::Record(_)) => self.fields(trail, depth),
            _ => {}
        }
    }

    fn symbols(&mut self, path: &str, new: &Type, old: &Type) {
        let before = self.found.len();
        for (verb, link, without, with) in [("added", "to", old, new), ("removed", "from", new, old)] {
            if let Some(missing) = resolution::missing_symbols(without, with) {
                let noun = if missing.len() == 1 { "symbol" } else { "symbols" };
                let shown = listed(missing.iter().map(|&position| &*with.symbols()[position].text));
                self.note(path, format!("{verb} {noun} {shown} {link} `{path}`"));
            }
        }
        if self.found.len() == before && texts(new.symbols()) != texts(old.symbols()) {
            self.note(path, format!("reordered the symbols of `{path}`"));
        }
    }

    fn fields(&mut self, trail: &Arc<Trail>, depth: usize) {
        let pair = self.pair;
        let (new, Kind::Record(old)) = (&pair.reader[trail.step.reader], &pair.writer[trail.step.writer].kind) else {
            return;
        };
        let (mut kept, mut sources) = (vec![false; old.fields.len()], Vec::new());
        for (position, field) in new.fields().iter().enumerate() {
            let path = || trail.field_path(pair, field);
            let Some(source) = resolution::matches(field, old).next() else {
                self.note(&path(), format!("added field {}", summary(pair.reader, field)));
                continue;
            };
            let before = &old.fields[source];
            kept[source] = true;
            sources.push(source);
            if before.name.text != field.name.text {
                self.note(&path(), format!("renamed field `{}` to `{}`", before.name.text, field.name.text));
            }
            self.attributes(path, &field_attributes(field), &field_attributes(before));
            let via = Via::Field { reader: position, writer: source };
            self.slot(&trail.then(Step { via, reader: field.slot, writer: before.slot }), depth);
        }
        for (field, _) in old.fields.iter().zip(kept).filter(|(_, kept)| !kept) {
            self.note(&trail.field_path(pair, field), format!("removed field {}", summary(pair.writer, field)));
        }
        if !sources.is_sorted() {
            let path = trail.type_path(pair);
            self.note(&path, format!("reordered the fields of `{path}`"));
        }
    }

    fn attributes(&mut self, path: impl Fn() -> String, new: &Map<String, Value>, old: &Map<String, Value>) {
        let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
        for key in keys.filter(|key| new.get(*key) != old.get(*key)) {
            let path = path();
            let (owner, shown) = (subject(&path), shorten(key, 40));
            let description = match (old.get(key).map(brief), new.get(key).map(brief)) {
                _ if key == "doc" => format!("changed the doc of {owner}"),
                (Some(from), Some(to)) => format!("changed `{shown}` of {owner} from {from} to {to}"),
                (None, Some(to)) => format!("set `{shown}` of {owner} to {to}"),
                _ => format!("removed `{shown}` from {owner}"),
            };
            self.note(&path, description);
        }
    }

    fn note(&mut self, path: &str, description: String) {
        self.found.push(Difference { path: path.to_owned(), description });
    }
}

/// A union's branches, or else the type itself.
fn alternatives<'a>(own: &'a Type, slot: &'a Slot) -> &'a [Slot] {
    if own.is_union() { own.branches() } else { std::slice::from_ref(slot) }
}

fn type_attributes(own: &Type) -> Map<String, Value> {
    let mut all = attributes(&own.properties, own.aliases(), own.named.as_ref().and_then(|named| named.doc.as_deref()));
    all.extend(match &own.kind {
        Kind::Fixed(size) => Some(("size".into(), (*size).into())),
        Kind::Enum(it) => it.default.map(|default| ("default".into(), (*it.symbols[default].text).into())),
        Kind::Record(record) if record.is_error => Some(("type".into(), "error".into())),
        _ => None,
    });
    all
}

fn field_attributes(field: &Field) -> Map<String, Value> {
    let mut all = attributes(&field.properties, &field.aliases, field.doc.as_deref());
    all.extend(field.default.as_ref().map(|default| ("default".into(), default.to_json())));
    all.extend(field.order.map(|order| ("order".into(), order.into())));
    all
}

fn attributes(properties: &[Member], aliases: &[Word], doc: Option<&str>) -> Map<String, Value> {
    let mut all = print::plain(properties);
    all.extend((!aliases.is_empty()).then(|| ("aliases".into(), texts(aliases).into())));
    all.extend(doc.map(|doc| ("doc".into(), doc.into())));
    all
}

fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| &*word.text).collect()
}

fn summary(schema: &Schema, field: &Field) -> String {
    let default = field
        .default
        .as_ref()
        .map_or("no default".to_owned(), |it| format!("default {}", brief(&it.to_json())));
    format!("`{}` ({}, {default})", field.name.text, schema.describe(field.slot))
}

fn subject(path: &str) -> String {
    if path.is_empty() { "the schema".to_owned() } else { format!("`{path}`") }
}
