//! One side of a migration: a schema, and the one type of it that the messages have.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::base::Value;
use crate::base::error::{Error, Result};
use crate::formats::codec::{Codec, RootType};
use crate::formats::structure::{Field, Form, Part, PartId, Scalar, Structure};
use crate::formats::{Constraints, Format, Schema};

pub(crate) struct Model<'a> {
    /// The file, as the user wrote it.
    pub(crate) label: String,
    pub(crate) schema: &'a Schema,
    pub(crate) codec: Box<dyn Codec + 'a>,
    pub(super) structure: Structure,
    pub(super) root: PartId,
}

impl<'a> Model<'a> {
    pub(crate) fn new(label: &str, schema: &'a Schema, root: RootType<'_>) -> Result<Self> {
        let unusable = |why: &str| Error::config(format!("cannot migrate with {label}: {why}"));
        let codec = schema.codec(root).map_err(|why| unusable(&why.to_string()))?;
        let structure = schema
            .structure()
            .ok_or_else(|| unusable("it has more types, or combinations of unions, than the limit"))?;
        let root = match (schema.format(), codec.type_name()) {
            (Format::Json, _) | (_, None) => Structure::ROOT,
            (_, Some(name)) => {
                let named = structure.parts().find(|(_, part)| part.domain.full_name == name);
                named
                    .ok_or_else(|| unusable(&format!("no message of its own holds `{name}`")))?
                    .0
            }
        };
        Ok(Self { label: label.to_owned(), schema, codec, structure, root })
    }

    pub(crate) fn format(&self) -> Format {
        self.schema.format()
    }

    pub(super) fn part(&self, id: PartId) -> &Part {
        self.structure.part(id)
    }

    pub(super) fn label_of(&self, id: PartId) -> &str {
        &self.part(id).domain.label
    }

    pub(super) fn is_null(&self, id: PartId) -> bool {
        matches!(self.part(id).form, Form::Scalar(Scalar::Null))
    }

    pub(super) fn admits_null(&self, id: PartId) -> bool {
        self.structure.alternatives(id).into_iter().any(|id| self.is_null(id))
    }

    /// Only JSON Schema has any.
    pub(super) fn constraints(&self, id: PartId) -> Option<Constraints<'_>> {
        match self.schema {
            Schema::Json(schema) => Some(Constraints::of(schema, self.part(id))),
            Schema::Avro(_) | Schema::Protobuf(_) => None,
        }
    }

    /// Whether a value that has the part's form meets its constraints too.
    pub(super) fn allows(&self, id: PartId, value: &Value) -> bool {
        self.constraints(id).is_none_or(|constraints| constraints.accepts(value))
    }

    /// The outermost fields that `other` lacks, as steps name them.
    pub(super) fn paths_beyond(&self, other: &Model<'_>) -> Vec<String> {
        let (mut paths, mut seen) = (Vec::new(), HashSet::default());
        let mut waiting = VecDeque::from([(String::new(), self.root, other.root)]);
        while let Some((way, part, counterpart)) = waiting.pop_front() {
            let known: HashMap<_, _> = other.fields_in(counterpart).map(|field| (&field.name, field.part)).collect();
            for field in self.fields_in(part) {
                let path = format!("{way}{}", field.name);
                match known.get(&field.name) {
                    None => paths.push(path),
                    Some(&inner) if seen.insert((field.part, inner)) => {
                        waiting.push_back((path + ".", field.part, inner))
                    }
                    Some(_) => {}
                }
            }
        }
        paths
    }

    fn fields_in(&self, id: PartId) -> impl Iterator<Item = &Field> {
        self.structure.records(&[id]).into_iter().flat_map(|id| self.part(id).fields())
    }
}
