//! Protobuf's fifteen scalar types.

use std::ops::RangeInclusive;

macro_rules! scalars {
    ($($variant:ident $name:literal),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Scalar {
            $($variant),*
        }

        impl Scalar {
            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }

            pub(crate) const NAMES: &[&str] = &[$($name),*];
        }
    };
}

scalars! {
    Int32 "int32", Int64 "int64", Uint32 "uint32", Uint64 "uint64", Sint32 "sint32", Sint64 "sint64", Bool "bool",
    Fixed32 "fixed32", Fixed64 "fixed64", Sfixed32 "sfixed32", Sfixed64 "sfixed64", Float "float", Double "double",
    String "string", Bytes "bytes"
}

impl Scalar {
    /// One member that stands for all the scalars with the same encoding. Enums are encoded as `int64` is.
    pub(crate) fn class(self) -> Self {
        match self {
            Self::Int32 | Self::Int64 | Self::Uint32 | Self::Uint64 | Self::Bool => Self::Int64,
            Self::Sint32 | Self::Sint64 => Self::Sint64,
            Self::Fixed32 | Self::Sfixed32 => Self::Fixed32,
            Self::Fixed64 | Self::Sfixed64 => Self::Fixed64,
            Self::String | Self::Bytes => Self::Bytes,
            Self::Float | Self::Double => self,
        }
    }

    pub(crate) fn can_be_map_key(self) -> bool {
        !matches!(self, Self::Float | Self::Double | Self::Bytes)
    }

    /// The values of an integer or boolean.
    pub(crate) fn range(self) -> Option<RangeInclusive<i128>> {
        match self {
            Self::Int32 | Self::Sint32 | Self::Sfixed32 => Some(i32::MIN.into()..=i32::MAX.into()),
            Self::Int64 | Self::Sint64 | Self::Sfixed64 => Some(i64::MIN.into()..=i64::MAX.into()),
            Self::Uint32 | Self::Fixed32 => Some(0..=u32::MAX.into()),
            Self::Uint64 | Self::Fixed64 => Some(0..=u64::MAX.into()),
            Self::Bool => Some(0..=1),
            Self::Float | Self::Double | Self::String | Self::Bytes => None,
        }
    }
}
