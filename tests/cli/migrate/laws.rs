//! A migration that passes without a warning turns every old message into a valid new one.
//!
//! Schemas and steps are drawn apart, so that many do not fit. The messages are encoded here, with no help from the
//! program, and lean towards the ends of each range.

use fastrand::Rng;

use super::*;

const MIGRATIONS: u64 = 90;
const MESSAGES: usize = 40;
const SYMBOLS: [&str; 4] = ["A", "B", "C", "D"];

#[derive(Clone)]
enum Type {
    Int,
    Long,
    Text,
    /// The first so many of [`SYMBOLS`].
    Enum(usize),
    Record(Vec<Field>),
}

#[derive(Clone)]
struct Field {
    number: u64,
    of: Type,
    count: Count,
}

#[derive(Clone, Copy, PartialEq)]
enum Count {
    One,
    Optional,
    Many,
}

impl Field {
    fn name(&self) -> String {
        format!("f{}", self.number)
    }
}

struct Generator {
    rng: Rng,
    numbers: u64,
}

impl Generator {
    fn scalar(&mut self) -> Type {
        [Type::Int, Type::Long, Type::Text, Type::Enum(self.rng.usize(2..=4))][self.rng.usize(..4)].clone()
    }

    fn count(&mut self) -> Count {
        [Count::One, Count::One, Count::Optional, Count::Many][self.rng.usize(..4)]
    }

    fn field(&mut self, depth: usize) -> Field {
        let of = if depth > 0 && self.rng.bool() {
            Type::Record(self.fields(depth - 1))
        } else {
            self.scalar()
        };
        self.numbers += 1;
        Field { number: self.numbers, of, count: self.count() }
    }

    fn fields(&mut self, depth: usize) -> Vec<Field> {
        (0..self.rng.usize(1..=3)).map(|_| self.field(depth)).collect()
    }

    /// Edits one record, and gives the steps that are likely to make up for it.
    fn edit(&mut self, fields: &mut Vec<Field>, way: &str) -> String {
        let index = self.rng.usize(..fields.len());
        let path = format!("{way}{}", fields[index].name());
        if let (Type::Record(inner), true) = (&mut fields[index].of, self.rng.bool()) {
            return self.edit(inner, &format!("{path}."));
        }
        let constant = ["1", "\"A\"", "3000000000"][self.rng.usize(..3)];
        let fresh = self.field(0);
        let to = format!("{way}{}", fresh.name());
        match (self.rng.usize(..8), fields[index].of.clone()) {
            (0, _) => {
                fields.push(fresh);
                format!("{{ set = \"{to}\", value = {constant} }},")
            }
            (1, _) if fields.len() > 1 => format!("{{ drop = \"{way}{}\" }},", fields.remove(index).name()),
            (2, _) => {
                fields[index].count = if fields[index].count == Count::One { Count::Optional } else { Count::One };
                format!("{{ fill = \"{path}\", value = {constant} }},")
            }
            (3, _) => {
                let inner = fields.remove(index);
                let step = format!("{{ move = \"{path}\", to = \"{to}.{}\" }},", inner.name());
                fields.push(Field { of: Type::Record(vec![inner]), ..fresh });
                step
            }
            (4 | 5, Type::Record(mut inner)) if inner.len() > 1 => {
                let hoisted = inner.remove(0);
                fields[index].of = Type::Record(inner);
                fields.push(Field { number: fresh.number, ..hoisted.clone() });
                format!("{{ move = \"{path}.{}\", to = \"{to}\" }},", hoisted.name())
            }
            (4..=6, Type::Enum(size)) => {
                fields[index].of = Type::Enum(self.rng.usize(size - 1..=size).max(1));
                format!("{{ map = \"{path}\", values = {{ {} = \"A\" }} }},", SYMBOLS[self.rng.usize(..size)])
            }
            (4..=6, Type::Int | Type::Long | Type::Text) => {
                fields[index].of = self.scalar();
                let scale = format!("{{ scale = \"{path}\", by = {} }},", ["1000", "-1", "0.5"][self.rng.usize(..3)]);
                if matches!(fields[index].of, Type::Text) {
                    format!("{{ convert = \"{path}\" }},")
                } else {
                    scale
                }
            }
            _ => {
                fields[index].number = fresh.number;
                format!("{{ move = \"{path}\", to = \"{to}\" }},")
            }
        }
    }

