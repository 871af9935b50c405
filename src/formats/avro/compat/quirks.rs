//! Where the profiles differ. Confluent 8.3 parses with Avro's Java library 1.12, and 7.9 with 1.11. `wire` loads what
//! any of Avro's libraries loads, and compares as a decoder does. The cases named are those of the corpus.

use crate::base::Profile::{Confluent79, Confluent83, Wire};
use crate::base::Quirk;

/// A field's default must fit its type. Cases `invalid-default-*`.
pub(crate) const VALIDATES_DEFAULTS: Quirk = Quirk::of(&[Confluent83]);

/// A string as the default of a float or double must be a Java number, even where defaults are not validated.
/// Case `invalid-default-float-text-003`.
pub(crate) const PARSES_FLOAT_DEFAULTS: Quirk = Quirk::of(&[Confluent83, Confluent79]);

/// Names are ASCII, and each part of a namespace is a name. Cases `invalid-type-name-*` and `invalid-namespace-*`.
pub(crate) const STRICT_NAMES: Quirk = Quirk::of(&[Confluent83]);

/// A name is known from the start of its definition on, and not above it. Cases `reuse-before-definition-*`.
pub(crate) const DEFINITION_BEFORE_USE: Quirk = Quirk::of(&[Confluent79]);

/// A name may not be defined again, even alike. Cases `reuse-identical-redefinition-*`.
pub(crate) const ONE_DEFINITION: Quirk = Quirk::of(&[Confluent79]);

/// A referenced file has a named type at its top. Case `version-union-file-as-reference`.
pub(crate) const REFERENCES_ARE_NAMED_TYPES: Quirk = Quirk::of(&[Confluent79]);

/// Each file is registered after those that it refers to, so files cannot form a cycle.
pub(crate) const NO_REFERENCE_CYCLES: Quirk = Quirk::of(&[Confluent83, Confluent79]);

/// The alias `.Old` on a type that has a namespace keeps its dot, and so matches no type.
/// Cases `alias-type-into-null-namespace-*`. Readers differ on such an alias, so `wire` does not rely on it.
pub(crate) const ALIAS_KEEPS_LEADING_DOT: Quirk = Quirk::of(&[Confluent83, Wire]);

/// An alias that repeats its field's name counts as a second match, and a field that matches twice fails the whole
/// comparison, even in a union branch that is only tried. From `SchemaCompatibility.lookupWriterField`.
pub(crate) const SEVERAL_MATCHES_ABORT: Quirk = Quirk::of(&[Confluent83, Confluent79]);

/// A reader's union passes if any of its branches does, where a decoder picks one branch by name.
pub(crate) const ANY_BRANCH_MAY_READ: Quirk = Quirk::of(&[Confluent83, Confluent79]);
