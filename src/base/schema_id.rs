//! How a message names its schema.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SchemaId {
    /// Also Apicurio's content id, which its Confluent-compatible API goes by.
    Confluent(u64),
    /// Confluent's GUID.
    Guid([u8; 16]),
    /// The UUID of a Glue schema version.
    Glue([u8; 16]),
    /// A record id.
    Rocketmq(u64),
    /// Only Apicurio's own API knows these, so no snapshot holds them.
    ApicurioGlobal(u64),
}

/// As the registry writes it.
impl fmt::Display for SchemaId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Confluent(number) | Self::ApicurioGlobal(number) => write!(formatter, "{number}"),
            // The server holds it in a Java `long`.
            Self::Rocketmq(number) => write!(formatter, "{}", number.cast_signed()),
            Self::Guid(bytes) | Self::Glue(bytes) => {
                let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|range| hex::encode(&bytes[range]));
                formatter.write_str(&groups.join("-"))
            }
        }
    }
}