    fn message(&mut self, fields: &[Field]) -> Value {
        let mut members = serde_json::Map::new();
        for field in fields {
            let value = match field.count {
                Count::Optional if self.rng.bool() => continue,
                Count::One | Count::Optional => self.value(&field.of),
                Count::Many => (0..self.rng.usize(..3)).map(|_| self.value(&field.of)).collect(),
            };
            members.insert(field.name(), value);
        }
        members.into()
    }

    fn value(&mut self, of: &Type) -> Value {
        let choice = self.rng.usize(..5);
        match of {
            Type::Int => [i32::MIN, i32::MAX, 0, 1, self.rng.i32(..)][choice].into(),
            Type::Long => [i64::MIN, i64::MAX, 0, 1, self.rng.i64(..)][choice].into(),
            Type::Text => ["", "A", "12", "-0.5", "é"][choice].into(),
            Type::Enum(size) => SYMBOLS[self.rng.usize(..*size)].into(),
            Type::Record(fields) => self.message(fields),
        }
    }
}

fn avro_schema(name: &str, fields: &[Field]) -> Value {
    let typed = |field: &Field| {
        let name = field.name().to_uppercase();
        let of = match &field.of {
            Type::Int => json!("int"),
            Type::Long => json!("long"),
            Type::Text => json!("string"),
            Type::Enum(size) => json!({"type": "enum", "name": name, "symbols": SYMBOLS[..*size]}),
            Type::Record(inner) => avro_schema(&name, inner),
        };
        let of = match field.count {
            Count::One => of,
            Count::Optional => json!(["null", of]),
            Count::Many => json!({"type": "array", "items": of}),
        };
        json!({"name": field.name(), "type": of})
    };
    json!({"type": "record", "name": name, "fields": fields.iter().map(typed).collect::<Value>()})
}

fn json_schema(fields: &[Field]) -> Value {
    let property = |field: &Field| {
        let of = match &field.of {
            Type::Int => json!({"type": "integer", "minimum": i32::MIN, "maximum": i32::MAX}),
            Type::Long => json!({"type": "integer"}),
            Type::Text => json!({"type": "string"}),
            Type::Enum(size) => json!({"enum": SYMBOLS[..*size]}),
            Type::Record(inner) => json_schema(inner),
        };
        (
            field.name(),
            if field.count == Count::Many {
                json!({"type": "array", "items": of})
            } else {
                of
            },
        )
    };
    let required: Value = fields
        .iter()
        .filter(|field| field.count != Count::Optional)
        .map(Field::name)
        .collect();
    let properties: Value = fields.iter().map(property).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn proto_message(name: &str, fields: &[Field]) -> String {
    let declare = |field: &Field| {
        let name = field.name().to_uppercase();
        let (definition, of) = match &field.of {
            Type::Int => (String::new(), "int32".to_owned()),
            Type::Long => (String::new(), "int64".to_owned()),
            Type::Text => (String::new(), "string".to_owned()),
            Type::Enum(size) => {
                let values: String = (0..*size).map(|number| format!("{} = {number}; ", SYMBOLS[number])).collect();
                (format!("message {name} {{ enum E {{ {values}}} }}"), format!("{name}.E"))
            }
            Type::Record(inner) => (proto_message(&name, inner), name),
        };
        let label = ["required", "optional", "repeated"][field.count as usize];
        format!("{definition} {label} {of} {} = {};\n", field.name(), field.number)
    };
    format!("message {name} {{\n{}}}", fields.iter().map(declare).collect::<String>())
}

/// The values that a message has for a field.
fn items<'a>(message: &'a Value, field: &Field) -> &'a [Value] {
    match message.get(field.name()) {
        None => &[],
        Some(Value::Array(items)) => items,
        Some(value) => std::slice::from_ref(value),
    }
}

fn symbol_number(value: &Value) -> i64 {
    SYMBOLS.iter().position(|symbol| value == symbol).unwrap() as i64
}

