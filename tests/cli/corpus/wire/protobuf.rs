//! Messages of the writer's first type, made and read with `protobuf-parse` and dynamic messages.

use fastrand::Rng;
use protobuf::MessageDyn;
use protobuf::reflect::{FileDescriptor, MessageDescriptor, ReflectValueBox, RuntimeFieldType, RuntimeType};

use super::{MESSAGES, Texts, Trial};
use crate::support::Scratch;

pub(super) fn try_messages(texts: Texts<'_>, random: &mut Rng) -> Option<Trial> {
    // The library does not support groups, and panics on them.
    if texts.writer.contains("group ") || texts.reader.contains("group ") {
        return None;
    }
    let writer = load(texts.writer)?.messages().next()?;
    let reader = load(texts.reader)?.message_by_package_relative_name(writer.name())?;
    for _ in 0..MESSAGES {
        let bytes = sample(&writer, 4, random).write_to_bytes_dyn().ok()?;
        writer.parse_from_bytes(&bytes).ok()?;
        if let Err(error) = reader.parse_from_bytes(&bytes) {
            return Some(Trial::Refused { message: format!("{bytes:02x?}: {error}") });
        }
    }
    Some(Trial::AllRead)
}

fn load(text: &str) -> Option<FileDescriptor> {
    let folder = Scratch::folder();
    folder.write("main.proto", text);
    let parsed = protobuf_parse::Parser::new()
        .pure()
        .include(folder.root())
        .input(folder.path("main.proto"))
        .parse_and_typecheck()
        .ok()?;
    let files = FileDescriptor::new_dynamic_fds(parsed.file_descriptors, &[]).ok()?;
    files.into_iter().find(|file| file.name() == "main.proto")
}

fn sample(message_type: &MessageDescriptor, depth: usize, random: &mut Rng) -> Box<dyn MessageDyn> {
    let mut message = message_type.new_instance();
    for field in message_type.fields() {
        if depth == 0 || (!field.is_required() && random.u8(..4) == 0) {
            continue;
        }
        match field.runtime_field_type() {
            RuntimeFieldType::Singular(kind) => field.set_singular_field(&mut *message, value(&kind, depth, random)),
            RuntimeFieldType::Repeated(kind) => field.mut_repeated(&mut *message).push(value(&kind, depth, random)),
            RuntimeFieldType::Map(key, item) => {
                field
                    .mut_map(&mut *message)
                    .insert(value(&key, depth, random), value(&item, depth, random));
            }
        }
    }
    message
}

fn value(kind: &RuntimeType, depth: usize, random: &mut Rng) -> ReflectValueBox {
    match kind {
        RuntimeType::I32 => random.i32(..).into(),
        RuntimeType::I64 => random.i64(..).into(),
        RuntimeType::U32 => random.u32(..).into(),
        RuntimeType::U64 => random.u64(..).into(),
        RuntimeType::F32 => random.f32().into(),
        RuntimeType::F64 => random.f64().into(),
        RuntimeType::Bool => true.into(),
        RuntimeType::String => "text".to_owned().into(),
        RuntimeType::VecU8 => vec![0xFF, 0xFE].into(),
        RuntimeType::Enum(values) => random.choice(values.values().collect::<Vec<_>>()).unwrap().into(),
        RuntimeType::Message(inner) => ReflectValueBox::Message(sample(inner, depth - 1, random)),
    }
}
