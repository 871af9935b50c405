//! Every change between two versions, harmless ones too.

use std::hash::Hash;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::model::{EnumRef, FieldRef, MessageRef, Schema, Unit};
use super::print::tokens;
use super::syntax::{Form, Label, Numbers, Reserved, Service, Setting, comment_of, text_around};
use crate::base::change::{Change, ChangeKind, Element, ElementKind, Property};
use crate::base::{Location, PathStep, SchemaPath, Value};

pub(super) fn changes(new: &Schema, old: &Schema) -> Vec<Change> {
    let schemas = Kept { old, new };
    let mut list = Changes::default();
    list.file(schemas.map(Schema::main));
    let message_key = |message: MessageRef<'_>| type_key(message.id.unit, message.unit, message.path());
    for pairing in pair(schemas.map(messages), message_key) {
        list.message(pairing);
    }
    for pairing in pair(schemas.map(extensions), |field| (field.owner().path(), field.def.tag)) {
        list.field(ElementKind::Extension, pairing);
    }
    for pairing in pair(schemas.map(enums), |declared| type_key(declared.id.unit, declared.unit, declared.path())) {
        list.enumeration(pairing);
    }
    for pairing in pair(schemas.map(services), |(unit, service)| unit.slice(service.name)) {
        list.service(pairing);
    }
    list.0
}

/// Something that both versions have.
#[derive(Clone, Copy)]
struct Kept<T> {
    old: T,
    new: T,
}

impl<T> Kept<T> {
    fn map<U>(self, convert: impl Fn(T) -> U) -> Kept<U> {
        Kept { old: convert(self.old), new: convert(self.new) }
    }
}

enum Pairing<T> {
    Added(T),
    Removed(T),
    Kept(Kept<T>),
}

/// The new items in their order, then the removed ones.
fn pair<T: Copy, K: Eq + Hash>(items: Kept<Vec<T>>, key: impl Fn(T) -> K) -> Vec<Pairing<T>> {
    let mut unpaired: HashMap<K, T> = items.old.iter().map(|&item| (key(item), item)).collect();
    let mut pairings = Vec::new();
    for new in items.new {
        pairings.push(match unpaired.remove(&key(new)) {
            Some(old) => Pairing::Kept(Kept { old, new }),
            None => Pairing::Added(new),
        });
    }
    pairings.extend(
        items
            .old
            .into_iter()
            .filter(|&item| unpaired.contains_key(&key(item)))
            .map(Pairing::Removed),
    );
    pairings
}

/// The main file's types stay the same ones when its package changes.
fn type_key(unit_index: usize, unit: &Unit, path: String) -> (Option<String>, String) {
    ((unit_index != 0).then(|| unit.package().to_owned()), path)
}

fn blocks(schema: &Schema) -> impl Iterator<Item = MessageRef<'_>> {
    schema.tree_units().flat_map(|unit| schema.blocks(unit))
}

fn messages(schema: &Schema) -> Vec<MessageRef<'_>> {
    blocks(schema)
        .filter(|block| !matches!(block.def.form, Form::Map | Form::Extend(_)))
        .collect()
}

fn extensions(schema: &Schema) -> Vec<FieldRef<'_>> {
    let extend_blocks = blocks(schema).filter(|block| matches!(block.def.form, Form::Extend(_)));
    extend_blocks.flat_map(MessageRef::fields).collect()
}

fn enums(schema: &Schema) -> Vec<EnumRef<'_>> {
    schema.tree_units().flat_map(|unit| schema.enums(unit)).collect()
}

fn services(schema: &Schema) -> Vec<(&Unit, &Service)> {
    schema
        .main()
        .file
        .services
        .iter()
        .map(|service| (schema.main(), service))
        .collect()
}

