//! The three schema formats behind one type. They share findings and JSON syntax, and little else.

pub(crate) mod asyncapi;
mod avro;
pub(crate) mod codec;
pub(crate) mod document;
pub(crate) mod domain;
pub(crate) mod in_memory;
mod json_schema;
pub(crate) mod pact;
mod protobuf;
pub(crate) mod structure;
mod traits;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::codec::{Codec, NoCodec, Resolver, RootType};
pub(crate) use self::json_schema::{Constraints, holds_only_definitions};
use self::structure::Structure;
pub(crate) use self::traits::{Feature, Lookup, Outline, Pair, Request, Shape};
use self::traits::{Registrable, SchemaFormat};
use crate::base::change::{Change, ChangeKind};
use crate::base::finding::{Evidence, Finding, Fix, Found, Safety};
use crate::base::{Both, Location, SchemaPath, Source, Value};

/// A schema language. `Json` is JSON Schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    Avro,
    Protobuf,
    Json,
}

pub(crate) enum Schema {
    Avro(avro::Schema),
    Protobuf(protobuf::Schema),
    Json(json_schema::Schema),
}

#[derive(Clone)]
pub(crate) enum Cause {
    Avro(<avro::Schema as SchemaFormat>::Cause),
    Protobuf(<protobuf::Schema as SchemaFormat>::Cause),
    Json(<json_schema::Schema as SchemaFormat>::Cause),
    /// The finding is not any one format's, so it has neither witness nor fix.
    Other,
}

impl Cause {
    /// Whether the field that the finding calls deleted seems to be renamed.
    pub(crate) fn is_rename(&self) -> bool {
        matches!(self, Self::Avro(cause) if cause.is_rename())
    }
}

/// Ties a format's own types to its variants of [`Schema`] and [`Cause`].
trait Variant: SchemaFormat {
    fn wrap_schema(self) -> Schema;
    fn unwrap_schema(schema: &Schema) -> Option<&Self>;
    fn wrap_findings(findings: Vec<Found<Self::Cause>>) -> Vec<Found<Cause>>;
    fn unwrap_cause(cause: &Cause) -> Option<&Self::Cause>;

    fn unwrap_pair(pair: Pair<'_, Schema>) -> Option<Pair<'_, Self>> {
        let Pair { reader, writer, candidate, policy, profile } = pair;
        Some(Pair {
            reader: Self::unwrap_schema(reader)?,
            writer: Self::unwrap_schema(writer)?,
            candidate,
            policy,
            profile,
        })
    }
}

macro_rules! variant {
    ($name:ident, $schema:ty) => {
        impl Variant for $schema {
            fn wrap_schema(self) -> Schema {
                Schema::$name(self)
            }

            fn unwrap_schema(schema: &Schema) -> Option<&Self> {
                if let Schema::$name(inner) = schema { Some(inner) } else { None }
            }

            fn wrap_findings(findings: Vec<Found<Self::Cause>>) -> Vec<Found<Cause>> {
                findings
                    .into_iter()
                    .map(|Found { finding, cause }| Found { finding, cause: Cause::$name(cause) })
                    .collect()
            }

            fn unwrap_cause(cause: &Cause) -> Option<&Self::Cause> {
                if let Cause::$name(inner) = cause { Some(inner) } else { None }
            }
        }
    };
}

variant!(Avro, avro::Schema);
variant!(Protobuf, protobuf::Schema);
variant!(Json, json_schema::Schema);

/// Evaluates `$body` with `$inner` as the schema type of `$format`.
macro_rules! in_format {
    ($format:expr, $inner:ident => $body:expr) => {
        match $format {
            Format::Avro => {
                type $inner = avro::Schema;
                $body
            }
            Format::Protobuf => {
                type $inner = protobuf::Schema;
                $body
            }
            Format::Json => {
                type $inner = json_schema::Schema;
                $body
            }
        }
    };
}

/// Evaluates `$body` with `$inner` bound to the format's own schema.
macro_rules! in_schema {
    ($schema:expr, $inner:ident => $body:expr) => {
        match $schema {
            Schema::Avro($inner) => $body,
            Schema::Protobuf($inner) => $body,
            Schema::Json($inner) => $body,
        }
    };
}

impl Format {
    pub(crate) const ALL: [Self; 3] = [Self::Avro, Self::Protobuf, Self::Json];

    pub(crate) fn recognises(self, source: &Arc<Source>) -> bool {
        in_format!(self, Inner => Inner::recognises(source))
    }

    pub(crate) fn resembles(self, source: &Arc<Source>) -> bool {
        in_format!(self, Inner => Inner::resembles(source))
    }

    pub(crate) fn shapes(self, source: &Arc<Source>) -> Vec<Shape> {
        in_format!(self, Inner => Inner::shapes(source))
    }

    pub(crate) fn outline(self, source: &Arc<Source>) -> Outline {
        in_format!(self, Inner => Inner::outline(source))
    }

    pub(crate) fn link_keys(self, name: &str) -> Vec<String> {
        in_format!(self, Inner => Inner::link_keys(name))
    }

    /// An AsyncAPI file says itself which format its payload has.
    pub(crate) fn load(self, request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
        match asyncapi::kind_of(request.main) {
            Some(_) => asyncapi::load(request),
            None => self.load_plain(request),
        }
    }

    fn load_plain(self, request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
        in_format!(self, Inner => Inner::load(request).map(Inner::wrap_schema))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Avro => "Avro",
            Self::Protobuf => "Protobuf",
            Self::Json => "JSON Schema",
        })
    }
}

