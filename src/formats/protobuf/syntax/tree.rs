//! The declarations of one file. Names are spans of its text, and are not yet resolved.

use std::ops::RangeInclusive;

use super::scalar::Scalar;
use crate::base::Span;

/// The highest number that a field can have.
pub(crate) const MAX_NUMBER: i32 = (1 << 29) - 1;

/// The numbers that Protobuf keeps for itself.
pub(crate) const INTERNAL_NUMBERS: RangeInclusive<i32> = 19_000..=19_999;

#[derive(Debug, Default)]
pub(crate) struct File {
    pub(crate) syntax: Syntax,
    pub(crate) package: Option<Name>,
    pub(crate) imports: Vec<Import>,
    pub(crate) options: Vec<Setting>,
    /// The `syntax`, `package`, `import` and `option` statements, in order.
    pub(crate) preamble: Vec<Span>,
    /// Every block of fields, nested ones too, each before those inside it.
    pub(crate) messages: Vec<Message>,
    /// The messages and `extend` blocks at the top level.
    pub(crate) top_level: Vec<usize>,
    pub(crate) enums: Vec<Enum>,
    pub(crate) services: Vec<Service>,
    pub(crate) type_names: Vec<TypeName>,
    /// What protoc takes and the registry's parser does not.
    pub(crate) unsupported: Vec<Unsupported>,
    /// The first token that protoc and the registry take for part of a `//` comment, which only a lone CR ends.
    pub(crate) code_in_comment: Option<Span>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Syntax {
    #[default]
    Proto2,
    Proto3,
    Edition(u16),
}

/// A name that may have dots.
#[derive(Debug)]
pub(crate) struct Name {
    pub(crate) span: Span,
    /// The name without its blanks, where it is written with some.
    pub(super) joined: Option<Box<str>>,
}

/// A use of a message or enum.
#[derive(Debug)]
pub(crate) struct TypeName {
    pub(crate) name: Name,
    /// The block in which it stands.
    pub(crate) scope: Option<usize>,
    /// It is the first word of a method's request or response, where `stream` is a keyword.
    pub(crate) opens_method_type: bool,
}

#[derive(Debug)]
pub(crate) struct Import {
    pub(crate) path: String,
    pub(crate) public: bool,
    /// The whole statement.
    pub(crate) span: Span,
}

/// An option and its value.
#[derive(Debug)]
pub(crate) struct Setting {
    pub(crate) name: Span,
    pub(crate) value: Span,
}

#[derive(Debug, Default)]
pub(crate) struct Message {
    pub(crate) form: Form,
    pub(crate) name: Span,
    pub(crate) span: Span,
    pub(crate) parent: Option<usize>,
    /// In the order written, members of oneofs included.
    pub(crate) fields: Vec<Field>,
    pub(crate) oneofs: Vec<Oneof>,
    pub(crate) nested: Vec<usize>,
    pub(crate) options: Vec<Setting>,
    pub(crate) reserved: Reserved,
    pub(crate) extension_ranges: Numbers,
}

/// The ways to write a block of fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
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
pub(crate) struct Field {
    pub(crate) name: Span,
    pub(crate) span: Span,
    /// The blanks and comments before it.
    pub(super) gap: Span,
    pub(crate) label: Option<Label>,
    pub(crate) written_type: Type,
    pub(crate) type_span: Span,
    /// The number as the registry reads it.
    pub(crate) number: i32,
    /// The number as protoc reads it, which goes on the wire. The two differ after a leading zero.
    pub(crate) tag: i32,
    pub(crate) number_span: Span,
    pub(crate) oneof: Option<usize>,
    pub(crate) options: Vec<Setting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Label {
    Optional,
    Required,
    Repeated,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Type {
    Scalar(Scalar),
    /// An index of [`File::type_names`].
    Named(usize),
    /// A group's body or a map's entry, in [`File::messages`].
    Inline(usize),
}

#[derive(Debug)]
pub(crate) struct Oneof {
    pub(crate) name: Span,
    pub(crate) span: Span,
    pub(crate) options: Vec<Setting>,
}

#[derive(Debug, Default)]
pub(crate) struct Enum {
    pub(crate) name: Span,
    pub(crate) parent: Option<usize>,
    pub(crate) span: Span,
    pub(crate) values: Vec<EnumValue>,
    pub(crate) options: Vec<Setting>,
    pub(crate) reserved: Reserved,
}

#[derive(Debug)]
pub(crate) struct EnumValue {
    pub(crate) name: Span,
    pub(crate) span: Span,
    pub(crate) number: i32,
    pub(crate) number_span: Span,
    pub(crate) options: Vec<Setting>,
}

#[derive(Debug, Default)]
pub(crate) struct Reserved {
    pub(crate) numbers: Numbers,
    pub(crate) names: Vec<String>,
}

/// A set of numbers, as sorted ranges that do not overlap.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Numbers(Vec<RangeInclusive<i32>>);

#[derive(Debug)]
pub(crate) struct Service {
    pub(crate) name: Span,
    pub(crate) methods: Vec<Method>,
    pub(crate) options: Vec<Setting>,
}

#[derive(Debug)]
pub(crate) struct Method {
    pub(crate) name: Span,
    /// From the request's opening bracket to the response's closing one.
    pub(crate) signature: Span,
    pub(crate) options: Vec<Setting>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Unsupported {
    pub(crate) construct: Construct,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Construct {
    Edition,
    EmptyFile,
    GroupOptions,
    DeclarationInGroup,
    GroupAsType,
    QuotedDefault,
    AngleBrackets,
    CodeAfterComment,
    CrAfterComment,
    SpacedName,
    NegativeHex,
    SpacedMinus,
    ExponentWithPlus,
    ExtensionInOptionPath,
    TypeUrlInOption,
    ListWithoutColon,
    EmptyStatement,
    TypeNamedMap,
    WeakImport,
    FormFeed,
    CommentEndedByCr,
}

#[derive(Clone, Debug)]
pub(crate) enum SyntaxError {
    Malformed { span: Span, message: String, help: Option<&'static str> },
    TooDeep(Span),
}

impl Name {
    pub(crate) fn text<'a>(&'a self, file_text: &'a str) -> &'a str {
        self.joined.as_deref().unwrap_or(&file_text[self.span.range()])
    }
}

impl Syntax {
    pub(crate) fn describe(self) -> String {
        match self {
            Self::Proto2 => "proto2".to_owned(),
            Self::Proto3 => "proto3".to_owned(),
            Self::Edition(year) => format!("edition {year}"),
        }
    }
}

impl Label {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Optional => "optional",
            Self::Required => "required",
            Self::Repeated => "repeated",
        }
    }
}

impl Numbers {
    pub(crate) fn ranges(&self) -> &[RangeInclusive<i32>] {
        &self.0
    }

    pub(crate) fn range_of(&self, number: i32) -> Option<&RangeInclusive<i32>> {
        self.0
            .get(self.0.partition_point(|range| *range.end() < number))
            .filter(|range| range.contains(&number))
    }

    pub(crate) fn contains(&self, number: i32) -> bool {
        self.range_of(number).is_some()
    }

    /// Adds a range. [`Self::sort_and_merge`] must follow the last.
    pub(super) fn push(&mut self, range: RangeInclusive<i32>) {
        self.0.push(range);
    }

    pub(super) fn sort_and_merge(&mut self) {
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
