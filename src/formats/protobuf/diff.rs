//! Every change between two versions, in plain words.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::model::{EnumRef, FieldRef, MessageRef, Schema, Unit};
use super::print::tokens;
use super::syntax::{Form, Numbers, Reserved, Service, Setting};
use crate::base::finding::Difference;

pub(super) fn differences(new: &Schema, old: &Schema) -> Vec<Difference> {
    let mut list = List::default();
    let (before, after) = (old.main(), new.main());
    list.value("syntax", "the syntax", before.file.syntax.describe(), after.file.syntax.describe());
    list.value("package", "the package", before.package().to_owned(), after.package().to_owned());
    let imports = |unit: &Unit| {
        unit.file
            .imports
            .iter()
            .map(|import| format!("import `{}`", import.path))
            .collect()
    };
    list.set("imports", imports(before), imports(after));
    list.options("options", "the file", (before, &before.file.options), (after, &after.file.options));
    for change in
        changes(messages(old), messages(new), |message| identity(message.id.unit, message.unit, message.path()))
    {
        list.message(change);
    }
    for change in changes(extensions(old), extensions(new), |field| (field.owner().path(), field.def.tag)) {
        list.field("extension", change);
    }
    let enums = |schema| Schema::tree_units(schema).flat_map(move |unit| schema.enums(unit));
    for change in changes(enums(old), enums(new), |declared| identity(declared.id.unit, declared.unit, declared.path()))
    {
        list.enumeration(change);
    }
    for change in changes(services(before), services(after), |(unit, service)| unit.slice(service.name)) {
        list.service(change);
    }
    list.0
}

enum Change<T> {
    Added(T),
    Removed(T),
    /// The old one, then the new.
    Kept(T, T),
}

fn changes<T: Copy, K: Eq + Hash>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Vec<Change<T>> {
    let old: Vec<T> = old.collect();
    let mut unmatched: HashMap<K, T> = old.iter().map(|&item| (key(item), item)).collect();
    let pair = |item| {
        unmatched
            .remove(&key(item))
            .map_or(Change::Added(item), |before| Change::Kept(before, item))
    };
    let mut changes: Vec<_> = new.map(pair).collect();
    changes.extend(
        old.into_iter()
            .filter(|&item| unmatched.contains_key(&key(item)))
            .map(Change::Removed),
    );
    changes
}

/// The main file's types stay the same ones when its package changes.
fn identity(index: usize, unit: &Unit, path: String) -> (Option<&str>, String) {
    ((index != 0).then(|| unit.package()), path)
}

fn blocks(schema: &Schema) -> impl Iterator<Item = MessageRef<'_>> {
    schema.tree_units().flat_map(|unit| schema.blocks(unit))
}

fn messages(schema: &Schema) -> impl Iterator<Item = MessageRef<'_>> {
    blocks(schema).filter(|block| !matches!(block.def.form, Form::Map | Form::Extend(_)))
}

fn extensions(schema: &Schema) -> impl Iterator<Item = FieldRef<'_>> {
    blocks(schema)
        .filter(|block| matches!(block.def.form, Form::Extend(_)))
        .flat_map(MessageRef::fields)
}

fn services(unit: &Unit) -> impl Iterator<Item = (&Unit, &Service)> {
    unit.file.services.iter().map(move |service| (unit, service))
}

fn ranges(what: &str, numbers: &Numbers, owner: &str) -> Vec<String> {
    let range = |range: &std::ops::RangeInclusive<i32>| match (range.start(), range.end()) {
        (first, last) if first == last => format!("{what} number {first} in `{owner}`"),
        (first, last) => format!("{what} numbers {first} to {last} in `{owner}`"),
    };
    numbers.ranges().iter().map(range).collect()
}

#[derive(Default)]
struct List(Vec<Difference>);

impl List {
    fn add(&mut self, path: &str, description: String) {
        self.0.push(Difference { path: path.to_owned(), description });
    }

    /// An empty value stands for none.
    fn value(&mut self, path: &str, what: &str, old: String, new: String) {
        let show = |value: String| if value.is_empty() { "none".to_owned() } else { format!("`{value}`") };
        if old != new {
            self.add(path, format!("changed {what} from {} to {}", show(old), show(new)));
        }
    }

    fn set(&mut self, path: &str, old: Vec<String>, new: Vec<String>) {
        for (verb, items, others) in [("added", &new, &old), ("removed", &old, &new)] {
            let others: HashSet<_> = others.iter().collect();
            for item in items.iter().filter(|item| !others.contains(item)) {
                self.add(path, format!("{verb} {item}"));
            }
        }
    }

    fn options(&mut self, path: &str, owner: &str, old: (&Unit, &Vec<Setting>), new: (&Unit, &Vec<Setting>)) {
        let settings = |(unit, options): (&Unit, &Vec<Setting>)| -> Vec<(String, String)> {
            let name = |option: &Setting| unit.slice(option.name).split_whitespace().collect();
            options
                .iter()
                .map(|option| (name(option), tokens(unit.slice(option.value))))
                .collect()
        };
        let (old, new) = (settings(old), settings(new));
        for change in changes(old.iter(), new.iter(), |option| option).iter().filter(|_| old != new) {
            match change {
                Change::Added((name, value)) => self.add(path, format!("set `{name}` of {owner} to `{value}`")),
                Change::Removed((name, _)) if new.iter().all(|option| option.0 != *name) => {
                    self.add(path, format!("removed `{name}` from {owner}"));
                }
                Change::Removed(_) | Change::Kept(..) => {}
            }
        }
    }

