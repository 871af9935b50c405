//! Reads the keys of one schema object. No metaschema applies: only what the registry's loaders check is checked.

use std::sync::OnceLock;

use super::builder::{Builder, Pending};
use super::remarks::URI_HELP;
use super::resolution::Reference;
use crate::base::{Span, nearest, shorten, width};
use crate::formats::document::{Member, Node, Value, literal};
use crate::formats::json_schema::compat::quirks;
use crate::formats::json_schema::model::graph::{Entry, Id, Notes, Operand, Position, Values};
use crate::formats::json_schema::model::table::{Row, Table};
use crate::formats::json_schema::syntax::address::is_uri;
use crate::formats::json_schema::syntax::java_regex;
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword, Keywords, Type};
use crate::formats::json_schema::syntax::pattern::Pattern;
use crate::rules::json as rules;

/// The key being read.
#[derive(Clone, Copy)]
struct Key<'a> {
    owner: Id,
    file: usize,
    draft: Draft,
    member: &'a Member,
}

impl<'a> Builder<'a> {
    pub(super) fn read_object(&mut self, owner: Id, object: &'a Node) {
        let (file, draft) = (self.subschemas[owner].file, self.subschemas[owner].draft);
        let members = object.as_object().unwrap_or_default();
        let only_refers = !draft.is_modern() && object.get("$ref").is_some();
        let has_tuple_under_items = draft <= Draft::V2019 && object.get("items").and_then(Node::as_array).is_some();
        let mut notes = Notes { keys: members.len(), has_tuple_under_items, ..Notes::default() };
        let mut entries = Vec::with_capacity(members.len());
        for member in members {
            let key = Key { owner, file, draft, member };
            let mut add = |keyword, operand| {
                entries.push(Entry { keyword, key_span: member.key_span, value_span: member.node.span, operand });
            };
            match Keyword::named(&member.key).filter(|&keyword| is_read(keyword, draft, &notes)) {
                Some(keyword) if only_refers && keyword != Keyword::Ref && keyword.constrains() => {
                    if keyword != Keyword::Type {
                        notes.ignored.get_or_insert((keyword, member.key_span));
                    }
                }
                Some(keyword) if lacks_companion(keyword, object, draft) => {}
                Some(Keyword::RecursiveRef) => {
                    // Validators follow it, in its one defined form. To the registry it is an unknown key.
                    if member.node.as_str() == Some("#") {
                        add(Keyword::RecursiveRef, self.reference(key, Keyword::RecursiveRef, object, "#"));
                    }
                    self.annotation(key, &mut notes);
                }
                Some(keyword) => {
                    let is_tuple = keyword == Keyword::Items && has_tuple_under_items;
                    if is_tuple && draft.is_modern() {
                        let message = "the registry refuses an array under `items`, which draft 2019-09 allows";
                        let at = self.at(file, member.node.span);
                        let help = "move to draft 2020-12 and `prefixItems`, or stay on draft 7";
                        self.remarks.refuse(rules::INVALID_KEYWORD, at, message.to_owned(), help);
                    }
                    let keyword = if is_tuple { Keyword::PrefixItems } else { keyword };
                    if let Some(operand) = self.operand(key, keyword, object) {
                        add(keyword, operand);
                    }
                    notes.has_unknown_key |= keyword == Keyword::ConnectType;
                }
                None if &*member.key == "dependencies" && !draft.is_modern() && !only_refers => {
                    let (sets, schemas) = self.dependencies(key);
                    add(Keyword::DependentRequired, Operand::NameSets(Table::new(sets)));
                    add(Keyword::DependentSchemas, Operand::Named(Table::new(schemas)));
                }
                None => self.annotation(key, &mut notes),
            }
        }
        entries.shrink_to_fit();
        let subschema = &mut self.subschemas[owner];
        subschema.keywords = Keywords::of(entries.iter().map(|entry| entry.keyword));
        (subschema.entries, subschema.notes) = (entries, notes);
    }

