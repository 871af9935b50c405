//! One text for all the spellings that the registry takes for one version. Like the registry's own form, it drops
//! comments and layout, groups declarations by kind, and keeps their order within a kind.

use std::collections::BTreeSet;

use crate::base::Span;
use crate::formats::protobuf::model::{EnumRef, FieldRef, FieldType, MessageId, MessageRef, Schema, Target, Unit};
use crate::formats::protobuf::syntax::lexer::{Kind, Lexer};
use crate::formats::protobuf::syntax::{Form, Numbers, Reserved, Setting, literal};

pub(crate) fn canonical(schema: &Schema) -> String {
    let mut printer = Printer { schema, spelling: Spelling::AsWritten, out: String::new() };
    printer.options(schema.main(), &schema.main().file.options);
    for path in outside_imports(schema) {
        printer.words(["import", path, ";"]);
    }
    // Files of one package and syntax are printed as one, so that a schema equals its inlined form.
    let key = |&unit: &usize| (schema.units[unit].package(), schema.units[unit].file.syntax.describe());
    let mut units: Vec<usize> = schema.tree_units().collect();
    units.sort_by_cached_key(|unit| (key(unit) != key(&0), key(unit)));
    for files in units.chunk_by(|left, right| key(left) == key(right)) {
        let (package, syntax) = key(&files[0]);
        printer.words(["\n", &syntax, "package", package, ";"]);
        printer.files(files);
    }
    printer.out
}

/// Each file by itself, since a message that moves to an import is a change to the registry. Names are resolved,
/// since a serializer that registers from a descriptor writes them in full, and a map as its entry message.
pub(crate) fn version_key(schema: &Schema, normalize: bool) -> String {
    let spelling = if normalize { Spelling::Normalized } else { Spelling::Resolved };
    let print = |index: usize| {
        let unit = &schema.units[index];
        let mut printer = Printer { schema, spelling, out: String::new() };
        printer.words([&unit.file.syntax.describe(), "package", unit.package(), ";"]);
        let imports: BTreeSet<_> = unit.file.imports.iter().map(|import| (&*import.path, import.public)).collect();
        for (path, is_public) in imports {
            printer.words([if is_public { "import public" } else { "import" }, path, ";"]);
        }
        printer.options(unit, &unit.file.options);
        printer.files(&[index]);
        printer.out
    };
    let mut files: Vec<String> = schema.tree_units().map(print).collect();
    files[1..].sort();
    files.join("\n")
}

/// The imports that no file of the tree answers.
pub(crate) fn outside_imports(schema: &Schema) -> BTreeSet<&str> {
    let units = schema.tree_units().map(|unit| &schema.units[unit]);
    let imports = units.flat_map(|unit| unit.file.imports.iter().zip(&unit.imports));
    imports
        .filter(|(_, unit)| unit.is_none_or(|unit| schema.units[unit].builtin))
        .map(|(import, _)| &*import.path)
        .collect()
}

/// A stretch of source without its layout, comments, optional punctuation and choice of quotes.
pub(crate) fn tokens(text: &str) -> String {
    let mut parts: Vec<String> = Vec::new();
    let mut lexer = Lexer::new(text).peekable();
    while let Some((kind, token)) = lexer.next() {
        match kind {
            Kind::Sign(b',' | b';' | b':') => {}
            Kind::Text => {
                let mut value = literal::bytes(token);
                while let Some((_, more)) = lexer.next_if(|(kind, _)| *kind == Kind::Text) {
                    value.extend(literal::bytes(more));
                }
                parts.push(format!("\"{}\"", value.escape_ascii()));
            }
            _ => parts.push(token.to_owned()),
        }
    }
    parts.join(" ")
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    AsWritten,
    /// Types have their full names, and each map is an entry message.
    Resolved,
    /// Resolved, with fields and enum values in the order of their numbers.
    Normalized,
}

struct Printer<'a> {
    schema: &'a Schema,
    spelling: Spelling,
    out: String,
}