/// Pairs members by name, and those that are left by number.
fn pair_members<'a, T: Copy>(
    members: Kept<Vec<T>>,
    name: impl Fn(T) -> &'a str,
    number: impl Fn(T) -> i32,
) -> Vec<Pairing<T>> {
    let names = |members: &[T]| members.iter().map(|&member| name(member)).collect::<HashSet<_>>();
    let (old_names, new_names) = (names(&members.old), names(&members.new));
    pair(members, |member| {
        if old_names.contains(name(member)) && new_names.contains(name(member)) {
            (Some(name(member)), 0)
        } else {
            (None, number(member))
        }
    })
}

fn ranges(numbers: &Numbers) -> Vec<String> {
    let text = |range: &RangeInclusive<i32>| match (range.start(), range.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first} to {last}"),
    };
    numbers.ranges().iter().map(text).collect()
}

/// Source text, or `None` for the empty text.
fn written(text: &str) -> Option<Value> {
    if text.is_empty() { None } else { Some(Value::Symbol(text.into())) }
}

/// A place in the schema, and where each version has it.
struct Place {
    path: SchemaPath,
    at: Kept<Location>,
}

#[derive(Default)]
struct Changes(Vec<Change>);

impl Changes {
    fn push(&mut self, place: &Place, kind: ChangeKind) {
        let change = Change::new(place.path.clone(), kind);
        self.0.push(change.in_old(place.at.old.clone()).in_new(place.at.new.clone()));
    }

    fn added(&mut self, path: SchemaPath, element: Element, at: Location) {
        self.0.push(Change::new(path, ChangeKind::Added(element)).in_new(at));
    }

    fn removed(&mut self, path: SchemaPath, element: Element, at: Location) {
        self.0.push(Change::new(path, ChangeKind::Removed(element)).in_old(at));
    }

    fn attribute(&mut self, place: &Place, name: &str, values: Kept<Option<Value>>) {
        if values.old != values.new {
            self.push(place, ChangeKind::AttributeChanged { name: name.to_owned(), from: values.old, to: values.new });
        }
    }

    /// Elements that are nothing but their names.
    fn set(&mut self, place: &Place, kind: ElementKind, names: &Kept<Vec<String>>) {
        for pairing in pair(Kept { old: names.old.iter().collect(), new: names.new.iter().collect() }, |name| name) {
            match pairing {
                Pairing::Added(name) => self.push(place, ChangeKind::Added(Element::new(kind, name))),
                Pairing::Removed(name) => self.push(place, ChangeKind::Removed(Element::new(kind, name))),
                Pairing::Kept(_) => {}
            }
        }
    }

    fn file(&mut self, units: Kept<&Unit>) {
        let place = Place { path: SchemaPath::default(), at: units.map(Unit::heading) };
        self.attribute(&place, "syntax", units.map(|unit| written(&unit.file.syntax.describe())));
        self.attribute(&place, "package", units.map(|unit| written(unit.package())));
        let imports = units.map(|unit| unit.file.imports.iter().map(|import| import.path.clone()).collect());
        self.set(&place, ElementKind::Import, &imports);
        self.options(&place, units.map(|unit| (unit, &unit.file.options[..])));
    }

    /// A field's `default` is told as its default.
    fn options(&mut self, place: &Place, options: Kept<(&Unit, &[Setting])>) {
        let values = options.map(|(unit, options)| {
            let mut names = Vec::new();
            let mut values: HashMap<String, String> = HashMap::default();
            for option in options.iter().filter(|option| unit.slice(option.name) != "default") {
                let (name, value): (String, _) =
                    (unit.slice(option.name).split_whitespace().collect(), tokens(unit.slice(option.value)));
                // A repeated option is set once for each of its values.
                if let Some(earlier) = values.get_mut(&name) {
                    *earlier += &format!(", {value}");
                } else {
                    names.push(name.clone());
                    values.insert(name, value);
                }
            }
            (names, values)
        });
        let Kept { old: (old_names, old), new: (new_names, new) } = values;
        for name in new_names.iter().chain(old_names.iter().filter(|name| !new.contains_key(*name))) {
            self.attribute(place, name, Kept { old: &old, new: &new }.map(|values| written(values.get(name)?)));
        }
    }