    fn annotation(&mut self, key: Key<'a>, notes: &mut Notes) {
        let Member { key: name, node, .. } = key.member;
        let modern = key.draft.is_modern();
        match &**name {
            "title" | "description" => drop(self.text(key)),
            "$anchor" | "$dynamicAnchor" if modern => drop(self.text(key)),
            "deprecated" if modern => drop(self.flag(key)),
            "default" => notes.has_default = !modern || !matches!(node.value, Value::Null),
            "$schema" | "$vocabulary" => {}
            id if id == key.draft.id_key() => {
                // From 2019-09 on, ids are checked wherever they stand, not only in schemas.
                if self.text(key).is_some_and(|id| !is_uri(id)) && !modern {
                    let at = self.at(key.file, node.span);
                    self.remarks
                        .refuse(rules::INVALID_KEYWORD, at, format!("`{id}` is not a URI"), URI_HELP);
                }
            }
            _ => notes.has_unknown_key = true,
        }
        // The digest tells the members of a union apart, and the main root is never one.
        if key.owner != 0 {
            notes.digest = notes.digest.wrapping_add(literal::digest((name, literal::digest_of(node))));
        }
    }

    fn operand(&mut self, key: Key<'a>, keyword: Keyword, object: &'a Node) -> Option<Operand> {
        use Keyword::*;
        let node = &key.member.node;
        let values =
            |nodes: &[Node]| Operand::Values(Box::new(Values { nodes: nodes.to_vec(), index: OnceLock::new() }));
        Some(match keyword {
            Type => match &node.value {
                Value::Array(names) => {
                    Operand::Types(names.iter().filter_map(|name| self.type_name(key, name)).collect())
                }
                _ => Operand::Type(self.type_name(key, node)?),
            },
            Enum => values(self.expect(key, "an array", node.as_array())?),
            Const => values(std::slice::from_ref(node)),
            ConnectType => node.as_str().map_or(Operand::Flag(false), |text| Operand::Text(text.into())),
            Format => Operand::Text(self.text(key)?.into()),
            Pattern => {
                let text = self.text(key)?;
                Operand::Pattern(self.pattern(key, text, node.span)?)
            }
            UniqueItems | ReadOnly | WriteOnly => Operand::Flag(self.flag(key)?),
            ExclusiveMinimum | ExclusiveMaximum if key.draft == Draft::V4 => {
                Operand::Flag(self.expect(key, "`true` or `false` in draft 4", node.as_bool())?)
            }
            Minimum | Maximum | ExclusiveMinimum | ExclusiveMaximum | MultipleOf => self.number(key, keyword)?,
            // The classic loader keeps these two as it finds them.
            MinContains | MaxContains if !key.draft.is_modern() && node.as_number().is_none() => return None,
            MinContains | MaxContains if !key.draft.is_modern() => self.number(key, keyword)?,
            MinLength | MaxLength | MinItems | MaxItems | MinProperties | MaxProperties | MinContains | MaxContains => {
                self.count(key)?
            }
            Required => Operand::Names(self.names(key, node)?),
            DependentRequired => {
                let sets = self
                    .members(key)?
                    .iter()
                    .filter_map(|set| Some(row(set, self.names(key, &set.node)?)));
                Operand::NameSets(Table::new(sets.collect()))
            }
            Ref | DynamicRef | RecursiveRef => {
                let text = self.text(key)?;
                self.reference(key, keyword, object, text)
            }
            Items if key.draft == Draft::V4 && node.as_bool().is_some() => {
                self.expect(key, "an object or an array in draft 4", None)?
            }
            Items if node.as_array().is_some() => {
                let message = "`items` must be one schema in draft 2020-12, not an array".to_owned();
                self.error(rules::INVALID_KEYWORD, key.file, node.span, message, "write a tuple as `prefixItems`");
                return None;
            }
            Not
            | If
            | Then
            | Else
            | Items
            | AdditionalItems
            | Contains
            | UnevaluatedItems
            | AdditionalProperties
            | PropertyNames
            | UnevaluatedProperties => Operand::Schema(self.child(key, keyword, 0, node)),
            AllOf | AnyOf | OneOf | PrefixItems => {
                let items = self.expect(key, "an array of schemas", node.as_array())?.iter().enumerate();
                Operand::Schemas(items.map(|(index, item)| self.child(key, keyword, index, item)).collect())
            }
            Properties | DependentSchemas | Defs => {
                let members = self.members(key)?.iter().enumerate();
                let rows = members.map(|(index, member)| row(member, self.child(key, keyword, index, &member.node)));
                Operand::Named(Table::new(rows.collect()))
            }
            PatternProperties => {
                let rows = self.members(key)?.iter().enumerate().filter_map(|(index, member)| {
                    let pattern = self.pattern(key, &member.key, member.key_span)?;
                    Some(row(member, (pattern, self.child(key, keyword, index, &member.node))))
                });
                Operand::Patterns(rows.collect())
            }
        })
    }