/// Each method is described on [`SchemaFormat`].
impl Schema {
    pub(crate) fn format(&self) -> Format {
        match self {
            Self::Avro(_) => Format::Avro,
            Self::Protobuf(_) => Format::Protobuf,
            Self::Json(_) => Format::Json,
        }
    }

    pub(crate) fn main(&self) -> &Arc<Source> {
        &self.sources()[0]
    }

    pub(crate) fn sources(&self) -> &[Arc<Source>] {
        in_schema!(self, schema => schema.sources())
    }

    pub(crate) fn record_name(&self) -> Option<String> {
        in_schema!(self, schema => schema.record_name())
    }

    pub(crate) fn reference_name(&self) -> Option<String> {
        in_schema!(self, schema => schema.reference_name())
    }

    pub(crate) fn canonical(&self) -> String {
        in_schema!(self, schema => schema.canonical())
    }

    pub(crate) fn version_key(&self, normalize: bool) -> String {
        in_schema!(self, schema => schema.version_key(normalize))
    }

    pub(crate) fn features(&self) -> Vec<(Feature, Location)> {
        in_schema!(self, schema => schema.features())
    }

    pub(crate) fn registrable(&self) -> Registrable {
        in_schema!(self, schema => schema.registrable())
    }

    pub(crate) fn inlined(&self) -> Result<String, String> {
        in_schema!(self, schema => schema.inlined())
    }

    pub(crate) fn refusals(&self) -> Vec<Finding> {
        in_schema!(self, schema => schema.refusals())
    }

    pub(crate) fn lints(&self) -> Vec<Found<Cause>> {
        in_schema!(self, schema => lints_of(schema))
    }

    /// Versions from before a change of format are left out.
    pub(crate) fn lints_since(&self, earlier: &[&Self]) -> Vec<Found<Cause>> {
        in_schema!(self, schema => lints_since(schema, earlier))
    }

    pub(crate) fn changes(&self, old: &Self) -> Vec<Change> {
        in_schema!(self, new => match Variant::unwrap_schema(old) {
            Some(old) => new.changes(old),
            None => {
                let kind = ChangeKind::FormatChanged { from: old.format().to_string(), to: self.format().to_string() };
                vec![Change::new(SchemaPath::default(), kind)]
            }
        })
    }

    pub(crate) fn fix_safety(old: &Self, candidate: &Self, fixed: &Self) -> Safety {
        in_format!(candidate.format(), Inner => match [old, candidate, fixed].map(Inner::unwrap_schema) {
            [Some(old), Some(candidate), Some(fixed)] => Inner::fix_safety(old, candidate, fixed),
            // No message of another format was readable before the fix.
            _ => Safety::Safe,
        })
    }

    pub(crate) fn structure(&self) -> Option<Structure> {
        in_schema!(self, schema => schema.structure())
    }

    pub(crate) fn codec(&self, root: RootType<'_>) -> Result<Box<dyn Codec + '_>, NoCodec> {
        in_schema!(self, schema => schema.codec(root))
    }

    pub(crate) fn resolver<'a>(schemas: Both<&'a Self>, root: RootType<'_>) -> Result<Box<dyn Resolver + 'a>, NoCodec> {
        in_schema!(schemas.reader, reader => {
            let writer = Variant::unwrap_schema(schemas.writer).ok_or(NoCodec::FormatsDiffer)?;
            SchemaFormat::resolver(Both { reader, writer }, root)
        })
    }
}

fn lints_of<S: Variant>(schema: &S) -> Vec<Found<Cause>> {
    S::wrap_findings(schema.lints())
}

fn lints_since<S: Variant>(schema: &S, earlier: &[&Schema]) -> Vec<Found<Cause>> {
    let earlier: Vec<&S> = earlier.iter().map_while(|older| S::unwrap_schema(older)).collect();
    if earlier.is_empty() {
        return Vec::new();
    }
    S::wrap_findings(schema.lints_since(&earlier))
}

impl Pair<'_, Schema> {
    /// `None` if the formats differ.
    pub(crate) fn rejections(self) -> Option<Result<Vec<Found<Cause>>, Box<Finding>>> {
        in_format!(self.reader.format(), Inner => Some(Inner::rejections(Inner::unwrap_pair(self)?).map(Inner::wrap_findings)))
    }

    /// The pair's `rejections`, followed by its hazards.
    pub(crate) fn with_hazards(self, mut rejections: Vec<Found<Cause>>) -> Vec<Found<Cause>> {
        let hazards = in_format!(self.reader.format(), Inner => {
            let causes: Vec<_> = rejections.iter().filter_map(|rejection| Inner::unwrap_cause(&rejection.cause)).collect();
            Inner::unwrap_pair(self).map(|pair| Inner::wrap_findings(Inner::hazards(pair, &causes)))
        });
        rejections.extend(hazards.unwrap_or_default());
        rejections
    }

    pub(crate) fn evidence(self, cause: &Cause) -> Option<Evidence> {
        in_format!(self.reader.format(), Inner => Some(Inner::evidence(Inner::unwrap_pair(self)?, Inner::unwrap_cause(cause)?)))
    }

    pub(crate) fn uncompared(self, cause: &Cause) -> Option<Value> {
        in_format!(self.reader.format(), Inner => Inner::uncompared(Inner::unwrap_pair(self)?, Inner::unwrap_cause(cause)?))
    }

    pub(crate) fn fixes(self, cause: &Cause) -> Vec<Fix> {
        in_format!(self.reader.format(), Inner => match (Inner::unwrap_pair(self), Inner::unwrap_cause(cause)) {
            (Some(pair), Some(cause)) => Inner::fixes(pair, cause),
            _ => Vec::new(),
        })
    }
}
