//! Real messages: captures and wire prefixes. Bytes go in, and records with their writer's schema come out.
//!
//! [`Captures::read`] streams the records, and [`Writers::identify`] says which schema wrote each.

mod capture;
mod compression;
mod cursor;
pub(crate) mod decoded;
mod diagnose;
mod fitting;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod infer;
mod library;
pub(crate) mod prefix;
mod record;
mod text;
mod type_mark;
mod votes;
mod writers;

pub(crate) use self::capture::{CaptureKind, Captures, Input, files_below};
pub(crate) use self::diagnose::{Cause, Diagnosis};
pub(crate) use self::fitting::Message;
pub(crate) use self::infer::Inference;
pub(crate) use self::library::{Registered, SchemaName, Store};
pub(crate) use self::record::{Damage, Entry, Header, Origin, Part, Place, Record};
pub(crate) use self::text::{from_base64, from_hex};
pub(crate) use self::writers::{Identified, Writers};