    /// The reference's text, which stands in until it is linked.
    fn reference(&mut self, key: Key<'a>, keyword: Keyword, holder: &'a Node, text: &'a str) -> Operand {
        let reference =
            Reference { file: key.file, draft: key.draft, keyword, holder, text, span: key.member.node.span };
        self.pending.push_back(Pending { owner: key.owner, reference });
        Operand::Text(text.into())
    }

    /// Splits the classic `dependencies` into its two forms. An empty name set is as absent.
    fn dependencies(&mut self, key: Key<'a>) -> (Vec<Row<Table<()>>>, Vec<Row<Id>>) {
        let (mut sets, mut schemas) = (Vec::new(), Vec::new());
        for member in self.members(key).unwrap_or_default() {
            match &member.node.value {
                Value::Array(names) if names.is_empty() => {}
                Value::Array(_) => sets.extend(self.names(key, &member.node).map(|names| row(member, names))),
                Value::Bool(_) if key.draft == Draft::V4 => {
                    self.mistyped(key.file, "a dependency", "an object or an array in draft 4", &member.node);
                }
                _ => schemas.push(row(member, self.child(key, Keyword::DependentSchemas, schemas.len(), &member.node))),
            }
        }
        (sets, schemas)
    }

    fn child(&mut self, key: Key<'a>, keyword: Keyword, index: usize, node: &'a Node) -> Id {
        self.subschema(key.file, node, Position::Within { parent: key.owner, keyword, index })
    }

    fn type_name(&mut self, key: Key<'a>, node: &Node) -> Option<Type> {
        let Some(name) = node.as_str() else {
            if matches!(node.value, Value::Null) {
                let message = "`type` must name a type, not be null".to_owned();
                self.error(rules::INVALID_KEYWORD, key.file, node.span, message, "write \"null\" in quotes");
            } else {
                self.mistyped(key.file, "`type`", "a type's name or an array of names", node);
            }
            return None;
        };
        let known = Type::named(name);
        if known.is_none() {
            let (name, names) = (shorten(name, width::VALUE), Type::ALL.map(Type::name));
            let help = nearest(&name, names)
                .map_or_else(|| format!("use one of {}", names.join(", ")), |near| format!("did you mean `{near}`?"));
            self.error(rules::INVALID_KEYWORD, key.file, node.span, format!("unknown type `{name}`"), help);
        }
        known
    }

    fn number(&mut self, key: Key<'a>, keyword: Keyword) -> Option<Operand> {
        let node = &key.member.node;
        let digits = self.expect(key, "a number", node.as_number())?;
        let value: f64 = digits.parse().ok()?;
        if keyword == Keyword::MultipleOf && value == 0.0 && !key.draft.is_modern() {
            let message = "`multipleOf` must not be 0".to_owned();
            self.error(rules::INVALID_KEYWORD, key.file, node.span, message, "write a number above 0");
        }
        Some(Operand::Number { value, digits: digits.into() })
    }

