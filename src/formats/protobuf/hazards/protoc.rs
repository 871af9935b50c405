//! Declarations that protoc refuses and the registry takes.

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::base::finding::{Finding, Found, Mark};
use crate::base::{SchemaPath, Span};
use crate::formats::protobuf::Cause;
use crate::formats::protobuf::model::{EnumRef, FieldRef, MessageId, MessageRef, Schema, Target, Unit};
use crate::formats::protobuf::syntax::{Form, INTERNAL_NUMBERS, MAX_NUMBER, Syntax};
use crate::rules::protobuf::{LEADING_ZERO, REFUSED_BY_PROTOC};

pub(super) struct Linter<'a> {
    pub(super) schema: &'a Schema,
    pub(super) lints: Vec<Found<Cause>>,
}

/// One kind of thing that protoc refuses.
pub(super) struct Refusal {
    pub(super) detail: &'static str,
    pub(super) help: &'static str,
}

macro_rules! refusals {
    ($($name:ident = $detail:literal, $help:literal;)*) => {
        $(const $name: Refusal = Refusal { detail: $detail, help: $help };)*
    };
}

refusals! {
    REPEATED_NUMBER = "repeated-number", "give it a number of its own";
    REPEATED_NAME = "repeated-name", "rename or remove one of the two";
    DEFINED_IN_IMPORT = "defined-in-import", "remove or rename one of the two: the registry lets this one hide the other";
    NUMBER_OUT_OF_RANGE = "number-out-of-range", "use a number from 1 to 536870911, outside 19000 to 19999";
    RESERVED_NUMBER = "reserved-number", "use a number that is not reserved";
    RESERVED_NAME = "reserved-name", "use a name that is not reserved";
    EMPTY = "empty", "give it a member, or remove it";
    FIRST_VALUE = "first-value-not-zero", "start with a value numbered 0, which stands for \"not set\"";
    ALIAS = "alias", "give it a number of its own, or set `option allow_alias = true;`";
    DEFAULT = "proto3-default", "remove the default: in proto3 it is always zero or empty";
    JSON_CLASH = "json-name-clash", "rename one of the two, or give it a `json_name`";
    NESTED_MAP = "nested-map", "wrap the map in a message";
    MAP_ENTRY = "map-entry", "declare the field as `map<K, V>`, and remove the entry message";
    EXTENSION_RANGE = "extension-range", "use a number from the message's `extensions` ranges";
    UNKNOWN_TYPE = "unknown-type", "define it, or import the file that does";
    NOT_IMPORTED = "not-imported", "import the file that defines it";
}