    fn reserved(&mut self, place: &Place, reserved: Kept<&Reserved>) {
        self.set(place, ElementKind::ReservedNumber, &reserved.map(|reserved| ranges(&reserved.numbers)));
        self.set(place, ElementKind::ReservedName, &reserved.map(|reserved| reserved.names.clone()));
    }

    /// A type that comes or goes with an import is told by that import.
    fn message(&mut self, pairing: Pairing<MessageRef<'_>>) {
        let element = |message: MessageRef<'_>| Element::new(ElementKind::Message, message.path());
        let messages = match pairing {
            Pairing::Kept(messages) => messages,
            Pairing::Added(new) if new.in_main_file() => return self.added(new.path().into(), element(new), new.at()),
            Pairing::Removed(old) if old.in_main_file() => {
                return self.removed(old.path().into(), element(old), old.at());
            }
            Pairing::Added(_) | Pairing::Removed(_) => return,
        };
        let fields = messages.map(|message| message.fields().collect());
        for pairing in pair_members(fields, FieldRef::name, |field| field.def.tag) {
            self.field(ElementKind::Field, pairing);
        }
        let place = Place { path: messages.new.path().into(), at: messages.map(MessageRef::at) };
        self.reserved(&place, messages.map(|message| &message.def.reserved));
        self.set(&place, ElementKind::ExtensionRange, &messages.map(|message| ranges(&message.def.extension_ranges)));
        self.options(&place, messages.map(|message| (message.unit, &message.def.options[..])));
    }

