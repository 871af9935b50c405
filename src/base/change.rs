//! One change between two versions of a schema, harmless or not.

use std::fmt;

use super::{Location, SchemaPath, Value, listed, shorten, width};

/// Its `Display` is the sentence that `diff` and `log` print.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// By the new version's names. What was removed keeps its old name.
    pub(crate) path: SchemaPath,
    pub(crate) kind: ChangeKind,
    /// Where the old version has it.
    pub(crate) old: Option<Location>,
    /// Where the new version has it.
    pub(crate) new: Option<Location>,
}

/// Types are written as the format writes them. `None` stands for a side that has no such setting.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ChangeKind {
    Added(Element),
    Removed(Element),
    Renamed {
        kind: ElementKind,
        from: String,
        to: String,
    },
    /// The fields or symbols of the type at the path are in another order.
    Reordered(ElementKind),
    TypeChanged {
        from: String,
        to: String,
    },
    DefaultChanged {
        from: Option<Value>,
        to: Option<Value>,
    },
    DocChanged {
        from: Option<String>,
        to: Option<String>,
    },
    SymbolsAdded(Vec<Value>),
    SymbolsRemoved(Vec<Value>),
    MadeRequired,
    MadeOptional,
    /// Any other attribute, option or keyword, such as `logicalType`, `package` or `maxLength`.
    AttributeChanged {
        name: String,
        from: Option<Value>,
        to: Option<Value>,
    },
    FormatChanged {
        from: String,
        to: String,
    },
}

/// Something that a schema declares.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Element {
    pub(crate) kind: ElementKind,
    /// As it is shown: `coupon`, `Order.coupon`, `5 to 9`.
    pub(crate) name: String,
    pub(crate) properties: Vec<Property>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ElementKind {
    Field,
    Property,
    PropertyPattern,
    Definition,
    Branch,
    Record,
    Message,
    Enum,
    Fixed,
    Symbol,
    EnumValue,
    Extension,
    ExtensionRange,
    ReservedNumber,
    ReservedName,
    Import,
    Service,
    Method,
}

/// What is worth knowing of an [`Element`] that came or went.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Property {
    Type(String),
    Default(Value),
    NoDefault,
    Number(i64),
    Oneof(String),
}

impl Change {
    pub(crate) fn new(path: SchemaPath, kind: ChangeKind) -> Self {
        Self { path, kind, old: None, new: None }
    }

    pub(crate) fn in_old(self, at: Location) -> Self {
        Self { old: Some(at), ..self }
    }

    pub(crate) fn in_new(self, at: Location) -> Self {
        Self { new: Some(at), ..self }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = if self.path.is_empty() {
            "the schema".to_owned()
        } else {
            format!("`{}`", self.path)
        };
        match &self.kind {
            ChangeKind::Added(element) if element.is_named_by_owner() => write!(out, "added {element} to {owner}"),
            ChangeKind::Added(element) => write!(out, "added {element}"),
            ChangeKind::Removed(element) if element.is_named_by_owner() => {
                write!(out, "removed {element} from {owner}")
            }
            ChangeKind::Removed(element) => write!(out, "removed {element}"),
            ChangeKind::Renamed { kind, from, to } => write!(out, "renamed {} `{from}` to `{to}`", kind.noun()),
            ChangeKind::Reordered(kind) => write!(out, "reordered the {}s of {owner}", kind.noun()),
            ChangeKind::TypeChanged { from, to } => write!(out, "changed the type of {owner} from `{from}` to `{to}`"),
            ChangeKind::DefaultChanged { from, to } => write_attribute(out, "default", &owner, from, to),
            ChangeKind::DocChanged { .. } => write!(out, "changed the doc of {owner}"),
            ChangeKind::SymbolsAdded(values) => write!(out, "added {} to {owner}", symbols(values)),
            ChangeKind::SymbolsRemoved(values) => write!(out, "removed {} from {owner}", symbols(values)),
            ChangeKind::MadeRequired => write!(out, "made {owner} required"),
            ChangeKind::MadeOptional => write!(out, "made {owner} optional"),
            ChangeKind::AttributeChanged { name, from, to } => write_attribute(out, name, &owner, from, to),
            ChangeKind::FormatChanged { from, to } => write!(out, "changed the format from {from} to {to}"),
        }
    }
}

fn write_attribute(
    out: &mut fmt::Formatter<'_>,
    name: &str,
    owner: &str,
    from: &Option<Value>,
    to: &Option<Value>,
) -> fmt::Result {
    let name = shorten(name, width::NAME);
    match (from.as_ref().map(brief), to.as_ref().map(brief)) {
        // Long values may differ only in the part that is cut off.
        (Some(from), Some(to)) if from == to => write!(out, "changed `{name}` of {owner}"),
        (Some(from), Some(to)) => write!(out, "changed `{name}` of {owner} from {from} to {to}"),
        (None, Some(to)) => write!(out, "set `{name}` of {owner} to {to}"),
        (_, None) => write!(out, "removed `{name}` from {owner}"),
    }
}

/// A symbol is source text, so it stands in backticks. Anything else is JSON.
fn brief(value: &Value) -> String {
    match value {
        Value::Symbol(text) => format!("`{}`", shorten(text, width::VALUE)),
        _ => shorten(&value.to_string(), width::VALUE),
    }
}

fn symbols(values: &[Value]) -> String {
    let noun = if values.len() == 1 { "symbol" } else { "symbols" };
    format!("{noun} {}", listed(values.iter().map(Value::key_text)))
}

impl Element {
    pub(crate) fn new(kind: ElementKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into(), properties: Vec::new() }
    }

    pub(crate) fn with(mut self, property: Property) -> Self {
        self.properties.push(property);
        self
    }

    /// Whether its name alone does not say where it is.
    fn is_named_by_owner(&self) -> bool {
        use ElementKind::{Branch, ExtensionRange, ReservedName, ReservedNumber};
        matches!(self.kind, Branch | ExtensionRange | ReservedName | ReservedNumber)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} `{}`", self.kind.noun(), self.name)?;
        if self.properties.is_empty() {
            return Ok(());
        }
        let properties: Vec<String> = self.properties.iter().map(Property::to_string).collect();
        write!(out, " ({})", properties.join(", "))
    }
}

impl fmt::Display for Property {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(name) => out.write_str(name),
            Self::Default(value) => write!(out, "default {}", brief(value)),
            Self::NoDefault => out.write_str("no default"),
            Self::Number(number) => write!(out, "number {number}"),
            Self::Oneof(name) => write!(out, "in oneof `{name}`"),
        }
    }
}

impl ElementKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Field => "field",
            Self::Property => "property",
            Self::PropertyPattern => "property pattern",
            Self::Definition => "definition",
            Self::Branch => "branch",
            Self::Record => "record",
            Self::Message => "message",
            Self::Enum => "enum",
            Self::Fixed => "fixed",
            Self::Symbol => "symbol",
            Self::EnumValue => "enum value",
            Self::Extension => "extension",
            Self::ExtensionRange => "extension range",
            Self::ReservedNumber => "reserved number",
            Self::ReservedName => "reserved name",
            Self::Import => "import",
            Self::Service => "service",
            Self::Method => "method",
        }
    }
}
