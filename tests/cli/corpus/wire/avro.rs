//! Messages of the writer's, read with `apache-avro`.

use apache_avro::Schema;
use apache_avro::schema::ResolvedSchema;
use apache_avro::types::Value;
use fastrand::Rng;

use super::{MESSAGES, Texts, Trial};

pub(super) fn try_messages(texts: Texts<'_>, random: &mut Rng) -> Option<Trial> {
    // The library follows fewer aliases than the specification, so a refusal would prove nothing.
    if texts.reader.contains("\"aliases\"") {
        return None;
    }
    // It also refuses changes of logical type that Java reads, so it is given the base types.
    let parse = |text: &str| Schema::parse_str(&text.replace("\"logicalType\"", "\"ignored\"")).ok();
    let (reader, writer) = (parse(texts.reader)?, parse(texts.writer)?);
    let names = ResolvedSchema::try_from(&writer).ok()?;
    // The library parses a type that is defined twice, and only then refuses to read with it.
    ResolvedSchema::try_from(&reader).ok()?;
    for _ in 0..MESSAGES {
        let message = sample(&writer, &names, 12, random)?;
        if let Err(error) = message.clone().resolve(&reader) {
            return Some(Trial::Refused { message: format!("{message:?}: {error}") });
        }
    }
    Some(Trial::AllRead)
}

/// `None` for a type that has no value within `depth`.
fn sample(schema: &Schema, names: &ResolvedSchema<'_>, depth: usize, random: &mut Rng) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    Some(match schema {
        Schema::Null => Value::Null,
        Schema::Boolean => Value::Boolean(random.bool()),
        Schema::Int => Value::Int(random.i32(..)),
        Schema::Long => Value::Long(random.i64(..)),
        Schema::Float => Value::Float(random.f32()),
        Schema::Double => Value::Double(random.f64()),
        Schema::String => Value::String("text".to_owned()),
        Schema::Bytes => Value::Bytes(b"bytes".to_vec()),
        Schema::Fixed(fixed) => Value::Fixed(fixed.size, vec![7; fixed.size]),
        Schema::Enum(symbols) => {
            let (index, symbol) = random.choice(symbols.symbols.iter().enumerate())?;
            Value::Enum(index as u32, symbol.clone())
        }
        Schema::Array(array) => Value::Array(Vec::from_iter(sample(&array.items, names, depth, random))),
        Schema::Map(map) => Value::Map(
            sample(&map.types, names, depth, random)
                .map(|item| ("key".to_owned(), item))
                .into_iter()
                .collect(),
        ),
        Schema::Union(union) => {
            let mut branches: Vec<_> = union.variants().iter().zip(0..).collect();
            random.shuffle(&mut branches);
            branches.into_iter().find_map(|(branch, index)| {
                Some(Value::Union(index, Box::new(sample(branch, names, depth, random)?)))
            })?
        }
        Schema::Record(record) => {
            let fields = record
                .fields
                .iter()
                .map(|field| Some((field.name.clone(), sample(&field.schema, names, depth, random)?)));
            Value::Record(fields.collect::<Option<_>>()?)
        }
        Schema::Ref { name } => sample(names.get_names().get(name)?, names, depth.saturating_sub(3), random)?,
        _ => return None,
    })
}
