//! The checks that need more than one definition: repeated names, pending names, unions and field defaults.

use foldhash::{HashMap, HashSet};

use super::build::{Builder, Order, Pending};
use super::errors::{NEWER_PROFILE_ALLOWS, OLDER_PROFILE_ALLOWS};
use crate::base::finding::Finding;
use crate::base::{Location, SchemaPath, limits, nearest, shorten, width};
use crate::formats::avro::compat::messages::limit_exceeded;
use crate::formats::avro::compat::quirks;
use crate::formats::avro::model::defaults::{DefaultCheck, Undecided, float_text};
use crate::formats::avro::model::{Field, Kind, Place, Primitive, Slot, Type, TypeId, name};
use crate::formats::avro::print;
use crate::formats::document::{Node, Value};
use crate::rules::avro as rules;

/// How many unknown names get a suggestion, since each one looks at every known name.
const SUGGESTIONS: usize = 20;

/// When defaults are checked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// As the parser first does, while a type that is defined further down is still an empty record.
    BeforeResolution,
    AfterResolution,
}

impl Builder<'_> {
    /// Enters a definition whose end has been read.
    pub(super) fn define(&mut self, id: TypeId) {
        let defined = &self.types[id];
        if self.order == Order::AsWritten && defined.children().any(|child| self.holds_pending(child.id)) {
            self.open_ended.insert(id);
        }
        let Some(named) = &defined.named else { return };
        let first = *self.complete.entry(named.full.text.clone()).or_insert(id);
        if first == id {
            self.newly_complete.push((named.full.text.clone(), id));
            return;
        }
        let mut help = "define it once and use its name elsewhere, or rename one of the two".to_owned();
        let how = if self.open_ended.contains(&first) || self.open_ended.contains(&id) {
            "which a type that uses itself or a later type may not be".to_owned()
        } else if !self.same_content(&self.types[first], defined) {
            "in different ways".to_owned()
        } else if self.order == Order::AsWritten && self.enforces(quirks::ONE_DEFINITION) {
            help = format!("define it once and use its name elsewhere; {NEWER_PROFILE_ALLOWS}");
            format!("which {} refuses even where both are alike", self.profile)
        } else {
            return;
        };
        let message = format!("type `{}` is defined twice, {how}", shorten(defined.key(), width::NAME));
        let finding = Finding::new(rules::TYPE_REDEFINED, defined.key(), message)
            .at(self.locate(defined.name_place()), "defined again here")
            .at(self.locate(self.types[first].name_place()), "first defined here")
            .help(help);
        self.errors.push(finding);
    }

    fn holds_pending(&self, id: TypeId) -> bool {
        let inner = &self.types[id];
        inner.named.is_none()
            && (matches!(inner.kind, Kind::Unresolved) || inner.children().any(|child| self.holds_pending(child.id)))
    }

    /// Named types inside count by name, since [`Self::define`] compares those separately.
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
        let [symbols, other_symbols] = [one, other].map(|side| side.symbols().iter().map(|word| &word.text));
        one.base() == other.base()
            && one.fixed_size() == other.fixed_size()
            && print::plain(&one.properties) == print::plain(&other.properties)
            && symbols.eq(other_symbols)
            && one.children().count() == other.children().count()
            && one.fields().iter().zip(other.fields()).all(same_field)
            && one
                .children()
                .zip(other.children())
                .all(|(one, other)| self.same_type(one, other))
    }

    /// Ends a file: resolves its pending names, and returns `root` resolved or all that is wrong.
    pub(super) fn settle(&mut self, mut root: Slot) -> Result<Slot, Vec<Finding>> {
        let mut early_errors = Vec::new();
        if !self.pending.is_empty() && self.order == Order::AsWritten {
            early_errors = self.invalid_defaults(Pass::BeforeResolution);
        }
        let targets = self.resolve_pending();
        if !targets.is_empty() {
            self.types.redirect(&targets);
            root.id = targets.get(&root.id).copied().unwrap_or(root.id);
        }
        let unions = self.types.unfinished().iter().filter(|added| added.is_union());
        let mut errors: Vec<Finding> = unions.flat_map(|union| self.invalid_branches(union)).collect();
        errors.extend(self.invalid_defaults(Pass::AfterResolution));
        self.errors.extend(errors);
        // A default that fails in both passes is simply wrong, and is reported as that.
        if self.errors.is_empty() {
            self.errors = early_errors;
        }
        if self.errors.is_empty() {
            Ok(root)
        } else {
            Err(std::mem::take(&mut self.errors))
        }
    }

    /// `top` is the type at the top of a file that another refers to.
    pub(super) fn check_referenced_file(&mut self, top: Slot) {
        let held = &self.types[top.id];
        if held.named.is_some() || !self.enforces(quirks::REFERENCES_ARE_NAMED_TYPES) {
            return;
        }
        let (file, base) = (self.sources[top.place.file].path.file_name(), held.base());
        let message = format!("{} cannot refer to `{file}`, whose top-level {base} has no name", self.profile);
        let finding = Finding::new(rules::MALFORMED, "", message)
            .detail(file)
            .at(self.locate(top.place), "a record, enum or fixed must stand here")
            .help(format!("give each type a file of its own; {NEWER_PROFILE_ALLOWS}"));
        self.errors.push(finding);
    }

    fn resolve_pending(&mut self) -> HashMap<TypeId, TypeId> {
        let needs_order = self.order == Order::AsWritten && self.enforces(quirks::DEFINITION_BEFORE_USE);
        let mut targets = HashMap::default();
        let mut reported = HashSet::default();
        for pending in std::mem::take(&mut self.pending) {
            let mut target = self.complete.get(&*pending.full).copied();
            if target.is_none() && self.order == Order::Any {
                target = self.complete.get(&*pending.written).copied();
            }
            targets.extend(target.map(|target| (pending.slot.id, target)));
            let is_valid = target.is_some() && (pending.is_recursive || !needs_order);
            if !is_valid && reported.insert(pending.full.clone()) {
                self.errors.push(match target {
                    Some(target) => self.used_too_early(&pending, target),
                    None => self.unknown_type(&pending, reported.len() <= SUGGESTIONS),
                });
            }
        }
        targets
    }

    fn used_too_early(&self, pending: &Pending, target: TypeId) -> Finding {
        let written = shorten(&pending.written, width::NAME);
        let message = format!("type `{written}` is used above its definition, which {} refuses", self.profile);
        Finding::new(rules::UNKNOWN_TYPE, &pending.full, message)
            .at(self.locate(pending.slot.place), "used here")
            .at(self.locate(self.types[target].name_place()), "defined here")
            .help(format!("move the definition to its first use; {NEWER_PROFILE_ALLOWS}"))
    }

    fn unknown_type(&self, pending: &Pending, suggests: bool) -> Finding {
        let (written, full) = (shorten(&pending.written, width::NAME), shorten(&pending.full, width::NAME));
        let help = if matches!(&*written, "array" | "map" | "enum" | "fixed" | "record") {
            format!("give the {written} an object of its own: \"type\": {{\"type\": \"{written}\", ...}}")
        } else if suggests && let Some(meant) = self.likely_meant(&written) {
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
        if strsim::damerau_levenshtein(&simple.to_lowercase(), &meant.to_lowercase()) > 2 {
            return None;
        }
        known.into_iter().find(|full| name::simple(full) == meant)
    }

    fn invalid_branches(&self, union: &Type) -> Vec<Finding> {
        let mut keys = HashSet::default();
        let mut errors = Vec::new();
        for slot in union.branches() {
            let branch = &self.types[slot.id];
            let (message, help) = match branch.kind {
                Kind::Unresolved => continue,
                Kind::Union(_) => ("a union may not hold a union".to_owned(), "list its branches in the outer union"),
                _ if keys.insert(branch.key()) => continue,
                _ => (
                    format!("the union holds `{}` twice", shorten(branch.key(), width::NAME)),
                    "remove one, or wrap it in a record: logical types and item types do not tell branches apart",
                ),
            };
            let finding = Finding::new(rules::INVALID_UNION, "", message).detail(branch.key());
            errors.push(finding.at(self.locate(slot.place), "this branch").help(help));
        }
        errors
    }

    fn invalid_defaults(&self, pass: Pass) -> Vec<Finding> {
        let mut check = match pass {
            Pass::BeforeResolution => DefaultCheck::before_resolution(&self.types),
            Pass::AfterResolution => DefaultCheck::new(&self.types),
        };
        let mut errors = Vec::new();
        for record in self.types.unfinished() {
            for field in record.fields() {
                let Some(default) = &field.default else { continue };
                let is_float_text = float_text(&self.types, field).is_some();
                if !self.enforces(if is_float_text {
                    quirks::PARSES_FLOAT_DEFAULTS
                } else {
                    quirks::VALIDATES_DEFAULTS
                }) {
                    continue;
                }
                let at = || self.locate(field.place.with(default.span));
                let name = &field.name.text;
                let (message, help) = match check.passes_while_parsing(field) {
                    Ok(true) => continue,
                    Err(Undecided::Limit) => {
                        let message = format!("the defaults take over {} steps to check", limits::COMPARISON_STEPS);
                        return vec![limit_exceeded(message, at())];
                    }
                    _ if pass == Pass::BeforeResolution => (
                        format!("the default of `{name}` needs a type that is not defined yet"),
                        "the registry checks a default before it reads later types: move the definition up here".into(),
                    ),
                    Err(Undecided::EnclosingRecord) => (
                        format!("the default of `{name}` holds a value of a record that encloses the field"),
                        "the registry cannot check such a default: use null or an empty array".into(),
                    ),
                    Ok(false) => (
                        format!(
                            "the default of `{name}` does not fit its type `{}`",
                            self.types.describe(field.slot.id)
                        ),
                        self.default_help(field, default),
                    ),
                };
                let path = SchemaPath::named(record.short_key()).field(name.clone());
                errors.push(
                    Finding::new(rules::INVALID_DEFAULT, path, message)
                        .at(at(), "this default")
                        .help(help),
                );
            }
        }
        errors
    }

    fn default_help(&self, field: &Field, default: &Node) -> String {
        let help = match (&default.value, &self.types[field.slot.id].kind) {
            (Value::String(_), Kind::Primitive(Primitive::Float | Primitive::Double)) => {
                return "write a number, or one of \"NaN\", \"Infinity\" and \"-Infinity\"".to_owned();
            }
            (Value::Null, _) => "only a nullable type can default to null: make it a union with \"null\" first",
            (_, Kind::Primitive(Primitive::Int | Primitive::Long)) => {
                "write a whole number within the type's range, without quotes, fraction or exponent"
            }
            (Value::Object(_), Kind::Record(_)) => "give a fitting value to each field that has no default of its own",
            _ => "write a value of the field's type",
        };
        format!("{help}; {OLDER_PROFILE_ALLOWS}")
    }

    fn locate(&self, place: Place) -> Location {
        self.sources[place.file].at(place.span)
    }
}
