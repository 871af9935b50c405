//! The fields and values of a schema's messages, in the same terms for every format. Consumers and migrations
//! name fields by it.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::domain::Domain;
use crate::base::{Location, Name, Value, limits};

/// A place among a structure's parts.
pub(crate) type PartId = usize;

pub(crate) struct Structure {
    /// The whole message first.
    parts: Vec<Part>,
}

/// One type. A named type is one part, however many fields hold it.
pub(crate) struct Part {
    pub(crate) form: Form,
    /// What the paths of findings call it. A JSON object may be made of several definitions.
    pub(crate) names: Vec<String>,
    pub(crate) at: Location,
    /// A value to show, where not every value of its form is valid.
    pub(crate) example: Option<Value>,
    /// JSON may write it as a string, as it does a timestamp or a 64-bit number.
    pub(crate) has_text_form: bool,
    pub(crate) domain: Domain,
}

pub(crate) enum Form {
    /// Nothing is declared of it.
    Any,
    Scalar(Scalar),
    Symbols(Vec<Symbol>),
    List(PartId),
    Map(PartId),
    Union(Vec<PartId>),
    Record(Vec<Field>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    Null,
    Boolean,
    Integer,
    Number,
    Text,
    Bytes,
}

pub(crate) struct Symbol {
    pub(crate) value: Value,
    /// What Protobuf sends in its place.
    pub(crate) number: Option<i32>,
    pub(crate) at: Location,
}

pub(crate) struct Field {
    pub(crate) name: Name,
    /// Avro's aliases, or Protobuf's JSON name.
    pub(crate) aliases: Vec<Name>,
    /// What Protobuf sends in its name's place.
    pub(crate) number: Option<i32>,
    pub(crate) part: PartId,
    pub(crate) at: Location,
    /// Every message of a writer has a value for it.
    pub(crate) is_always_sent: bool,
    /// A reader fails without it.
    pub(crate) is_needed: bool,
    /// Avro's default, or the zero that Protobuf leaves out of a message.
    pub(crate) default: Option<Value>,
    /// The position of its Protobuf oneof.
    pub(crate) oneof: Option<usize>,
}

/// Numbers the keys of the parts that are yet to be described.
pub(super) struct Numbering<Key> {
    keys: Vec<Key>,
    ids: HashMap<Key, PartId>,
}

impl<Key: Clone + Eq + Hash> Numbering<Key> {
    pub(super) fn id(&mut self, key: Key) -> PartId {
        *self.ids.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.keys.len() - 1
        })
    }
}

impl Part {
    pub(super) fn new(form: Form, at: Location) -> Self {
        Self { form, names: Vec::new(), at, example: None, has_text_form: false, domain: Domain::default() }
    }

    /// Empty unless it is a record.
    pub(crate) fn fields(&self) -> &[Field] {
        if let Form::Record(fields) = &self.form { fields } else { &[] }
    }

    pub(crate) fn is_record(&self) -> bool {
        matches!(self.form, Form::Record(_))
    }

    /// Whether it is the whole of a JSON Schema, or a reference to that.
    pub(crate) fn is_json_root(&self) -> bool {
        self.domain.subschemas.first() == Some(&0)
    }

    /// A JSON definition is a part of its own behind each reference to it.
    pub(crate) fn shares_definition(&self, other: &Self) -> bool {
        self.domain.subschemas.iter().any(|id| other.domain.subschemas.contains(id))
    }
}

impl Structure {
    pub(crate) const ROOT: PartId = 0;

    /// `None` if there are more parts than the limit, as when the unions of a JSON Schema multiply.
    pub(super) fn build<Key: Clone + Eq + Hash>(
        root: Key,
        mut describe: impl FnMut(&Key, &mut Numbering<Key>) -> Part,
    ) -> Option<Self> {
        let mut numbering = Numbering { keys: Vec::new(), ids: HashMap::default() };
        numbering.id(root);
        let mut parts = Vec::new();
        while let Some(key) = numbering.keys.get(parts.len()).cloned() {
            if numbering.keys.len() > limits::STRUCTURE_PARTS {
                return None;
            }
            parts.push(describe(&key, &mut numbering));
        }
        Some(Self { parts })
    }

    pub(crate) fn part(&self, id: PartId) -> &Part {
        &self.parts[id]
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = (PartId, &Part)> {
        self.parts.iter().enumerate()
    }

    /// The branches of a union, or else the part itself.
    pub(crate) fn alternatives(&self, id: PartId) -> Vec<PartId> {
        let mut ids = self.reach(&[id], false);
        ids.retain(|&id| !matches!(self.part(id).form, Form::Union(_)));
        ids
    }

    /// `starts`, and all that lies in their lists, maps and unions.
    pub(crate) fn contents(&self, starts: &[PartId]) -> Vec<PartId> {
        self.reach(starts, true)
    }

    /// The records among the [`Self::contents`].
    pub(crate) fn records(&self, starts: &[PartId]) -> Vec<PartId> {
        let mut ids = self.contents(starts);
        ids.retain(|&id| self.part(id).is_record());
        ids
    }

    /// The fields that a path such as `lines.price` leads to. A union can give several.
    pub(crate) fn fields_at(&self, path: &[Name]) -> Vec<&Field> {
        let (mut parts, mut fields) = (vec![Self::ROOT], Vec::new());
        for name in path {
            let declared = self.records(&parts).into_iter().flat_map(|id| self.part(id).fields());
            fields = declared.filter(|field| field.name == *name).collect();
            parts = fields.iter().map(|field| field.part).collect();
        }
        fields
    }

    fn reach(&self, starts: &[PartId], enters_collections: bool) -> Vec<PartId> {
        let mut seen = HashSet::default();
        let mut reached: Vec<PartId> = starts.iter().copied().filter(|&id| seen.insert(id)).collect();
        let mut next = 0;
        while let Some(&id) = reached.get(next) {
            let inner = match &self.part(id).form {
                Form::Union(branches) => &branches[..],
                Form::List(inner) | Form::Map(inner) if enters_collections => std::slice::from_ref(inner),
                _ => &[],
            };
            reached.extend(inner.iter().filter(|&&id| seen.insert(id)));
            next += 1;
        }
        reached
    }
}

/// The names in `lines.price`, which may also be written `lines[].price`.
pub(crate) fn field_path(text: &str) -> Vec<Name> {
    text.split('.').map(|name| name.trim_end_matches("[]").into()).collect()
}
