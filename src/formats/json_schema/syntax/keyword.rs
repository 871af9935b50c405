//! The drafts, types and keywords of JSON Schema.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Draft {
    V4,
    V6,
    V7,
    V2019,
    V2020,
}

impl Draft {
    /// The draft that a `$schema` names, if the registry knows it.
    pub(crate) fn named(uri: &str) -> Option<Self> {
        let address = uri.strip_prefix("http://").or_else(|| uri.strip_prefix("https://"))?;
        match address.strip_suffix('#').unwrap_or(address).strip_prefix("json-schema.org/")? {
            "schema" | "draft-04/schema" => Some(Self::V4),
            "draft-06/schema" => Some(Self::V6),
            "draft-07/schema" => Some(Self::V7),
            "draft/2019-09/schema" => Some(Self::V2019),
            "draft/2020-12/schema" => Some(Self::V2020),
            _ => None,
        }
    }

    /// The registry has two loaders: a modern one from 2019-09 on, and a classic one before.
    pub(crate) fn is_modern(self) -> bool {
        self >= Self::V2019
    }

    pub(crate) fn id_key(self) -> &'static str {
        if self == Self::V4 { "id" } else { "$id" }
    }
}

/// A `format` that validators commonly check.
pub(crate) struct KnownFormat {
    pub(crate) name: &'static str,
    /// The first draft that defines it.
    pub(crate) since: Draft,
    pub(crate) example: &'static str,
}

pub(crate) const KNOWN_FORMATS: &[KnownFormat] = &[
    KnownFormat { name: "date-time", since: Draft::V4, example: "2024-01-31T12:00:00Z" },
    KnownFormat { name: "email", since: Draft::V4, example: "a@example.com" },
    KnownFormat { name: "hostname", since: Draft::V4, example: "example.com" },
    KnownFormat { name: "ipv4", since: Draft::V4, example: "192.0.2.1" },
    KnownFormat { name: "ipv6", since: Draft::V4, example: "2001:db8::1" },
    KnownFormat { name: "uri", since: Draft::V4, example: "https://example.com/" },
    KnownFormat { name: "json-pointer", since: Draft::V6, example: "/a" },
    KnownFormat { name: "uri-reference", since: Draft::V6, example: "/a" },
    KnownFormat { name: "uri-template", since: Draft::V6, example: "/a" },
    KnownFormat { name: "date", since: Draft::V7, example: "2024-01-31" },
    KnownFormat { name: "time", since: Draft::V7, example: "12:00:00Z" },
    KnownFormat { name: "regex", since: Draft::V7, example: "a" },
    KnownFormat { name: "relative-json-pointer", since: Draft::V7, example: "0" },
    KnownFormat { name: "duration", since: Draft::V2019, example: "P1D" },
    KnownFormat { name: "uuid", since: Draft::V2019, example: "123e4567-e89b-42d3-a456-426614174000" },
];

pub(crate) fn known_format(name: &str) -> Option<&'static KnownFormat> {
    KNOWN_FORMATS.iter().find(|format| format.name == name)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Object,
    Array,
    Null,
}

impl Type {
    pub(crate) const ALL: [Self; 7] =
        [Self::String, Self::Integer, Self::Number, Self::Boolean, Self::Object, Self::Array, Self::Null];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Object => "object",
            Self::Array => "array",
            Self::Null => "null",
        }
    }

    /// The type whose keywords apply: integers have those of numbers.
    pub(crate) fn group(self) -> Self {
        if self == Self::Integer { Self::Number } else { self }
    }
}

/// Declares the keywords, each with the type that it constrains.
macro_rules! keywords {
    ($($group:expr => $($variant:ident $name:literal),*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Keyword {
            $($($variant,)*)*
        }

        impl Keyword {
            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name => Some(Self::$variant),)*)*
                    _ => None,
                }
            }

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            pub(crate) fn group(self) -> Option<Type> {
                match self {
                    $($(Self::$variant)|* => $group,)*
                }
            }
        }
    };
}

