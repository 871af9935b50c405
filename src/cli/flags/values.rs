//! The names on the command line of enums from the layers below, which know nothing of clap.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::formats::Format;
use crate::messages::CaptureKind;
use crate::registry::snapshot::Kind;
use crate::render::OutputFormat;
use crate::vfs::git::HistoryKind;

/// Each line is `Variant = "name"`, with `: "help"` where the name does not say enough.
macro_rules! values {
    ($type:ty { $($variant:ident = $name:literal $(: $help:literal)?,)* }) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($name)$(.help($help))?,)*
                })
            }
        }
    };
}

values!(CaptureKind {
    Kcat = "kcat": "`kcat -J`",
    LengthPrefixed = "length-prefixed": "`kcat -f '%R%s'`",
    Base64 = "base64": "One message to a line",
    Hex = "hex": "One message to a line",
    Json = "json": "JSON messages, one to a line or indented",
    JsonArray = "json-array": "An array of JSON messages",
    Container = "avro": "An Avro container file",
    Lambda = "lambda": "AWS Lambda's event for Kafka or Kinesis",
    RestProxy = "rest-proxy": "A reply of Confluent's REST Proxy",
    Segment = "segment": "A broker's `.log` file",
    Raw = "raw": "The whole file is one message",
});

values!(Format {
    Avro = "avro",
    Protobuf = "protobuf",
    Json = "json",
});

values!(HistoryKind {
    FirstParent = "first-parent": "The baseline and its first parents",
    Tags = "tags": "Tagged commits that the baseline contains",
    All = "all": "Every commit that the baseline contains",
});

values!(Kind {
    Confluent = "confluent",
    Glue = "glue",
    Rocketmq = "rocketmq",
});

values!(OutputFormat {
    Human = "human",
    Json = "json",
    Github = "github",
    Sarif = "sarif",
    Junit = "junit",
    Gitlab = "gitlab",
    Markdown = "markdown",
});
