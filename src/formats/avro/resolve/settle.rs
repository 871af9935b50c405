//! The checks that need more than one definition: repeated names, pending names, unions and field defaults.

use foldhash::{HashMap, HashSet};

use super::build::{Builder, Order, Pending};
use crate::base::finding::Finding;
use crate::base::limits;
use crate::base::{Location, nearest, shorten};
use crate::formats::avro::model::defaults::{Judge, Refusal};
use crate::formats::avro::model::{Field, Kind, Place, Primitive, Slot, Type, TypeId};
use crate::formats::avro::{model::name, print};
use crate::formats::document::{Node, Value};
use crate::rules::avro as rules;

/// How many unknown names get a suggestion, since each one looks at every known name.
const SUGGESTIONS: usize = 20;

impl Builder<'_> {
    /// Enters a definition whose end has been read.
    pub(super) fn define(&mut self, id: TypeId) {
        let own = &self.types[id];
        if self.order == Order::AsWritten && own.children().any(|child| self.holds_pending(child.id)) {
            self.open_ended.insert(id);
        }
        let first = *self.complete.entry(own.key().into()).or_insert(id);
        if first == id {
            return;
        }
        let name = shorten(own.key(), 80);
        let message = if [first, id].iter().any(|id| self.open_ended.contains(id)) {
            format!("type `{name}` is defined twice, which a type that uses itself or a later type may not be")
        } else if self.same_content(&self.types[first], own) {
            return;
        } else {
            format!("type `{name}` is defined twice, in different ways")
        };
        let finding = Finding::new(rules::TYPE_REDEFINED, own.key(), message)
            .at(self.locate(own.name_place()), "defined again here")
            .at(self.locate(self.types[first].name_place()), "first defined here")
            .help("define it once and use its name elsewhere, or rename one of the two");
        self.errors.push(finding);
    }

    fn holds_pending(&self, id: TypeId) -> bool {
        let own = &self.types[id];
        own.named.is_none()
            && (matches!(own.kind, Kind::Unresolved) || own.children().any(|child| self.holds_pending(child.id)))
    }

    /// Named types inside count by name, since [`Self::define`] compares those on their own.
    fn same_type(&self, one: Slot, other: Slot) -> bool {
        let (one, other) = (&self.types[one.id], &self.types[other.id]);
        one.key() == other.key() && (one.named.is_some() || self.same_content(one, other))
    }

    fn same_content(&self, one: &Type, other: &Type) -> bool {
        let same_field = |(one, other): (&Field, &Field)| {
            one.name.text == other.name.text
                && one.order == other.order
                && one.default.as_ref().map(Node::to_json) == other.default.as_ref().map(Node::to_json)
                && print::plain(&one.properties) == print::plain(&other.properties)
        };
        let size = |own: &Type| if let Kind::Fixed(size) = own.kind { Some(size) } else { None };
        one.base() == other.base()
            && size(one) == size(other)
            && print::plain(&one.properties) == print::plain(&other.properties)
            && one
                .symbols()
                .iter()
                .map(|word| &word.text)
                .eq(other.symbols().iter().map(|word| &word.text))
            && one.children().count() == other.children().count()
            && one.fields().iter().zip(other.fields()).all(same_field)
            && one
                .children()
                .zip(other.children())
                .all(|(one, other)| self.same_type(one, other))
    }

    /// Ends a file: resolves its pending names, and returns `root` resolved or all that is wrong.
    pub(super) fn settle(&mut self, mut root: Slot) -> Result<Slot, Vec<Finding>> {
        let checks_early = !self.pending.is_empty() && self.order == Order::AsWritten;
        let early = if checks_early {
            self.bad_defaults(Judge::before_resolution(&self.types))
        } else {
            Vec::new()
        };
        let targets = self.resolve_pending();
        if !targets.is_empty() {
            self.types.redirect(self.settled, &targets);
            root.id = targets.get(&root.id).copied().unwrap_or(root.id);
        }
        let unions = self.types.since(self.settled).filter(|own| own.is_union());
        let mut found: Vec<Finding> = unions.flat_map(|union| self.bad_branches(union)).collect();
        found.extend(self.bad_defaults(Judge::new(&self.types)));
        self.errors.extend(found);
        self.settled = self.types.len();
        // Quirk: a default must also pass while a type that is defined further down is still an empty record.
        if self.errors.is_empty() {
            self.errors.extend(early.into_iter().map(|finding| {
                let message =
                    format!("the default of `{}` needs a type that is not defined yet", name::simple(&finding.path));
                Finding { message, ..finding }
                    .help("the registry checks a default before it reads later types: move the definition up here")
            }));
        }
        if self.errors.is_empty() {
            Ok(root)
        } else {
            Err(std::mem::take(&mut self.errors))
        }
    }

    fn resolve_pending(&mut self) -> HashMap<TypeId, TypeId> {
        let (mut targets, mut unknown) = (HashMap::default(), HashSet::default());
        for pending in std::mem::take(&mut self.pending) {
            let without_namespace = || self.complete.get(&*pending.written).filter(|_| self.order == Order::Any);
            match self.complete.get(&*pending.full).or_else(without_namespace) {
                Some(&target) => drop(targets.insert(pending.slot.id, target)),
                None if unknown.insert(pending.full.clone()) => {
                    self.errors.push(self.unknown_type(&pending, unknown.len() <= SUGGESTIONS));
                }
                None => {}
            }
        }
        targets
    }

    fn unknown_type(&self, pending: &Pending, suggests: bool) -> Finding {
        let (written, full) = (shorten(&pending.written, 80), shorten(&pending.full, 80));
        let help = if matches!(&*written, "array" | "map" | "enum" | "fixed" | "record") {
            format!("give the {written} an object of its own: \"type\": {{\"type\": \"{written}\", ...}}")
        } else if let Some(meant) = suggests.then(|| self.likely_meant(&written)).flatten() {
            format!("did you mean `{meant}`?")
        } else if self.order == Order::Any {
            "define it in this file, or import the file that does".to_owned()
        } else {
            format!(
                "define it here or in another Avro file, or name its file under `[references]` in schemaward.toml: \
                 \"{full}\" = \"path/to/file.avsc\""
            )
        };
        Finding::new(rules::UNKNOWN_TYPE, &pending.full, format!("unknown type `{written}`"))
            .at(self.locate(pending.slot.place), format!("nothing defines `{full}`"))
            .help(help)
    }

    fn likely_meant(&self, written: &str) -> Option<&str> {
        let mut known: Vec<&str> = self.complete.keys().map(|full| &**full).collect();
        known.sort_unstable();
        known.extend(Primitive::ALL.map(Primitive::name));
        let simple = name::simple(written);
        let meant = nearest(simple, known.iter().map(|full| name::simple(full)))?;
        // A name that is merely alike is more often another type, from a file that is missing.
        let is_slip = strsim::damerau_levenshtein(&simple.to_lowercase(), &meant.to_lowercase()) <= 2;
        known.into_iter().find(|full| is_slip && name::simple(full) == meant)
    }

    fn bad_branches(&self, union: &Type) -> Vec<Finding> {
        let mut keys = HashSet::default();
        let mut found = Vec::new();
        for branch in union.branches() {
            let own = &self.types[branch.id];
            let (message, help) = match own.kind {
                Kind::Unresolved => continue,
                Kind::Union(_) => ("a union may not hold a union".to_owned(), "list its branches in the outer union"),
                _ if keys.insert(own.key()) => continue,
                _ => (
                    format!("the union holds `{}` twice", shorten(own.key(), 80)),
                    "remove one, or wrap it in a record: logical types and item types do not tell branches apart",
                ),
            };
            let finding = Finding::new(rules::INVALID_UNION, "", message).detail(own.key());
            found.push(finding.at(self.locate(branch.place), "this branch").help(help));
        }
        found
    }

    fn bad_defaults(&self, mut judge: Judge<'_>) -> Vec<Finding> {
        let mut found = Vec::new();
        for record in self.types.since(self.settled).filter(|_| !self.stored) {
            for field in record.fields() {
                let Some(default) = &field.default else { continue };
                let at = || self.locate(field.place.with(default.span));
                let (name, described) = (&field.name.text, || self.types.describe(field.slot.id));
                let (message, help) = match judge.own_default(field) {
                    Ok(true) => continue,
                    Ok(false) => (
                        format!("the default of `{name}` does not fit its type `{}`", described()),
                        self.default_help(field, default),
                    ),
                    Err(Refusal::Enclosing) => (
                        format!("the default of `{name}` holds a value of a record that encloses the field"),
                        "the registry cannot check such a default: use null or an empty array",
                    ),
                    Err(Refusal::Limit) => {
                        let message = format!("the defaults take over {} steps to check", limits::COMPARISON_STEPS);
                        return vec![super::errors::over_limit(message, at())];
                    }
                };
                let path = format!("{}.{}", record.short_key(), field.name.text);
                found.push(
                    Finding::new(rules::INVALID_DEFAULT, path, message)
                        .at(at(), "this default")
                        .help(help),
                );
            }
        }
        found
    }

    fn default_help(&self, field: &Field, default: &Node) -> &'static str {
        match (&default.value, &self.types[field.slot.id].kind) {
            (Value::Null, _) => "only a nullable type can default to null: make it a union with \"null\" first",
            (_, Kind::Primitive(Primitive::Int | Primitive::Long)) => {
                "write a whole number within the type's range, without quotes, fraction or exponent"
            }
            (Value::Object(_), Kind::Record(_)) => "give a fitting value to each field that has no default of its own",
            _ => "write a value of the field's type",
        }
    }

    fn locate(&self, place: Place) -> Location {
        self.sources[place.file].at(place.span)
    }
}
