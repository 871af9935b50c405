//! The digest of an edit: every change at a place and beneath it. It keeps a waiver from covering another edit that
//! happens to raise the same finding, or a later break that the finding hides.

use foldhash::HashMap;

use crate::base::change::{Change, ChangeKind, Element, Property};
use crate::base::{SchemaPath, Value, digest};

/// The changes between two versions, by each place that they lie at or beneath.
#[derive(Default)]
pub(super) struct Edits(HashMap<String, Vec<String>>);

impl Edits {
    pub(super) fn of(changes: &[Change]) -> Self {
        let mut edits = Self::default();
        for change in changes {
            let Some(facts) = facts(&change.kind) else { continue };
            let change_digest = digest(&[change.path.as_str(), &Value::List(facts).to_string()]);
            let mut place = SchemaPath::default();
            edits.add(&place, &change_digest);
            for step in change.path.steps() {
                place = place.then(step.clone());
                edits.add(&place, &change_digest);
            }
        }
        edits
    }

    pub(super) fn digest_at(&self, place: &SchemaPath) -> String {
        let mut changes: Vec<&str> = self.0.get(place.as_str()).into_iter().flatten().map(String::as_str).collect();
        changes.sort_unstable();
        changes.dedup();
        digest(&changes)
    }

    fn add(&mut self, place: &SchemaPath, change_digest: &str) {
        self.0.entry(place.to_string()).or_default().push(change_digest.to_owned());
    }
}

/// Waivers store a digest of these, so they stay as they are between releases. `None` for a change that no reader sees.
fn facts(kind: &ChangeKind) -> Option<Vec<Value>> {
    let setting = |value: &Option<Value>| Value::List(value.iter().cloned().collect());
    Some(match kind {
        ChangeKind::DocChanged { .. } | ChangeKind::Reordered(_) => return None,
        ChangeKind::Added(element) => vec![text("added"), element_facts(element)],
        ChangeKind::Removed(element) => vec![text("removed"), element_facts(element)],
        ChangeKind::Renamed { from, to, .. } => vec![text("renamed"), text(from), text(to)],
        ChangeKind::TypeChanged { from, to } => vec![text("type"), text(from), text(to)],
        ChangeKind::DefaultChanged { from, to } => vec![text("default"), setting(from), setting(to)],
        ChangeKind::SymbolsAdded(symbols) => vec![text("symbols added"), Value::List(symbols.clone())],
        ChangeKind::SymbolsRemoved(symbols) => vec![text("symbols removed"), Value::List(symbols.clone())],
        ChangeKind::MadeRequired => vec![text("required")],
        ChangeKind::MadeOptional => vec![text("optional")],
        ChangeKind::AttributeChanged { name, from, to } => {
            vec![text("attribute"), text(name), setting(from), setting(to)]
        }
        ChangeKind::FormatChanged { from, to } => vec![text("format"), text(from), text(to)],
    })
}

fn element_facts(element: &Element) -> Value {
    let mut facts = vec![text(&element.name)];
    for property in &element.properties {
        facts.extend(match property {
            Property::Type(name) => [text("type"), text(name)],
            Property::Default(value) => [text("default"), value.clone()],
            Property::NoDefault => [text("no default"), Value::Null],
            Property::Number(number) => [text("number"), Value::Integer((*number).into())],
            Property::Oneof(name) => [text("oneof"), text(name)],
        });
    }
    Value::List(facts)
}

fn text(text: &str) -> Value {
    Value::from(text)
}
