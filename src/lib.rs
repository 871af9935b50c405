//! Checks Avro, Protobuf and JSON Schema changes offline, with the schema registry's verdict.
//!
//! [`compare`] judges schemas in memory and returns the result as data. [`run`] is the whole command line.
//!
//! ```
//! use schemaward::{Format, Mode, Options, Schema, Status, compare};
//!
//! let old = Schema::new(Format::Avro, "order.avsc", r#"{"type": "record", "name": "Order", "fields": []}"#);
//! let new = Schema::new(
//!     Format::Avro,
//!     "order.avsc",
//!     r#"{"type": "record", "name": "Order", "fields": [{"name": "currency", "type": "string"}]}"#,
//! );
//! let report = compare(&[old], &new, Options::default().mode(Mode::Backward))?;
//!
//! assert_eq!((report.passed, report.status), (false, Status::Incompatible));
//! assert_eq!(report.modes[&Mode::Forward], true);
//! assert_eq!(report.findings[0].rule, "avro/writer-missing-reader-field");
//! assert_eq!(report.findings[0].schema_path, "Order.currency");
//! # Ok::<(), schemaward::Error>(())
//! ```

mod api;
mod base;
mod baseline;
mod check;
mod cli;
mod commands;
mod formats;
mod messages;
mod migration;
mod project;
mod registry;
mod render;
mod rules;
mod vfs;

pub use api::{Edit, Error, Finding, Fix, Options, Report, Schema, Witness, compare};
pub use base::Profile;
pub use base::finding::{Effect, Safety};
pub use base::mode::{Direction, JsonPolicy, Mode};
pub use base::rule::Level;
pub use base::verdict::Status;
pub use cli::run;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use commands::fuzzing;
pub use formats::Format;

/// Runs the example of the manual's page as a doctest.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