impl Linter<'_> {
    /// `what` follows "protoc refuses".
    pub(super) fn refuse(
        &mut self,
        refusal: &Refusal,
        path: impl Into<SchemaPath>,
        span: Span,
        what: String,
    ) -> &mut Found<Cause> {
        let finding = Finding::new(REFUSED_BY_PROTOC, path, format!("protoc refuses {what}"))
            .detail(refusal.detail)
            .at(self.schema.main().at(span), "the registry accepts this")
            .help(refusal.help);
        self.lints.push_mut(Found { finding, cause: Cause::NoFix })
    }

    pub(super) fn declarations(&mut self) {
        self.repeated_names();
        for block in self.schema.blocks(0) {
            self.message(block);
        }
        for declared in self.schema.enums(0) {
            self.enumeration(declared);
        }
    }

    /// Fields, oneofs, nested types and the values of nested enums all share their message's names.
    fn repeated_names(&mut self) {
        let (schema, unit) = (self.schema, self.schema.main());
        let mut names: Vec<(Option<usize>, Span)> = Vec::new();
        for block in schema.blocks(0).filter(|block| block.def.form != Form::Map) {
            let scope = if matches!(block.def.form, Form::Extend(_)) {
                block.def.parent
            } else {
                Some(block.id.index)
            };
            if matches!(block.def.form, Form::Message | Form::WrittenEntry) {
                names.push((block.def.parent, block.def.name));
            }
            names.extend(block.def.fields.iter().map(|field| (scope, field.name)));
            names.extend(block.def.oneofs.iter().map(|oneof| (scope, oneof.name)));
        }
        for declared in &unit.file.enums {
            let spans = declared.values.iter().map(|value| value.name).chain([declared.name]);
            names.extend(spans.map(|span| (declared.parent, span)));
        }
        let mut seen = HashMap::with_capacity(names.len());
        for (scope, span) in names {
            let name = unit.slice(span);
            if let Some(other) = seen.insert((scope, name), span) {
                let parent = scope.map(|index| schema.message(MessageId { unit: 0, index }));
                let path = parent.map_or_else(|| name.to_owned(), |parent| format!("{}.{name}", parent.path()));
                self.refuse(&REPEATED_NAME, path.clone(), span.max(other), format!("a second `{path}`"));
            }
        }
    }

    fn message(&mut self, message: MessageRef<'_>) {
        let unit = message.unit;
        if message.def.form == Form::WrittenEntry {
            self.refuse(&MAP_ENTRY, message.path(), message.def.name, "`map_entry` set by hand".to_owned());
        }
        let used: HashSet<usize> = message.def.fields.iter().filter_map(|field| field.oneof).collect();
        for (_, oneof) in message.def.oneofs.iter().enumerate().filter(|(index, _)| !used.contains(index)) {
            let path = message.declaration_path(unit.slice(oneof.name));
            self.refuse(&EMPTY, path.clone(), oneof.name, format!("the empty oneof `{path}`"));
        }
        let reserved_names: HashSet<&str> = message.def.reserved.names.iter().map(String::as_str).collect();
        for field in message.fields() {
            self.number(field);
            self.field(field);
            if reserved_names.contains(field.name()) {
                self.refuse(
                    &RESERVED_NAME,
                    field.path(),
                    field.def.name,
                    format!("the reserved name `{}`", field.name()),
                );
            }
        }
        // protoc only warns of a clash in proto2.
        let allows_clashes =
            unit.setting(&message.def.options, "deprecated_legacy_json_field_conflicts") == Some("true");
        if unit.file.syntax != Syntax::Proto2 && message.def.form == Form::Message && !allows_clashes {
            let mut keys = HashMap::with_capacity(message.def.fields.len());
            for field in message.fields() {
                if let Some(other) = keys
                    .insert(field.json_name(), field.name())
                    .filter(|other| *other != field.name())
                {
                    let what = format!("`{other}` and `{}`, which have the same JSON name", field.name());
                    self.refuse(&JSON_CLASH, field.path(), field.def.name, what);
                }
            }
        }
    }

    fn number(&mut self, field: FieldRef<'_>) {
        let (tag, span, owner) = (field.def.tag, field.def.number_span, field.owner());
        if field.def.number != tag {
            let message =
                format!("protoc reads the number of `{}` as {tag}, the registry as {}", field.path(), field.def.number);
            let finding = Finding::new(LEADING_ZERO, field.path(), message)
                .at(field.unit().at(span), "octal for protoc")
                .help(format!("write `{tag}`"));
            self.lints.push(Found { finding, cause: Cause::LeadingZero(field.id()) });
        }
        let is_extension = owner.id != field.block.id;
        let (refusal, reason) = match owner.by_tag(tag).filter(|last| last.id() != field.id()) {
            _ if !(1..=MAX_NUMBER).contains(&tag) || INTERNAL_NUMBERS.contains(&tag) => {
                (&NUMBER_OUT_OF_RANGE, "no field can have it".to_owned())
            }
            Some(other) => (&REPEATED_NUMBER, format!("`{}` has it too", other.name())),
            None if owner.def.reserved.numbers.contains(tag) => (&RESERVED_NUMBER, "it is reserved".to_owned()),
            None => match (is_extension, owner.def.extension_ranges.contains(tag)) {
                (true, false) => (&EXTENSION_RANGE, "it is in no extension range".to_owned()),
                (false, true) => (&RESERVED_NUMBER, "it is kept for extensions".to_owned()),
                _ => return,
            },
        };
        self.refuse(refusal, field.path(), span, format!("the number {tag} of `{}`: {reason}", field.path()));
    }

    fn field(&mut self, field: FieldRef<'_>) {
        let in_map = field.block.def.form == Form::Map;
        if (in_map || field.def.oneof.is_some()) && field.message().is_some_and(|entry| entry.def.form == Form::Map) {
            let what = format!("a map inside a {}", if in_map { "map" } else { "oneof" });
            self.refuse(&NESTED_MAP, field.path(), field.def.type_span, what);
        }
        if field.unit().file.syntax == Syntax::Proto3 && field.setting("default").is_some() {
            self.refuse(&DEFAULT, field.path(), field.def.name, format!("the default of `{}` in proto3", field.path()));
        }
    }

    fn enumeration(&mut self, declared: EnumRef<'_>) {
        let def = declared.def;
        let Some(first) = def.values.first() else {
            self.refuse(&EMPTY, declared.path(), def.name, format!("the empty enum `{}`", declared.path()));
            return;
        };
        if first.number != 0 && !declared.is_closed() {
            let what = format!("the enum `{}`, which does not start at 0", declared.path());
            self.refuse(&FIRST_VALUE, declared.path(), first.name, what);
        }
        let allows_alias = declared.unit.setting(&def.options, "allow_alias") == Some("true");
        let reserved_names: HashSet<&str> = def.reserved.names.iter().map(String::as_str).collect();
        for (name, value) in declared.values() {
            let number = value.number;
            let (refusal, what) = match declared.by_number(number) {
                Some((other, _)) if other != name && !allows_alias => {
                    (&ALIAS, format!("the number {number} of `{name}`: `{other}` has it too"))
                }
                _ if def.reserved.numbers.contains(number) => {
                    (&RESERVED_NUMBER, format!("the number {number} of `{name}`: it is reserved"))
                }
                _ if reserved_names.contains(name) => (&RESERVED_NAME, format!("the reserved name `{name}`")),
                _ => continue,
            };
            self.refuse(refusal, format!("{}.{name}", declared.path()), value.name, what);
        }
    }

    /// Files of one package share its names, however indirectly one imports the other.
    pub(super) fn names_of_imports(&mut self) {
        let (schema, main) = (self.schema, self.schema.main());
        let mut names: HashMap<&str, Span> = package_names(main).map(|span| (main.slice(span), span)).collect();
        for unit in schema
            .units
            .iter()
            .skip(1)
            .filter(|unit| !unit.builtin && unit.package() == main.package())
        {
            for other in package_names(unit) {
                let name = unit.slice(other);
                let Some(span) = names.remove(name) else { continue };
                let what = format!("`{name}`, which the imported `{}` defines too", unit.source.path.file_name());
                let lint = self.refuse(&DEFINED_IN_IMPORT, name, span, what);
                lint.finding
                    .marks
                    .push(Mark { side: None, at: unit.at(other), label: "defined here too".to_owned() });
            }
        }
    }

    /// protoc sees only direct imports and what those import publicly.
    pub(super) fn imported_types(&mut self) {
        let (units, main) = (&self.schema.units, self.schema.main());
        let mut visible: HashSet<usize> = [0].into_iter().collect();
        let mut pending: Vec<usize> = main.imports.iter().flatten().copied().collect();
        while let Some(unit) = pending.pop() {
            if visible.insert(unit) {
                let imports = units[unit].file.imports.iter().zip(&units[unit].imports);
                pending.extend(imports.filter(|(import, _)| import.public).filter_map(|(_, unit)| *unit));
            }
        }
        let has_copy = |builtin: &Unit| {
            let names: Vec<_> = builtin.top_level_names().map(|name| builtin.slice(name)).collect();
            let mut namesakes = units.iter().filter(|unit| !unit.builtin && unit.package() == builtin.package());
            namesakes.any(|unit| unit.top_level_names().any(|name| names.contains(&unit.slice(name))))
        };
        let mut seen = HashSet::default();
        for (position, used) in main.file.type_names.iter().enumerate() {
            let name = used.name.text(main.text());
            match main.target(position).map(Target::unit) {
                // The registry takes a built-in for its copy, and protoc takes the copy.
                Some(unit) if !visible.contains(&unit) && units[unit].builtin && has_copy(&units[unit]) => {
                    visible.insert(unit);
                }
                Some(unit) if visible.insert(unit) => {
                    let file = &units[unit].source.path;
                    let what = format!("`{name}` without an import of `{}`", file.file_name());
                    let lint = self.refuse(&NOT_IMPORTED, name.to_owned(), used.name.span, what);
                    if units[unit].builtin {
                        lint.cause = Cause::NotImported(file.to_string());
                    }
                }
                None if !main.lacks_import && seen.insert(name) => {
                    self.refuse(&UNKNOWN_TYPE, name.to_owned(), used.name.span, format!("the unknown type `{name}`"));
                }
                _ => {}
            }
        }
    }
}

/// The names that a file adds to its package. Those of an enum's values stand beside the enum's own.
fn package_names(unit: &Unit) -> impl Iterator<Item = Span> {
    let enums = unit.file.enums.iter().filter(|declared| declared.parent.is_none());
    unit.top_level_names()
        .chain(enums.flat_map(|declared| &declared.values).map(|value| value.name))
}
