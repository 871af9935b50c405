//! What differs between the profiles. Quirks that every registry version has are noted where they are mirrored.
//! Each names a case in `tests/corpus` that shows it.

use crate::base::Profile::{Confluent79, Confluent83, Wire};
use crate::base::Quirk;

/// The registry's own limits on references, ids, patterns and numbers apply: `json/minimal-pointer-space`.
pub(crate) const REGISTRY_LOADERS: Quirk = Quirk::of(&[Confluent83, Confluent79]);

/// A `$dynamicRef` becomes an `allOf` of an empty schema and its target: `json/minimal-ref-to-dynamic-ref`.
pub(crate) const EXPANDS_DYNAMIC_REFS: Quirk = Quirk::of(&[Confluent83, Confluent79]);

/// A root's `definitions` are copied into its `$defs`, so `#/$defs/x` reaches them. Since 8.0.6, 8.1.4 and 8.2.2:
/// `json/version-defs-reaches-definitions`.
pub(crate) const COPIES_DEFINITIONS: Quirk = Quirk::of(&[Confluent83, Wire]);

/// From draft 2019-09 on, every `$defs` entry must load, and so must those copies.
pub(crate) const LOADS_UNUSED_DEFINITIONS: Quirk = Quirk::of(&[Confluent83]);

/// `unevaluated…`, `minContains` and `maxContains` are compared. Since 8.0.6, 8.1.4 and 8.2.2:
/// `json/version-unevaluated-added`.
pub(crate) const COMPARES_EXTRAS: Quirk = Quirk::of(&[Confluent83, Wire]);

/// The lenient policy can be chosen. Since 8.0.3, 8.1.1 and 8.2.0; before, every subject is strict.
pub(crate) const LENIENT_POLICY: Quirk = Quirk::of(&[Confluent83, Wire]);

/// A file that holds only `[]` loads as `{}`: `json/doubtful-not-an-object-004`.
pub(crate) const EMPTY_ARRAY_IS_A_SCHEMA: Quirk = Quirk::of(&[Confluent79]);

/// A writer is taken to send only the properties that it declares, although an open object allows any.
pub(crate) const WRITERS_SEND_DECLARED_ONLY: Quirk = Quirk::of(&[Wire]);

/// A rejection that no message can show does not fail the check, so it cannot stand for a hazard near it.
pub(crate) const STRICTNESS_PASSES: Quirk = Quirk::of(&[Wire]);

/// Ends the help of a schema that only the registry refuses.
pub(crate) const WITHOUT_A_REGISTRY: &str = "with no registry, `profile = \"wire\"` loads it as it is";