    /// The modern loader cuts any number to an integer; the classic one takes nothing else.
    fn count(&mut self, key: Key<'a>) -> Option<Operand> {
        let node = &key.member.node;
        let digits = self.expect(key, "a whole number", node.as_number())?;
        let value: f64 = digits.parse().ok()?;
        if !key.draft.is_modern() && digits.parse::<i32>().is_err() {
            let (name, shown) = (&key.member.key, shorten(digits, width::VALUE));
            let help = "write a number up to 2147483647, with no fraction or exponent";
            if value.fract() == 0.0 {
                let message = format!("the registry takes only a 32-bit integer for `{name}`, not {shown}");
                self.remarks
                    .refuse(rules::INVALID_KEYWORD, self.at(key.file, node.span), message, help);
            } else {
                let message = format!("`{name}` must be a whole number, not {shown}");
                self.error(rules::INVALID_KEYWORD, key.file, node.span, message, help);
            }
        }
        Some(Operand::Number { value: value.trunc(), digits: digits.into() })
    }

    fn names(&mut self, key: Key<'a>, node: &Node) -> Option<Table<()>> {
        let Some(items) = node.as_array() else {
            self.mistyped(key.file, &format!("`{}`", key.member.key), "an array of property names", node);
            return None;
        };
        let rows = items.iter().filter_map(|item| {
            if item.as_str().is_none() {
                self.mistyped(key.file, &format!("a name in `{}`", key.member.key), "a string", item);
            }
            Some(Row { name: item.as_str()?.into(), span: item.span, value: () })
        });
        Some(Table::new(rows.collect()))
    }

    fn pattern(&mut self, key: Key<'a>, text: &str, span: Span) -> Option<Pattern> {
        let pattern = Pattern::new(text);
        let Err(reason) = java_regex::check(text) else { return Some(pattern) };
        let shown = shorten(text, width::NAME);
        let message = if self.profile.has(quirks::REGISTRY_LOADERS) {
            format!("the registry cannot compile the pattern `{shown}`")
        } else {
            format!("the pattern `{shown}` is not a regular expression")
        };
        if !pattern.is_valid() {
            self.error(rules::INVALID_PATTERN, key.file, span, message, reason);
            return None;
        }
        self.remarks
            .refuse(rules::INVALID_PATTERN, self.at(key.file, span), message, reason);
        Some(pattern)
    }

    fn members(&mut self, key: Key<'a>) -> Option<&'a [Member]> {
        self.expect(key, "an object", key.member.node.as_object())
    }

    fn text(&mut self, key: Key<'a>) -> Option<&'a str> {
        self.expect(key, "a string", key.member.node.as_str())
    }

    fn flag(&mut self, key: Key<'a>) -> Option<bool> {
        self.expect(key, "`true` or `false`", key.member.node.as_bool())
    }

    fn expect<T>(&mut self, key: Key<'a>, expected: &str, value: Option<T>) -> Option<T> {
        if value.is_none() {
            self.mistyped(key.file, &format!("`{}`", key.member.key), expected, &key.member.node);
        }
        value
    }
}

/// In 2019-09 a tuple is either the standard's, under `items`, or the registry's, under `prefixItems`.
fn is_read(keyword: Keyword, draft: Draft, notes: &Notes) -> bool {
    match keyword {
        Keyword::AdditionalItems if draft == Draft::V2019 => notes.has_tuple_under_items,
        Keyword::PrefixItems if draft == Draft::V2019 => !notes.has_tuple_under_items,
        _ => keyword.is_read_in(draft),
    }
}

/// The modern loader reads some keywords only as part of another.
fn lacks_companion(keyword: Keyword, object: &Node, draft: Draft) -> bool {
    let companion = match keyword {
        Keyword::Then | Keyword::Else => "if",
        Keyword::MinContains | Keyword::MaxContains => "contains",
        _ => return false,
    };
    draft.is_modern() && object.get(companion).is_none()
}

fn row<T>(member: &Member, value: T) -> Row<T> {
    Row { name: member.key.clone(), span: member.key_span, value }
}
