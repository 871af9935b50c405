//! A message for a break that no comparison of schemas shows. It is used only if the writer's codec accepts it.

use crate::base::finding::{Effect, Witness};
use crate::base::{Budget, Name, SchemaPath, Value, limits};
use crate::formats::codec::RootType;
use crate::formats::structure::{Form, PartId, Scalar, Structure};
use crate::formats::{Format, Schema};

const DEEPEST: usize = 32;

pub(super) struct Writer<'a> {
    pub(super) schema: &'a Schema,
    pub(super) structure: Structure,
}

/// A message with a value of one part.
pub(super) struct Example {
    /// The fields that lead to the part, by the writer's names.
    pub(super) way: Vec<Name>,
    pub(super) part: PartId,
    /// `None` for its least value.
    pub(super) value: Option<Value>,
    pub(super) effect: Effect,
    /// As in [`Witness`].
    pub(super) outcome: String,
}

impl Writer<'_> {
    pub(super) fn witness(&self, example: Example) -> Option<Witness> {
        let mut sampler = Sampler { structure: &self.structure, budget: Budget::new(limits::WITNESS_STEPS, DEEPEST) };
        let goal = example.value.or_else(|| sampler.least(example.part))?;
        let mut roots = self.structure.alternatives(Structure::ROOT).into_iter();
        let (root, value) =
            roots.find_map(|root| Some((root, sampler.holding(root, &example.way, (example.part, &goal))?)))?;
        let root_type = match self.structure.part(root).names.first() {
            Some(name) if self.schema.format() == Format::Protobuf => RootType::Named(name),
            _ => RootType::Main,
        };
        let codec = self.schema.codec(root_type).ok()?;
        let bytes = codec.encode(&value).ok()?;
        Some(Witness {
            effect: example.effect,
            type_name: codec.type_name(),
            value: codec.show(&codec.decode(&bytes).ok()?.value).to_json(),
            path: example
                .way
                .into_iter()
                .fold(SchemaPath::default(), |path, name| path.field(name)),
            read_as: None,
            bytes: (self.schema.format() != Format::Json).then_some(bytes),
            outcome: example.outcome,
            confirmed_by: None,
        })
    }
}

struct Sampler<'a> {
    structure: &'a Structure,
    budget: Budget,
}

impl Sampler<'_> {
    fn nested(&mut self, sample: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        self.budget.step().ok()?;
        self.budget.descend().ok()?;
        let value = sample(self);
        self.budget.ascend();
        value
    }

    fn least(&mut self, id: PartId) -> Option<Value> {
        let part = self.structure.part(id);
        self.nested(|sampler| match &part.form {
            _ if part.example.is_some() => part.example.clone(),
            Form::Scalar(Scalar::Null) => Some(Value::Null),
            Form::Scalar(Scalar::Boolean) => Some(true.into()),
            Form::Scalar(Scalar::Integer) => Some(Value::Integer(1)),
            Form::Scalar(Scalar::Number) => Some(Value::number("1.5")),
            Form::Scalar(Scalar::Text) | Form::Any => Some("a".into()),
            Form::Scalar(Scalar::Bytes) => Some(Value::Bytes(vec![b'a'])),
            Form::Symbols(symbols) => symbols.first().map(|symbol| symbol.value.clone()),
            Form::List(_) => Some(Value::List(Vec::new())),
            Form::Map(_) => Some(Value::Map(Vec::new())),
            Form::Union(branches) => {
                let is_null = |&&id: &&PartId| matches!(sampler.structure.part(id).form, Form::Scalar(Scalar::Null));
                let null = branches.iter().find(is_null);
                null.into_iter().chain(branches).find_map(|&branch| sampler.least(branch))
            }
            Form::Record(fields) => {
                let sent = fields.iter().filter(|field| field.is_always_sent);
                let values = sent.map(|field| Some((field.name.clone(), sampler.least(field.part)?)));
                values.collect::<Option<_>>().map(Value::Record)
            }
        })
    }

    /// A value of `id` that has the `goal`'s value, in the goal's part, at the end of `way`.
    fn holding(&mut self, id: PartId, way: &[Name], goal: (PartId, &Value)) -> Option<Value> {
        if way.is_empty() && id == goal.0 {
            return Some(goal.1.clone());
        }
        let part = self.structure.part(id);
        self.nested(|sampler| match &part.form {
            Form::Union(branches) => branches.iter().find_map(|&branch| sampler.holding(branch, way, goal)),
            Form::List(items) => Some(Value::List(vec![sampler.holding(*items, way, goal)?])),
            Form::Map(values) => Some(Value::Map(vec![("1".into(), sampler.holding(*values, way, goal)?)])),
            Form::Record(fields) => {
                let (name, rest) = way.split_first()?;
                let inner = sampler.holding(fields.iter().find(|field| field.name == *name)?.part, rest, goal)?;
                let mut members = Vec::new();
                for field in fields {
                    if field.name == *name {
                        members.push((name.clone(), inner.clone()));
                    } else if field.is_always_sent {
                        members.push((field.name.clone(), sampler.least(field.part)?));
                    }
                }
                Some(Value::Record(members))
            }
            Form::Any | Form::Scalar(_) | Form::Symbols(_) => None,
        })
    }
}