impl<'a> Printer<'a> {
    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w str>) {
        for word in words {
            self.out.push_str(word);
            self.out.push(' ');
        }
    }

    fn files(&mut self, units: &[usize]) {
        let schema = self.schema;
        let top_level = |&unit: &usize| {
            schema.units[unit]
                .file
                .top_level
                .iter()
                .map(move |&index| schema.message(MessageId { unit, index }))
        };
        self.blocks(units.iter().flat_map(top_level).collect());
        // Enums come apart from their messages, under their full paths.
        let mut enums: Vec<_> = units.iter().flat_map(|&unit| schema.enums(unit)).collect();
        enums.sort_by_cached_key(|declared| declared.parent().map(MessageRef::local_name));
        for declared in enums {
            self.enumeration(declared);
        }
        for unit in units.iter().map(|&unit| &schema.units[unit]) {
            for service in &unit.file.services {
                self.words(["service", unit.slice(service.name), "{"]);
                self.options(unit, &service.options);
                for method in &service.methods {
                    self.words(["rpc", unit.slice(method.name), &self.signature(unit, method.signature)]);
                    self.options(unit, &method.options);
                }
                self.words(["}"]);
            }
        }
    }

    /// A method's request and response.
    fn signature(&self, unit: &Unit, span: Span) -> String {
        if self.spelling == Spelling::AsWritten {
            return tokens(unit.slice(span));
        }
        let (mut text, mut from) = (String::new(), span.start());
        // Type names are listed in the order in which they stand.
        let first = unit.file.type_names.partition_point(|used| used.name.span.start() < from);
        for index in [first, first + 1] {
            if let Some(Target::Message(id)) = unit.target(index) {
                let written = unit.file.type_names[index].name.span;
                text += unit.slice(Span::new(from, written.start()));
                text += &format!(" {} ", self.schema.message(id).full_name());
                from = written.end();
            }
        }
        tokens(&(text + unit.slice(Span::new(from, span.end()))))
    }

    fn blocks(&mut self, mut blocks: Vec<MessageRef<'a>>) {
        let keyword = |block: &MessageRef<'_>| match block.def.form {
            Form::Group => "group",
            Form::Extend(_) => "extend",
            Form::Message | Form::Map | Form::WrittenEntry => "message",
        };
        let mut entries = Vec::new();
        if self.spelling == Spelling::AsWritten {
            blocks.retain(|block| block.def.form != Form::Map);
        } else {
            (entries, blocks) = blocks.into_iter().partition(|block| block.is_map_entry());
        }
        entries.sort_by_cached_key(|entry| entry.descriptor_name());
        for entry in entries {
            self.words(["entry", &entry.descriptor_name()]);
            for field in entry.fields() {
                self.words([&resolved_type(field), field.name(), &field.def.number.to_string(), ";"]);
            }
        }
        blocks.sort_by_key(keyword);
        for block in blocks {
            match block.extended() {
                Some(extended) if self.spelling != Spelling::AsWritten => {
                    self.words(["extend", &extended.full_name(), "{"])
                }
                _ => self.words([keyword(&block), block.name(), "{"]),
            }
            self.options(block.unit, &block.def.options);
            self.reserved(&block.def.reserved);
            self.numbers("extensions", &block.def.extension_ranges);
            let mut fields: Vec<_> = block.fields().collect();
            let mut oneofs: Vec<_> = block.def.oneofs.iter().collect();
            if self.spelling == Spelling::Normalized {
                fields.sort_by_key(|field| field.def.number);
                oneofs.sort_by_key(|oneof| block.unit.slice(oneof.name));
            } else {
                fields.sort_by_key(|field| (field.def.oneof, field.is_group()));
            }
            for field in fields {
                self.field(field);
            }
            for oneof in oneofs {
                self.words(["oneof", block.unit.slice(oneof.name)]);
                self.options(block.unit, &oneof.options);
            }
            self.blocks(block.nested_blocks().collect());
            self.words(["}"]);
        }
    }

    fn field(&mut self, field: FieldRef<'a>) {
        self.words(field.oneof_name().into_iter().flat_map(|name| ["in", name]));
        let mut label = field.def.label.map(|label| label.name());
        let type_name = if self.spelling == Spelling::AsWritten {
            tokens(field.unit().slice(field.def.type_span))
        } else {
            if field.message().is_some_and(|entry| entry.def.form == Form::Map) {
                label = Some("repeated");
            }
            resolved_type(field)
        };
        self.words(label);
        self.words([&type_name, field.name(), &field.def.number.to_string()]);
        self.options(field.unit(), &field.def.options);
        self.words([";"]);
    }

    fn enumeration(&mut self, declared: EnumRef<'a>) {
        let parent = declared.parent().map(MessageRef::local_name).unwrap_or_default();
        self.words(["enum", &parent, declared.name(), "{"]);
        self.options(declared.unit, &declared.def.options);
        self.reserved(&declared.def.reserved);
        let mut values: Vec<_> = declared.values().collect();
        if self.spelling == Spelling::Normalized {
            values.sort_by_key(|(name, value)| (value.number, *name));
        }
        for (name, value) in values {
            self.words([name, &value.number.to_string()]);
            self.options(declared.unit, &value.options);
        }
        self.words(["}"]);
    }

    fn reserved(&mut self, reserved: &Reserved) {
        self.numbers("reserved", &reserved.numbers);
        let mut names: Vec<&String> = reserved.names.iter().collect();
        if self.spelling == Spelling::Normalized {
            names.sort();
        }
        for name in names {
            self.words(["reserved", &format!("\"{}\"", name.as_bytes().escape_ascii())]);
        }
    }

    fn numbers(&mut self, keyword: &str, numbers: &Numbers) {
        for range in numbers.ranges() {
            self.words([keyword, &format!("{}-{}", range.start(), range.end())]);
        }
    }

    /// Sorted by name, since the registry moves `default` and `json_name` when it prints a field.
    fn options(&mut self, unit: &Unit, options: &[Setting]) {
        let mut sorted: Vec<_> = options
            .iter()
            .map(|option| (tokens(unit.slice(option.name)), option.value))
            .collect();
        sorted.sort();
        for (name, value) in sorted {
            self.words(["[", &name, "=", &tokens(unit.slice(value)), "]"]);
        }
    }
}

fn resolved_type(field: FieldRef<'_>) -> String {
    match field.field_type() {
        FieldType::Scalar(scalar) => scalar.name().to_owned(),
        FieldType::Enum(declared) => format!(".{}", declared.full_name()),
        FieldType::Message(message) => format!(".{}.{}", message.unit.package(), message.descriptor_name()),
        FieldType::Unresolved(name) => name.to_owned(),
    }
}