    fn reserved(&mut self, path: &str, old: &Reserved, new: &Reserved) {
        let items = |reserved: &Reserved| {
            let mut items = ranges("reserved", &reserved.numbers, path);
            items.extend(reserved.names.iter().map(|name| format!("reserved name `{name}` in `{path}`")));
            items
        };
        self.set(path, items(old), items(new));
    }

    /// A type that comes or goes with an import is told by that import.
    fn declaration(&mut self, verb: &str, kind: &str, path: &str, in_main_file: bool) {
        if in_main_file {
            self.add(path, format!("{verb} {kind} `{path}`"));
        }
    }

    fn message(&mut self, change: Change<MessageRef<'_>>) {
        let (old, new) = match change {
            Change::Added(new) => return self.declaration("added", "message", &new.path(), new.in_main_file()),
            Change::Removed(old) => return self.declaration("removed", "message", &old.path(), old.in_main_file()),
            Change::Kept(old, new) => (old, new),
        };
        let path = new.path();
        for change in changes(old.fields(), new.fields(), |field| field.def.tag) {
            self.field("field", change);
        }
        self.reserved(&path, &old.def.reserved, &new.def.reserved);
        let [before, after] = [old, new].map(|message| ranges("extension", &message.def.extension_ranges, &path));
        self.set(&path, before, after);
        self.options(&path, &format!("`{path}`"), (old.unit, &old.def.options), (new.unit, &new.def.options));
    }

    fn field(&mut self, kind: &str, change: Change<FieldRef<'_>>) {
        let (verb, field) = match change {
            Change::Added(new) => ("added", new),
            Change::Removed(old) => ("removed", old),
            Change::Kept(old, new) => return self.kept_field(old, new),
        };
        let path = field.path().to_string();
        let oneof = field
            .oneof_name()
            .map(|name| format!(", in oneof `{name}`"))
            .unwrap_or_default();
        self.add(&path, format!("{verb} {kind} `{path}` ({}, number {}{oneof})", field.signature(), field.def.tag));
    }

    fn kept_field(&mut self, old: FieldRef<'_>, new: FieldRef<'_>) {
        let path = new.path().to_string();
        if old.name() != new.name() {
            self.add(&path, format!("renamed field `{}` to `{}`", old.path(), new.name()));
        }
        self.value(&path, &format!("the type of `{path}`"), old.signature(), new.signature());
        let [before, after] = [old, new].map(|field| field.oneof_name().unwrap_or_default().to_owned());
        self.value(&path, &format!("the oneof of `{path}`"), before, after);
        self.options(&path, &format!("`{path}`"), (old.unit(), &old.def.options), (new.unit(), &new.def.options));
    }

    fn enumeration(&mut self, change: Change<EnumRef<'_>>) {
        let (old, new) = match change {
            Change::Added(new) => return self.declaration("added", "enum", &new.path(), new.id.unit == 0),
            Change::Removed(old) => return self.declaration("removed", "enum", &old.path(), old.id.unit == 0),
            Change::Kept(old, new) => (old, new),
        };
        let owner = new.path();
        for change in changes(old.values(), new.values(), |(name, _)| name) {
            let (Change::Added((name, value)) | Change::Removed((name, value)) | Change::Kept(_, (name, value))) =
                change;
            let (path, number) = (format!("{owner}.{name}"), value.number);
            match change {
                Change::Added(_) => self.add(&path, format!("added enum value `{path}` (number {number})")),
                Change::Removed(_) => self.add(&path, format!("removed enum value `{path}` (number {number})")),
                Change::Kept((_, before), _) => {
                    self.value(
                        &path,
                        &format!("the number of `{path}`"),
                        before.number.to_string(),
                        number.to_string(),
                    );
                    self.options(&path, &format!("`{path}`"), (old.unit, &before.options), (new.unit, &value.options));
                }
            }
        }
        self.reserved(&owner, &old.def.reserved, &new.def.reserved);
        self.options(&owner, &format!("`{owner}`"), (old.unit, &old.def.options), (new.unit, &new.def.options));
    }

    fn service(&mut self, change: Change<(&Unit, &Service)>) {
        let (old, new) = match change {
            Change::Added((unit, new)) => return self.declaration("added", "service", unit.slice(new.name), true),
            Change::Removed((unit, old)) => return self.declaration("removed", "service", unit.slice(old.name), true),
            Change::Kept(old, new) => (old, new),
        };
        let path = new.0.slice(new.1.name);
        let [before, after] = [old, new].map(|(unit, service)| {
            let signature = |span| tokens(unit.slice(span)).replace("( ", "(").replace(" )", ")");
            let methods = service.methods.iter();
            methods
                .map(|own| format!("method `{path}.{}{}`", unit.slice(own.name), signature(own.signature)))
                .collect()
        });
        self.set(path, before, after);
        self.options(path, &format!("`{path}`"), (old.0, &old.1.options), (new.0, &new.1.options));
    }
}
