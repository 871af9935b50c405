//! One file as written: proto2, proto3 or an edition. Names are spans of its text, and are not yet resolved.

mod cursor;
pub(super) mod lexer;
pub(super) mod literal;
mod options;
mod parser;
mod scalar;

use std::ops::RangeInclusive;

pub(super) use self::parser::parse;
pub(super) use self::scalar::Scalar;
use crate::base::Span;

/// The highest number that a field can have.
pub(super) const MAX_NUMBER: i32 = (1 << 29) - 1;

/// The numbers that Protobuf keeps for itself.
pub(super) const INTERNAL_NUMBERS: RangeInclusive<i32> = 19_000..=19_999;

#[derive(Debug, Default)]
pub(super) struct File {
    pub(super) syntax: Syntax,
    pub(super) package: Option<Name>,
    pub(super) imports: Vec<Import>,
    pub(super) options: Vec<Setting>,
    /// The `syntax`, `package`, `import` and `option` statements, in order.
    pub(super) preamble: Vec<Span>,
    /// Every block of fields, nested ones too, each before those inside it.
    pub(super) messages: Vec<Message>,
    /// The messages and `extend` blocks at the top level.
    pub(super) top_level: Vec<usize>,
    pub(super) enums: Vec<Enum>,
    pub(super) services: Vec<Service>,
    pub(super) type_names: Vec<TypeName>,
    /// What protoc takes and the registry's parser does not.
    pub(super) unsupported: Vec<Unsupported>,
    /// The deepest nesting of blocks and option values.
    pub(super) depth: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Syntax {
    #[default]
    Proto2,
    Proto3,
    Edition(u16),
}

/// A name that may have dots.
#[derive(Debug)]
pub(super) struct Name {
    pub(super) span: Span,
    /// The name without its blanks, where it is written with some.
    joined: Option<Box<str>>,
}

/// A use of a message or enum.
#[derive(Debug)]
pub(super) struct TypeName {
    pub(super) name: Name,
    /// The block in which it stands.
    pub(super) scope: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Import {
    pub(super) path: String,
    pub(super) public: bool,
    /// The whole statement.
    pub(super) span: Span,
}

/// An option and its value.
#[derive(Debug)]
pub(super) struct Setting {
    pub(super) name: Span,
    pub(super) value: Span,
}

#[derive(Debug, Default)]
pub(super) struct Message {
    pub(super) form: Form,
    pub(super) name: Span,
    pub(super) span: Span,
    pub(super) parent: Option<usize>,
    /// In the order written, members of oneofs included.
    pub(super) fields: Vec<Field>,
    pub(super) oneofs: Vec<Oneof>,
    pub(super) nested: Vec<usize>,
    pub(super) options: Vec<Setting>,
    pub(super) reserved: Reserved,
    pub(super) extension_ranges: Numbers,
}

/// The ways to write a block of fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Form {
    #[default]
    Message,
    Group,
    /// The entry that `map<K, V>` stands for: the key is field 1 and the value field 2.
    Map,
    /// A message that sets `option map_entry = true`.
    WrittenEntry,
    /// An `extend` block, with the type name that it extends.
    Extend(usize),
}

#[derive(Debug)]
pub(super) struct Field {
    pub(super) name: Span,
    pub(super) span: Span,
    pub(super) label: Option<Label>,
    pub(super) written_type: Type,
    pub(super) type_span: Span,
    /// The number as the registry reads it.
    pub(super) number: i32,
    /// The number as protoc reads it, which goes on the wire. The two differ after a leading zero.
    pub(super) tag: i32,
    pub(super) number_span: Span,
    pub(super) oneof: Option<usize>,
    pub(super) options: Vec<Setting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Optional,
    Required,
    Repeated,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Type {
    Scalar(Scalar),
    /// An index of [`File::type_names`].
    Named(usize),
    /// A group's body or a map's entry, in [`File::messages`].
    Inline(usize),
}

#[derive(Debug)]
pub(super) struct Oneof {
    pub(super) name: Span,
    pub(super) span: Span,
    pub(super) options: Vec<Setting>,
}

#[derive(Debug, Default)]
pub(super) struct Enum {
    pub(super) name: Span,
    pub(super) parent: Option<usize>,
    pub(super) span: Span,
    pub(super) values: Vec<EnumValue>,
    pub(super) options: Vec<Setting>,
    pub(super) reserved: Reserved,
}

#[derive(Debug)]
pub(super) struct EnumValue {
    pub(super) name: Span,
    pub(super) span: Span,
    pub(super) number: i32,
    pub(super) options: Vec<Setting>,
}

#[derive(Debug, Default)]
pub(super) struct Reserved {
    pub(super) numbers: Numbers,
    pub(super) names: Vec<String>,
}

/// A set of numbers, as sorted ranges that do not overlap.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Numbers(Vec<RangeInclusive<i32>>);

#[derive(Debug)]
pub(super) struct Service {
    pub(super) name: Span,
    pub(super) methods: Vec<Method>,
    pub(super) options: Vec<Setting>,
}

#[derive(Debug)]
pub(super) struct Method {
    pub(super) name: Span,
    /// From the request's opening bracket to the response's closing one.
    pub(super) signature: Span,
    pub(super) options: Vec<Setting>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Unsupported {
    pub(super) construct: Construct,
    pub(super) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Construct {
    Edition,
    EmptyFile,
    GroupOptions,
    DeclarationInGroup,
    GroupAsType,
    BytesDefault,
    AngleBrackets,
    CodeAfterComment,
    SpacedName,
    NegativeHex,
}

#[derive(Clone, Debug)]
pub(super) enum SyntaxError {
    Malformed { span: Span, message: String, help: Option<&'static str> },
    TooDeep(Span),
}

impl Name {
    pub(super) fn text<'a>(&'a self, file_text: &'a str) -> &'a str {
        self.joined.as_deref().unwrap_or(&file_text[self.span.range()])
    }
}

impl Syntax {
    pub(super) fn describe(self) -> String {
        match self {
            Self::Proto2 => "proto2".to_owned(),
            Self::Proto3 => "proto3".to_owned(),
            Self::Edition(year) => format!("edition {year}"),
        }
    }
}

impl Label {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Optional => "optional",
            Self::Required => "required",
            Self::Repeated => "repeated",
        }
    }
}

impl Numbers {
    pub(super) fn ranges(&self) -> &[RangeInclusive<i32>] {
        &self.0
    }

    pub(super) fn range_of(&self, number: i32) -> Option<&RangeInclusive<i32>> {
        self.0
            .get(self.0.partition_point(|range| *range.end() < number))
            .filter(|range| range.contains(&number))
    }

    pub(super) fn contains(&self, number: i32) -> bool {
        self.range_of(number).is_some()
    }

    /// Restores the order once a block's ranges are all read.
    fn settle(&mut self) {
        self.0.retain(|range| !range.is_empty());
        self.0.sort_unstable_by_key(|range| *range.start());
        self.0.dedup_by(|next, kept| {
            let overlaps = next.start() <= kept.end();
            if overlaps {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            overlaps
        });
    }
}

/// The value of the option `name`, as written.
pub(super) fn setting<'a>(options: &[Setting], name: &str, file_text: &'a str) -> Option<&'a str> {
    let found = options.iter().find(|option| &file_text[option.name.range()] == name)?;
    Some(&file_text[found.value.range()])
}
