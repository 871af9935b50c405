//! Reads JSON values into types, and checks what each definition shows by itself.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::errors::OLDER_PROFILE_ALLOWS;
use crate::base::finding::Finding;
use crate::base::{Name, NameIndex, Profile, Quirk, Source, Span, shorten, width};
use crate::formats::avro::compat::quirks;
use crate::formats::avro::model::name;
use crate::formats::avro::model::{
    Enum, Field, Kind, Named, Place, Primitive, Record, Slot, Type, TypeId, Types, Union, Word,
};
use crate::formats::avro::syntax::names::{defines_name, full_name};
use crate::formats::document::{Member, Node, Value};
use crate::formats::traits::Request;
use crate::rules::{Rule, avro as rules};

const TYPE_KEYS: [&str; 10] =
    ["type", "name", "namespace", "doc", "aliases", "fields", "symbols", "items", "values", "size"];
const FIELD_KEYS: [&str; 6] = ["name", "type", "default", "doc", "aliases", "order"];
/// The longest array that Java allocates.
const LARGEST_FIXED: usize = 2_147_483_639;

/// Whether it matters that a use stands above its definition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    AsWritten,
    /// IDL is registered with each type defined at its first use.
    Any,
}

pub(super) struct Builder<'a> {
    pub(super) sources: &'a [Arc<Source>],
    /// An earlier version, which is read as leniently as can be.
    pub(super) stored: bool,
    pub(super) profile: Profile,
    pub(super) order: Order,
    pub(super) types: Types,
    /// The first definition of each name whose end has been read.
    pub(super) complete: HashMap<Name, TypeId>,
    /// The definitions that are being read, outermost first.
    open: Vec<Name>,
    /// What the current file has added to `complete`.
    pub(super) newly_complete: Vec<(Name, TypeId)>,
    pub(super) pending: Vec<Pending>,
    /// The records that held a pending use when they were read.
    pub(super) open_ended: HashSet<TypeId>,
    pub(super) errors: Vec<Finding>,
    file: usize,
    /// The record and field being read, for the paths of findings.
    context: [&'a str; 2],
}

/// A use of a name that was not complete.
pub(super) struct Pending {
    pub(super) slot: Slot,
    pub(super) written: String,
    pub(super) full: String,
    /// Whether the definition encloses the use.
    pub(super) is_recursive: bool,
}

impl<'a> Builder<'a> {
    pub(super) fn new(sources: &'a [Arc<Source>], request: &Request<'_>, order: Order) -> Self {
        Self {
            sources,
            stored: request.stored,
            profile: request.profile,
            order,
            types: Types::default(),
            complete: HashMap::default(),
            open: Vec::new(),
            newly_complete: Vec::new(),
            pending: Vec::new(),
            open_ended: HashSet::default(),
            errors: Vec::new(),
            file: 0,
            context: ["", ""],
        }
    }

    /// Whether this schema is held to a rule that only some profiles have.
    pub(super) fn enforces(&self, quirk: Quirk) -> bool {
        !self.stored && self.profile.has(quirk)
    }

    pub(super) fn into_types(self) -> Types {
        self.types
    }

    pub(super) fn read(&mut self, file: usize, schema: &'a Node, namespace: &str) -> Slot {
        self.file = file;
        self.schema(schema, namespace)
    }

    fn schema(&mut self, node: &'a Node, namespace: &str) -> Slot {
        match &node.value {
            Value::String(used) => self.use_of(used, node.span, namespace),
            Value::Array(branches) => {
                let branches = branches.iter().map(|branch| self.schema(branch, namespace)).collect();
                self.add(Kind::Union(Union::new(branches)), node.span, None, Vec::new())
            }
            Value::Object(_) => self.object(node, namespace).unwrap_or_else(|| self.unresolved(node.span)),
            other => {
                let help = match other {
                    Value::Null => "write the null type in quotes: \"null\"",
                    _ => "a type is a name in quotes, an object with a `type`, or an array for a union",
                };
                self.refuse(rules::MALFORMED, node.span, format!("expected a type, found {}", node.kind()), help);
                self.unresolved(node.span)
            }
        }
    }