keywords! {
    None => Type "type", Enum "enum", Const "const", AllOf "allOf", AnyOf "anyOf", OneOf "oneOf", Not "not", If "if",
        Then "then", Else "else", Ref "$ref", DynamicRef "$dynamicRef", Defs "$defs", ReadOnly "readOnly",
        WriteOnly "writeOnly", ConnectType "connect.type", RecursiveRef "$recursiveRef";
    Some(Type::String) => MinLength "minLength", MaxLength "maxLength", Pattern "pattern", Format "format";
    Some(Type::Number) => Minimum "minimum", Maximum "maximum", ExclusiveMinimum "exclusiveMinimum",
        ExclusiveMaximum "exclusiveMaximum", MultipleOf "multipleOf";
    Some(Type::Array) => Items "items", PrefixItems "prefixItems", AdditionalItems "additionalItems",
        MinItems "minItems", MaxItems "maxItems", UniqueItems "uniqueItems", Contains "contains",
        MinContains "minContains", MaxContains "maxContains", UnevaluatedItems "unevaluatedItems";
    Some(Type::Object) => Properties "properties", Required "required", MinProperties "minProperties",
        MaxProperties "maxProperties", PatternProperties "patternProperties",
        AdditionalProperties "additionalProperties", PropertyNames "propertyNames",
        DependentRequired "dependentRequired", DependentSchemas "dependentSchemas",
        UnevaluatedProperties "unevaluatedProperties";
}

impl Keyword {
    /// The classic drafts write tuples under `items`, and both forms of dependency under `dependencies`.
    pub(crate) fn spelling(self, draft: Draft) -> &'static str {
        match self {
            Self::PrefixItems if !draft.is_modern() => "items",
            Self::DependentRequired | Self::DependentSchemas if !draft.is_modern() => "dependencies",
            _ => self.name(),
        }
    }

    /// Whether a key of this name is loaded in `draft`.
    pub(crate) fn is_read_in(self, draft: Draft) -> bool {
        match self {
            Self::Const | Self::Contains | Self::PropertyNames => draft >= Draft::V6,
            Self::If | Self::Then | Self::Else | Self::ReadOnly | Self::WriteOnly => draft >= Draft::V7,
            Self::AdditionalItems => draft <= Draft::V2019,
            Self::RecursiveRef => draft == Draft::V2019,
            Self::DynamicRef
            | Self::Defs
            | Self::PrefixItems
            | Self::DependentRequired
            | Self::DependentSchemas
            | Self::UnevaluatedItems
            | Self::UnevaluatedProperties => draft.is_modern(),
            _ => true,
        }
    }

    /// Whether it can make a validator refuse a value.
    pub(crate) fn constrains(self) -> bool {
        !matches!(self, Self::Defs | Self::ReadOnly | Self::WriteOnly | Self::ConnectType)
    }

    /// Whether its schemas always apply to the same value as the schema that holds it.
    pub(crate) fn is_conjunction(self) -> bool {
        matches!(self, Self::Ref | Self::DynamicRef | Self::RecursiveRef | Self::AllOf)
    }

    /// Whether its schemas describe the same value as the schema that holds it, always or in some cases.
    pub(crate) fn applies_in_place(self) -> bool {
        use Keyword::*;
        self.is_conjunction() || matches!(self, AnyOf | OneOf | If | Then | Else | DependentSchemas)
    }

    /// Whether its schemas describe the properties of an object or the items of an array.
    pub(crate) fn applies_to_members(self) -> bool {
        use Keyword::*;
        matches!(self, Properties | PatternProperties | AdditionalProperties | UnevaluatedProperties)
            || matches!(self, PrefixItems | Items | AdditionalItems | UnevaluatedItems)
    }

    pub(crate) fn is_upper_bound(self) -> bool {
        use Keyword::*;
        matches!(self, MaxLength | Maximum | ExclusiveMaximum | MaxItems | MaxProperties | MaxContains)
    }
}

/// Keys that describe a schema and constrain nothing.
pub(crate) fn is_annotation(key: &str) -> bool {
    matches!(
        key,
        "$schema" | "$id" | "id" | "$comment" | "title" | "description" | "default" | "examples" | "deprecated"
    )
}

/// Whether some draft defines the key.
pub(crate) fn is_schema_key(key: &str) -> bool {
    Keyword::named(key).is_some()
        || is_annotation(key)
        || ["definitions", "dependencies", "$anchor", "$dynamicAnchor", "$vocabulary"].contains(&key)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Keywords(u64);

impl Keywords {
    pub(crate) fn of(keywords: impl IntoIterator<Item = Keyword>) -> Self {
        Self(keywords.into_iter().fold(0, |bits, keyword| bits | 1 << keyword as u8))
    }

    pub(crate) fn has(self, keyword: Keyword) -> bool {
        self.0 & 1 << keyword as u8 != 0
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