fn avro_bytes(fields: &[Field], message: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    for field in fields {
        let items = items(message, field);
        if field.count != Count::One {
            bytes.extend(long(items.len() as i64));
        }
        bytes.extend(items.iter().flat_map(|value| match &field.of {
            Type::Int | Type::Long => long(value.as_i64().unwrap()),
            Type::Text => string(text(value)),
            Type::Enum(_) => long(symbol_number(value)),
            Type::Record(inner) => avro_bytes(inner, value),
        }));
        if field.count == Count::Many && !items.is_empty() {
            bytes.push(0);
        }
    }
    bytes
}

fn proto_bytes(fields: &[Field], message: &Value) -> Vec<u8> {
    let encode = |field: &Field, value: &Value| match &field.of {
        Type::Int | Type::Long => number_field(field.number, value.as_i64().unwrap()),
        Type::Text => bytes_field(field.number, text(value)),
        Type::Enum(_) => number_field(field.number, symbol_number(value)),
        Type::Record(inner) => bytes_field(field.number, proto_bytes(inner, value)),
    };
    fields
        .iter()
        .flat_map(|field| items(message, field).iter().flat_map(move |value| encode(field, value)))
        .collect()
}

/// Whether a shown message has the type, by this file's own reading.
fn is_valid(fields: &[Field], message: &Value) -> bool {
    let fits = |of: &Type, value: &Value| match of {
        Type::Int => value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
        Type::Long => value.is_number(),
        Type::Text => value.is_string(),
        Type::Enum(size) => SYMBOLS[..*size].iter().any(|symbol| value == symbol),
        Type::Record(inner) => is_valid(inner, value),
    };
    let holds = |field: &Field| match (message.get(field.name()), field.count) {
        (None | Some(Value::Null), count) => count != Count::One,
        (Some(value), count) => {
            value.is_array() == (count == Count::Many) && items(message, field).iter().all(|item| fits(&field.of, item))
        }
    };
    let is_declared = |name: &String| fields.iter().any(|field| field.name() == *name);
    message.as_object().is_some_and(|members| members.keys().all(is_declared)) && fields.iter().all(holds)
}

fn hold_the_law(extension: &str, schema: fn(&[Field]) -> String, encode: fn(&[Field], &Value) -> Vec<u8>) {
    let (mut proved, mut shown_to_fail) = (0, 0);
    for seed in 0..MIGRATIONS {
        let mut generator = Generator { rng: Rng::with_seed(seed), numbers: 0 };
        let old = generator.fields(2);
        let (mut new, mut steps) = (old.clone(), String::new());
        for _ in 0..generator.rng.usize(1..=3) {
            let step = generator.edit(&mut new, "");
            if generator.rng.usize(..8) > 0 {
                steps += &step;
            }
        }
        let case = Case::new(extension, &schema(&old), &schema(&new));
        let check = case.steps(&steps).scratch.report(&["migrate", "check", "m.toml"]);
        let report = check.json();
        assert!(check.code < 2 || report["error"]["kind"] == "config", "seed {seed}: {check:#?}");
        let Some(findings) = report["findings"].as_array() else { continue };
        if !findings.is_empty() {
            assert!(findings.iter().any(|finding| finding["witness"].is_object()), "seed {seed}: {steps} {report:#}");
            shown_to_fail += 1;
            continue;
        }
        let messages: Vec<_> = (0..MESSAGES).map(|_| encode(&old, &generator.message(&old))).collect();
        let values = case.values(&messages);
        assert_eq!(values.len(), MESSAGES);
        for value in values {
            assert!(is_valid(&new, &serde_json::from_str(&value).unwrap()), "seed {seed}: {steps} gave {value}");
        }
        proved += 1;
    }
    assert!(proved >= 20 && shown_to_fail >= 20, "{proved} proved, {shown_to_fail} shown to fail");
}

#[test]
fn in_avro() {
    hold_the_law("avsc", |fields| avro_schema("Order", fields).to_string(), avro_bytes);
}

#[test]
fn in_protobuf() {
    hold_the_law("proto", |fields| format!("syntax = \"proto2\";\n{}\n", proto_message("Order", fields)), proto_bytes);
}

#[test]
fn in_json_schema() {
    hold_the_law("json", |fields| json_schema(fields).to_string(), |_, message| message.to_string().into_bytes());
}
