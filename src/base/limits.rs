//! The bounds that keep hostile or runaway input from crashing or hanging a run. `docs/limits.md` states them.

/// Largest file that is read, in bytes.
pub(crate) const FILE_BYTES: u64 = 32 << 20;

/// Deepest nesting of objects, arrays, messages or types in one file.
pub(crate) const NESTING: usize = 1_000;

/// Longest chain of files, or of `$ref`s, that each refer to the next.
pub(crate) const REFERENCE_DEPTH: usize = 1_000;

/// Deepest recursion of one comparison, which follows references and so can go deeper than any one file.
pub(crate) const COMPARISON_DEPTH: usize = 10_000;

/// Most pairs of nodes that one comparison of a reader with a writer may visit.
pub(crate) const COMPARISON_STEPS: usize = 5_000_000;

/// Steps after which a JSON Schema comparison reuses failures instead of following every path through a recursion.
pub(crate) const EXACT_JSON_STEPS: usize = 100_000;

/// Most steps that the search for one witness may take.
pub(crate) const WITNESS_STEPS: usize = 100_000;

/// Most values in one message, besides [`VALUES_PER_BYTE`] for each of its bytes.
pub(crate) const MESSAGE_VALUES: usize = 100_000;

/// Records, nulls and defaults take no bytes, so a sound message can hold several values to a byte.
pub(crate) const VALUES_PER_BYTE: usize = 8;

/// How many commits are searched for an earlier life of a new subject, unless its mode needs the whole history.
pub(crate) const COMMITS_SEARCHED: usize = 5_000;

/// How often, on average, validating a JSON message may check each of its values against each subschema.
pub(crate) const JSON_VISITS: usize = 4;

/// How many findings of one run get a witness and a fix.
pub(crate) const PROVEN_FINDINGS: usize = 50;

/// Most rounds of `--fix`, each with one fix to a file.
pub(crate) const FIX_ROUNDS: usize = 100;

/// Largest reply that is read from a registry, in bytes.
pub(crate) const REPLY_BYTES: u64 = 32 << 20;

/// Most pages of one listing that are read from a registry.
pub(crate) const REGISTRY_PAGES: usize = 1_000;

/// Most versions of one subject that are asked for by number, where a registry does not list them.
pub(crate) const REGISTRY_VERSIONS: u64 = 100_000;

/// Most requests to a registry that are under way at once.
pub(crate) const PARALLEL_REQUESTS: usize = 4;

/// How much of one subject its proofs may go through together, in bytes; its first finding is always proven.
pub(crate) const PROOF_BYTES: usize = 4 << 20;

/// Largest message, line or Lambda event in a capture, in bytes, compressed or not.
pub(crate) const MESSAGE_BYTES: usize = 32 << 20;

/// Largest block of an Avro container file or batch of a log segment, in bytes, compressed or not.
pub(crate) const BLOCK_BYTES: usize = 64 << 20;

/// Most schema ids in a capture that are remembered.
pub(crate) const SCHEMA_IDS: usize = 10_000;

/// Most times that one run tries another schema on an undecodable message.
pub(crate) const SCHEMA_TRIES: usize = 1_000_000;

/// Most subjects whose earlier versions `decode` loads from git.
pub(crate) const SUBJECTS_SEARCHED: usize = 100;

/// Most properties in an inferred schema.
pub(crate) const INFERRED_PROPERTIES: usize = 100_000;

/// Deepest level of a message that an inferred schema describes.
pub(crate) const INFERRED_DEPTH: usize = 50;

/// Most types, or combinations of unions, in a schema that consumers read.
pub(crate) const STRUCTURE_PARTS: usize = 200_000;

/// Most steps in a migration file.
pub(crate) const MIGRATION_STEPS: usize = 1_000;

/// Most places that the steps of a migration may touch, and in which its two schemas may differ.
pub(crate) const MIGRATION_WORK: usize = 1_000_000;

/// Most digits, and the largest exponent, of a number that a migration computes with.
pub(crate) const NUMBER_DIGITS: usize = 1_000;

/// Stack size of every thread that parses or compares: room for the depths above. Debug frames are far larger.
pub(crate) const STACK_BYTES: usize = if cfg!(debug_assertions) { 256 << 20 } else { 96 << 20 };