    fn object(&mut self, node: &'a Node, namespace: &str) -> Option<Slot> {
        let help = "write a union or a nested definition without the surrounding `{\"type\": ...}`";
        let kind_node = self.required(node, "type", "a schema")?;
        let Some(kind) = kind_node.as_str() else {
            let message = format!("the `type` of a schema must be a string, not {}", kind_node.kind());
            self.refuse(rules::MALFORMED, kind_node.span, message, help);
            return None;
        };
        let unnamed = match kind {
            "array" => Kind::Array(self.inner_schema(node, "items", "an array", namespace)?),
            "map" => Kind::Map(self.inner_schema(node, "values", "a map", namespace)?),
            _ if defines_name(kind) => return self.definition(node, kind, namespace),
            _ => match Primitive::named(kind) {
                Some(primitive) => Kind::Primitive(primitive),
                None => return Some(self.use_of(kind, node.span, namespace)),
            },
        };
        Some(self.add(unnamed, node.span, None, properties(node, &TYPE_KEYS, None)))
    }

    fn inner_schema(&mut self, node: &'a Node, key: &str, owner: &str, namespace: &str) -> Option<Slot> {
        let inner = self.required(node, key, owner)?;
        Some(self.schema(inner, namespace))
    }

    fn use_of(&mut self, used: &str, span: Span, namespace: &str) -> Slot {
        if let Some(primitive) = Primitive::named(used) {
            return self.add(Kind::Primitive(primitive), span, None, Vec::new());
        }
        let full = self.full_name_of_use(used, namespace);
        if let Some(&id) = self.complete.get(&*full) {
            return Slot { id, place: self.place(span) };
        }
        let slot = self.unresolved(span);
        let is_recursive = self.is_open(&full);
        self.pending
            .push(Pending { slot, written: used.to_owned(), full, is_recursive });
        slot
    }

    /// A name without a dot is in the enclosing namespace, unless it is known so far only without a namespace.
    fn full_name_of_use(&self, used: &str, namespace: &str) -> String {
        let counts_open = self.profile.has(quirks::DEFINITION_BEFORE_USE);
        // The parser that has this quirk completes a use as it does a definition, so it takes `.Name` too.
        let qualified = if counts_open {
            name::of_definition(used, namespace)
        } else {
            name::qualify(used, namespace)
        };
        let is_known = |full: &str| self.complete.contains_key(full) || counts_open && self.is_open(full);
        if self.order == Order::AsWritten && !is_known(&qualified) && is_known(used) {
            used.to_owned()
        } else {
            qualified
        }
    }

    fn is_open(&self, full_name: &str) -> bool {
        self.open.iter().any(|open| **open == *full_name)
    }

    fn definition(&mut self, node: &'a Node, kind: &str, enclosing: &str) -> Option<Slot> {
        let (written, span) = self.name_of(node, &format!("this {kind}"))?;
        let full = Word { text: full_name(node, enclosing)?.into(), span };
        let outer = std::mem::replace(&mut self.context, [name::simple(written), ""]);
        self.check_full_name(node, written, &full);
        let namespace = name::namespace(&full.text);
        let mut aliases = self.aliases(node);
        for alias in &mut aliases {
            self.check_name(name::simple(&alias.text), alias.span, "alias");
            let keeps_dot = !namespace.is_empty() && self.profile.has(quirks::ALIAS_KEEPS_LEADING_DOT);
            let complete = if keeps_dot { name::qualify } else { name::of_definition };
            alias.text = complete(&alias.text, namespace).into();
        }
        self.open.push(full.text.clone());
        let content = match kind {
            "enum" => self.enumeration(node),
            "fixed" => self.fixed(node),
            _ => self.record(node, kind == "error", namespace),
        };
        self.open.pop();
        self.context = outer;
        let properties = properties(node, &TYPE_KEYS, (kind == "enum").then_some("default"));
        let named = Named { full, aliases, doc: doc(node) };
        let slot = self.add(content.unwrap_or(Kind::Unresolved), node.span, Some(Box::new(named)), properties);
        self.define(slot.id);
        Some(slot)
    }

    fn record(&mut self, node: &'a Node, is_error: bool, namespace: &str) -> Option<Kind> {
        let fields = self.list(node, "fields", "a record")?;
        let fields: Vec<Field> = fields.iter().filter_map(|field| self.field(field, namespace)).collect();
        self.context[1] = "";
        self.check_distinct(fields.iter().map(|field| &field.name), "field");
        Some(Kind::Record(Record { fields, is_error, index: NameIndex::default() }))
    }