    fn field(&mut self, kind: ElementKind, pairing: Pairing<FieldRef<'_>>) {
        let element = |field: FieldRef<'_>| {
            let mut element = Element::new(kind, field.path().as_str())
                .with(Property::Type(field.signature()))
                .with(Property::Number(field.def.tag.into()));
            element
                .properties
                .extend(field.oneof_name().map(|name| Property::Oneof(name.to_owned())));
            element
        };
        match pairing {
            Pairing::Added(new) => self.added(new.path(), element(new), new.at()),
            Pairing::Removed(old) => self.removed(old.path(), element(old), old.at()),
            Pairing::Kept(fields) => self.kept_field(kind, fields),
        }
    }

    fn kept_field(&mut self, kind: ElementKind, fields @ Kept { old, new }: Kept<FieldRef<'_>>) {
        let place = Place { path: new.path(), at: fields.map(FieldRef::at) };
        if old.name() != new.name() {
            self.push(&place, ChangeKind::Renamed { kind, from: old.name().to_owned(), to: new.name().to_owned() });
        }
        self.attribute(&place, "number", fields.map(|field| Some(i64::from(field.def.tag).into())));
        match (old.label(), new.label(), old.type_name() == new.type_name()) {
            (None | Some(Label::Optional), Some(Label::Required), true) => self.push(&place, ChangeKind::MadeRequired),
            (Some(Label::Required), None | Some(Label::Optional), true) => self.push(&place, ChangeKind::MadeOptional),
            (old_label, new_label, true) if old_label == new_label => {}
            _ => self.push(&place, ChangeKind::TypeChanged { from: old.signature(), to: new.signature() }),
        }
        self.attribute(&place, "oneof", fields.map(|field| written(field.oneof_name()?)));
        let defaults = fields.map(|field| {
            let text = field.setting("default")?;
            field.default_value().or_else(|| written(text))
        });
        if defaults.old.as_ref().map(Value::to_string) != defaults.new.as_ref().map(Value::to_string) {
            self.push(&place, ChangeKind::DefaultChanged { from: defaults.old, to: defaults.new });
        }
        self.options(&place, fields.map(|field| (field.unit(), &field.def.options[..])));
        let texts = fields.map(|field| text_around(field.def, field.unit().text()));
        if texts.old == texts.new {
            return;
        }
        let comments = fields.map(|field| comment_of(field.def, field.unit().text()));
        if comments.old != comments.new {
            self.push(&place, ChangeKind::DocChanged { from: comments.old, to: comments.new });
        }
    }

    fn enumeration(&mut self, pairing: Pairing<EnumRef<'_>>) {
        let element = |declared: EnumRef<'_>| Element::new(ElementKind::Enum, declared.path());
        let enums = match pairing {
            Pairing::Kept(enums) => enums,
            Pairing::Added(new) if new.id.unit == 0 => return self.added(new.path().into(), element(new), new.at()),
            Pairing::Removed(old) if old.id.unit == 0 => {
                return self.removed(old.path().into(), element(old), old.at());
            }
            Pairing::Added(_) | Pairing::Removed(_) => return,
        };
        self.enum_values(enums);
        let place = Place { path: enums.new.path().into(), at: enums.map(EnumRef::at) };
        self.reserved(&place, enums.map(|declared| &declared.def.reserved));
        self.options(&place, enums.map(|declared| (declared.unit, &declared.def.options[..])));
    }

    fn enum_values(&mut self, enums: Kept<EnumRef<'_>>) {
        let owner = SchemaPath::named(enums.new.path());
        let path = |name: &str| owner.then(PathStep::Declaration(name.into()));
        let element = |name: &str, number: i32| {
            Element::new(ElementKind::EnumValue, path(name).as_str()).with(Property::Number(number.into()))
        };
        let values = enums.map(|declared| declared.def.values.iter().map(|value| (declared.unit, value)).collect());
        for pairing in pair_members(values, |(unit, value)| unit.slice(value.name), |(_, value)| value.number) {
            match pairing {
                Pairing::Added((unit, value)) => {
                    let name = unit.slice(value.name);
                    self.added(path(name), element(name, value.number), unit.at(value.name));
                }
                Pairing::Removed((unit, value)) => {
                    let name = unit.slice(value.name);
                    self.removed(path(name), element(name, value.number), unit.at(value.name));
                }
                Pairing::Kept(values) => {
                    let names = values.map(|(unit, value)| unit.slice(value.name).to_owned());
                    let place = Place { path: path(&names.new), at: values.map(|(unit, value)| unit.at(value.name)) };
                    if names.old != names.new {
                        self.push(
                            &place,
                            ChangeKind::Renamed { kind: ElementKind::EnumValue, from: names.old, to: names.new },
                        );
                    }
                    self.attribute(&place, "number", values.map(|(_, value)| Some(i64::from(value.number).into())));
                    self.options(&place, values.map(|(unit, value)| (unit, &value.options[..])));
                }
            }
        }
    }

    fn service(&mut self, pairing: Pairing<(&Unit, &Service)>) {
        let (Pairing::Added((unit, service))
        | Pairing::Removed((unit, service))
        | Pairing::Kept(Kept { new: (unit, service), .. })) = pairing;
        let (name, at) = (unit.slice(service.name), unit.at(service.name));
        let services = match pairing {
            Pairing::Added(_) => return self.added(name.into(), Element::new(ElementKind::Service, name), at),
            Pairing::Removed(_) => return self.removed(name.into(), Element::new(ElementKind::Service, name), at),
            Pairing::Kept(services) => services,
        };
        let methods = services.map(|(unit, service)| {
            let signature = |span| tokens(unit.slice(span)).replace("( ", "(").replace(" )", ")");
            let methods = service.methods.iter();
            methods
                .map(|method| format!("{name}.{}{}", unit.slice(method.name), signature(method.signature)))
                .collect()
        });
        let place = Place { path: name.into(), at: services.map(|(unit, service)| unit.at(service.name)) };
        self.set(&place, ElementKind::Method, &methods);
        self.options(&place, services.map(|(unit, service)| (unit, &service.options[..])));
    }
}