    fn field(&mut self, node: &'a Node, namespace: &str) -> Option<Field> {
        self.context[1] = "";
        if node.as_object().is_none() {
            let message = format!("a field must be an object, not {}", node.kind());
            self.refuse(rules::MALFORMED, node.span, message, "write it as {\"name\": ..., \"type\": ...}");
            return None;
        }
        let (name, span) = self.name_of(node, "a field")?;
        self.context[1] = name;
        self.check_name(name, span, "field name");
        let slot = self.inner_schema(node, "type", "a field", namespace)?;
        Some(Field {
            name: Word { text: name.into(), span },
            place: self.place(node.span),
            slot,
            default: node.get("default").cloned(),
            aliases: self.aliases(node),
            order: node.get("order").and_then(|order| self.sort_order(order)),
            doc: doc(node),
            properties: properties(node, &FIELD_KEYS, None),
        })
    }

    fn sort_order(&mut self, node: &Node) -> Option<&'static str> {
        let is = |order: &&str| {
            node.as_str()
                .is_some_and(|written| written.to_uppercase() == order.to_uppercase())
        };
        let order = ["ascending", "descending", "ignore"].into_iter().find(is);
        if order.is_none() {
            let message = "`order` must be \"ascending\", \"descending\" or \"ignore\"".to_owned();
            self.refuse(rules::MALFORMED, node.span, message, "choose one of the three, or leave `order` out");
        }
        order.filter(|&order| order != "ascending")
    }

    fn enumeration(&mut self, node: &Node) -> Option<Kind> {
        let symbols = self.list(node, "symbols", "an enum")?;
        let symbols = self.words(symbols, "a symbol");
        for symbol in &symbols {
            self.check_name(&symbol.text, symbol.span, "symbol");
        }
        self.check_distinct(symbols.iter(), "symbol");
        let mut enumeration = Enum { symbols, default: None, index: NameIndex::default() };
        if let Some((default, span)) = node.get("default").and_then(|node| Some((node.as_str()?, node.span))) {
            enumeration.default = enumeration.position(default);
            if enumeration.default.is_none() {
                let message =
                    format!("the enum's default `{}` is not one of its symbols", shorten(default, width::NAME));
                self.refuse(rules::INVALID_DEFAULT, span, message, "add it to the symbols, or name one of them");
            }
        }
        Some(Kind::Enum(enumeration))
    }

    fn fixed(&mut self, node: &Node) -> Option<Kind> {
        let written = self.required(node, "size", "a fixed")?;
        let size = written
            .as_number()
            .and_then(|digits| usize::try_from(digits.parse::<i64>().ok()?).ok());
        let size = size.filter(|&size| size <= LARGEST_FIXED);
        if size.is_none() {
            let message = format!("`size` must be a whole number from 0 to {LARGEST_FIXED}");
            self.refuse(rules::MALFORMED, written.span, message, "write the number of bytes in plain digits");
        }
        size.map(Kind::Fixed)
    }

    fn aliases(&mut self, node: &Node) -> Vec<Word> {
        if node.get("aliases").is_none() {
            return Vec::new();
        }
        let aliases = self.list(node, "aliases", "it").unwrap_or_default();
        self.words(aliases, "an alias")
    }

    fn words(&mut self, nodes: &[Node], what: &str) -> Vec<Word> {
        let word = |node: &Node| Some(Word { text: self.string(node, what)?.into(), span: node.span });
        nodes.iter().filter_map(word).collect()
    }

    fn name_of(&mut self, node: &'a Node, owner: &str) -> Option<(&'a str, Span)> {
        let name = self.required(node, "name", owner)?;
        Some((self.string(name, "`name`")?, name.span))
    }

    fn string<'n>(&mut self, node: &'n Node, what: &str) -> Option<&'n str> {
        if node.as_str().is_none() {
            let message = format!("{what} must be a string, not {}", node.kind());
            self.refuse(rules::MALFORMED, node.span, message, "write a name in double quotes");
        }
        node.as_str()
    }

    fn list<'n>(&mut self, node: &'n Node, key: &str, owner: &str) -> Option<&'n [Node]> {
        let list = self.required(node, key, owner)?;
        if list.as_array().is_none() {
            let message = format!("`{key}` must be an array, not {}", list.kind());
            self.refuse(rules::MALFORMED, list.span, message, "write the list in square brackets");
        }
        list.as_array()
    }

    fn required<'n>(&mut self, node: &'n Node, key: &str, owner: &str) -> Option<&'n Node> {
        let value = node.get(key);
        if value.is_none() {
            let opening = Span::new(node.span.start(), node.span.start() + 1);
            let span = node.get("name").or(node.get("type")).map_or(opening, |telling| telling.span);
            self.refuse(rules::MALFORMED, span, format!("{owner} needs `{key}`"), &format!("add the key \"{key}\""));
        }
        value
    }

    fn check_full_name(&mut self, node: &Node, written: &str, full: &Word) {
        self.check_name(name::simple(&full.text), full.span, "type name");
        if Primitive::named(&full.text).is_some() {
            let message = format!("a type may not be named `{}`, like a primitive", full.text);
            self.refuse(rules::INVALID_NAME, full.span, message, "choose another name, or give it a namespace");
        }
        let key = if written.contains('.') { "name" } else { "namespace" };
        // An inherited namespace was checked where it is written.
        let Some(written_at) = node.get(key).filter(|value| value.as_str().is_some()) else { return };
        let namespace = name::namespace(&full.text);
        let is_valid = namespace.is_empty() || namespace.is_ascii() && namespace.split('.').all(name::is_valid);
        if !is_valid && self.enforces(quirks::STRICT_NAMES) {
            let message = format!("`{}` is not a valid namespace", shorten(namespace, width::NAME));
            let help = "between its dots use only ASCII letters, digits and `_`, and start no part with a digit";
            self.refuse(rules::INVALID_NAME, written_at.span, message, &format!("{help}; {OLDER_PROFILE_ALLOWS}"));
        }
    }

    fn check_name(&mut self, name: &str, span: Span, what: &str) {
        const HELP: &str = "use only ASCII letters, digits and `_`, and do not start with a digit";
        let help = if !name::is_valid(name) {
            HELP.to_owned()
        } else if !name.is_ascii() && self.enforces(quirks::STRICT_NAMES) {
            format!("{HELP}; {OLDER_PROFILE_ALLOWS}")
        } else {
            return;
        };
        let message = format!("`{}` is not a valid {what}", shorten(name, width::NAME));
        self.refuse(rules::INVALID_NAME, span, message, &help);
    }

    fn check_distinct<'w>(&mut self, words: impl ExactSizeIterator<Item = &'w Word>, what: &str) {
        let mut seen = HashSet::with_capacity_and_hasher(words.len(), Default::default());
        for word in words.filter(|word| !seen.insert(&word.text)) {
            let message = format!("{what} `{}` is listed twice", shorten(&word.text, width::NAME));
            self.refuse(rules::DUPLICATE_NAME, word.span, message, "remove or rename one of the two");
        }
    }

    fn refuse(&mut self, rule: Rule, span: Span, message: String, help: &str) {
        let path = self.context.join(".");
        let finding = Finding::new(rule, path.trim_end_matches('.'), message);
        let source = &self.sources[self.file];
        let detail = shorten(source.text.get(span.range()).unwrap_or_default(), width::NAME);
        self.errors.push(finding.detail(detail).at(source.at(span), "here").help(help));
    }

    fn unresolved(&mut self, span: Span) -> Slot {
        self.add(Kind::Unresolved, span, None, Vec::new())
    }

    fn add(&mut self, kind: Kind, span: Span, named: Option<Box<Named>>, properties: Vec<Member>) -> Slot {
        let place = self.place(span);
        Slot { id: self.types.add(Type { kind, place, named, properties }), place }
    }

    fn place(&self, span: Span) -> Place {
        Place { file: self.file, span }
    }
}

fn doc(node: &Node) -> Option<Box<str>> {
    node.get("doc")?.as_str().map(Box::from)
}

fn properties(node: &Node, reserved: &[&str], also_reserved: Option<&str>) -> Vec<Member> {
    let free = |member: &&Member| !reserved.contains(&&*member.key) && also_reserved != Some(&member.key);
    node.as_object().into_iter().flatten().filter(free).cloned().collect()
}
