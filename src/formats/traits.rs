//! What each of the three formats provides, and what it may ask of the files around it.

use std::sync::Arc;

use super::codec::{Codec, NoCodec, Resolver, RootType};
use super::structure::Structure;
use crate::base::change::Change;
use crate::base::finding::{Evidence, Finding, Fix, Found, Safety, Side};
use crate::base::mode::JsonPolicy;
use crate::base::{Both, Location, Profile, RelPath, Source, Unreadable, Value};

/// A loaded schema of one format, with everything that it refers to resolved.
pub(crate) trait SchemaFormat: Sized + Send + Sync {
    /// What [`Self::evidence`] and [`Self::fixes`] need to know of a finding.
    type Cause: Clone + Send + Sync;

    /// Whether a file that has no telling extension is, by its content and name, a schema of this format.
    fn recognises(source: &Arc<Source>) -> bool;

    /// Whether a text that [`Self::recognises`] turns down still looks meant as a schema of this format: it has the
    /// format's keywords, and does not parse or leaves doubt. A change to such a file is reported as not checked.
    fn resembles(source: &Arc<Source>) -> bool;

    /// What each subject of the file is known by after a move: one shape for each of [`Outline::members`], or else
    /// one for the file. Like [`Self::outline`], it gives what can be seen of a broken file.
    fn shapes(source: &Arc<Source>) -> Vec<Shape>;

    /// A quick look that never fails: of a broken file it gives what can be seen.
    fn outline(source: &Arc<Source>) -> Outline;

    /// The keys of a name in the config's `[references]`. A file that reaches the pin has one in [`Outline::uses`].
    fn link_keys(name: &str) -> Vec<String> {
        vec![RelPath::new(name.trim_end_matches('/')).file_prefix().to_owned()]
    }

    /// Errors are every reason why the registry would refuse the schema; there is at least one.
    fn load(request: &Request<'_>) -> Result<Self, Vec<Finding>>;

    /// The main file, then each file of the tree that it reaches, in an order that depends on content alone.
    fn sources(&self) -> &[Arc<Source>];

    /// What the record naming strategies call it: Avro's full name, the first message's, JSON Schema's title.
    fn record_name(&self) -> Option<String>;

    /// How other schemas refer to it: Avro's full name, Protobuf's import path, JSON Schema's `$id` or file name.
    fn reference_name(&self) -> Option<String>;

    /// Equal for two schemas that mean the same, however they are laid out or split over
    /// files. Waivers store its digest, so it stays as it is between releases.
    fn canonical(&self) -> String;

    /// Equal exactly where the registry takes two schemas for one version of a subject. Unlike [`Self::canonical`],
    /// it tells apart two ways to split a schema over files wherever the registry does. `normalize` is the
    /// subject's setting of that name.
    fn version_key(&self, _normalize: bool) -> String {
        self.canonical()
    }

    /// The first use of each feature that not every registry supports.
    fn features(&self) -> Vec<(Feature, Location)> {
        Vec::new()
    }

    /// The main file as it is registered beside its references.
    fn registrable(&self) -> Registrable;

    /// One text with every reference inlined, or why there can be none.
    fn inlined(&self) -> Result<String, String>;

    /// Why the registry refuses this schema although it can be compared, such as Protobuf editions.
    fn refusals(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// Every mistake in the schema itself. Only those that the previous version lacks are reported.
    fn lints(&self) -> Vec<Found<Self::Cause>>;

    /// Mistakes and hazards that show only beside earlier versions (newest first, never empty), such as a
    /// reused field number. Marks and witnesses take this schema as the reader.
    fn lints_since(&self, _earlier: &[&Self]) -> Vec<Found<Self::Cause>> {
        Vec::new()
    }

    /// The registry's objections, one for each edit. The error is a limit that the comparison exceeded.
    fn rejections(pair: Pair<'_, Self>) -> Result<Vec<Found<Self::Cause>>, Box<Finding>>;

    /// Changes that the registry accepts and that still hurt, with their witnesses. It runs on every changed
    /// pair, also beside the causes of its rejections, and must cost next to nothing where it finds nothing.
    fn hazards(pair: Pair<'_, Self>, rejected: &[&Self::Cause]) -> Vec<Found<Self::Cause>>;

    /// Looks for a message that shows a rejection.
    fn evidence(pair: Pair<'_, Self>, cause: &Self::Cause) -> Evidence;

    /// What the candidate holds beneath a finding, where neither the comparison nor [`Self::changes`] looks into it.
    /// Waivers store its digest, so that they cover no later break there.
    fn uncompared(_pair: Pair<'_, Self>, _cause: &Self::Cause) -> Option<Value> {
        None
    }

    /// Edits of the candidate, best first. The caller re-checks them and keeps the first that passes.
    /// A lint gets the candidate as the reader, and as the writer the previous version, or itself if it is new.
    fn fixes(pair: Pair<'_, Self>, cause: &Self::Cause) -> Vec<Fix>;

    /// What a fix does to messages of the `old` version, seen on the `fixed` schema. The caller takes the worse of
    /// this and what the fix says of itself.
    fn fix_safety(_old: &Self, _candidate: &Self, _fixed: &Self) -> Safety {
        Safety::Safe
    }

    /// Every change from `old` to this schema.
    fn changes(&self, old: &Self) -> Vec<Change>;

    /// Its fields and values. `None` if it has more parts than the limit.
    fn structure(&self) -> Option<Structure>;

    /// Reads and writes the messages of one of this schema's types.
    fn codec(&self, root: RootType<'_>) -> Result<Box<dyn Codec + '_>, NoCodec>;

    /// Plans how the reader reads the writer's messages. `root` is the writer's type; the reader's is its counterpart.
    fn resolver<'a>(schemas: Both<&'a Self>, root: RootType<'_>) -> Result<Box<dyn Resolver + 'a>, NoCodec>;
}

/// Two versions, seen as the one that reads and the one that wrote.
pub(crate) struct Pair<'a, S> {
    pub(crate) reader: &'a S,
    pub(crate) writer: &'a S,
    /// The side that the author can edit. It shapes help, fixes and hazards, never the verdict.
    pub(crate) candidate: Side,
    pub(crate) policy: JsonPolicy,
    pub(crate) profile: Profile,
}

impl<'a, S> Pair<'a, S> {
    /// Under the default policy and profile.
    pub(crate) fn new(Both { reader, writer }: Both<&'a S>, candidate: Side) -> Self {
        Self { reader, writer, candidate, policy: JsonPolicy::default(), profile: Profile::default() }
    }

    pub(crate) fn schemas(self) -> Both<&'a S> {
        Both { reader: self.reader, writer: self.writer }
    }
}

impl<S> Clone for Pair<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Pair<'_, S> {}

/// How a file links to others. Links are *keys*: words that stand in the text of both files, so that a plain text
/// search finds the few files worth parsing. They are Avro's full names, and for a path or URI
/// its [`RelPath::file_prefix`]. Too many keys cost only time; one too few hides a dependant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    /// Keys of what it defines, besides its own file name, which always counts.
    pub(crate) defines: Vec<String>,
    /// Keys of what it may need from other files.
    pub(crate) uses: Vec<String>,
    /// Full names or `$id`s by which the file is recognised after a move.
    pub(crate) identities: Vec<String>,
    /// Where one file holds several subjects, as Avro IDL does: the full name of each.
    pub(crate) members: Vec<String>,
}

/// What identifies a subject apart from its path. Layout, comments, order and syntax (IDL, YAML) do not change it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    /// Which of the file's [`Outline::members`] it is.
    pub(crate) member: Option<String>,
    /// Its full names or its `$id`.
    pub(crate) names: Vec<String>,
    /// The full names that it says it once had.
    pub(crate) aliases: Vec<String>,
    /// The bare names of its types, fields, properties and enum symbols, at any depth. Types and keywords are left
    /// out, since a break changes those and every schema has them.
    pub(crate) parts: Vec<String>,
}

/// The files of one version of a repository, folder or registry subject. Formats read nothing else.
pub(crate) trait Lookup: Sync {
    /// `None` if there is no such file, or it lies out of bounds.
    fn read(&self, path: &RelPath) -> Option<Result<Arc<Source>, Unreadable>>;

    /// The files whose [`RelPath::file_prefix`] is `key`, sorted.
    fn named(&self, key: &str) -> Vec<RelPath>;

    /// Those of [`Self::named`] that lie below `folder`. A monorepo can have thousands of files of one name, so a tree
    /// answers this without going through them all.
    fn named_below(&self, key: &str, folder: &RelPath) -> Vec<RelPath> {
        self.named(key)
            .into_iter()
            .filter(|path| path.below(folder).is_some())
            .collect()
    }

    /// The files of the loading format whose [`Outline::defines`] holds `key`, sorted.
    fn defining(&self, key: &str) -> Vec<RelPath>;

    /// Those of [`Self::defining`] that lie below one of the folders above `from`, the nearest if that can be told.
    /// It stays quick where a thousand folders each define the name.
    fn defining_near(&self, _from: &RelPath, key: &str) -> Vec<RelPath> {
        self.defining(key)
    }

    /// Where a registry reference or the config's `[references]` maps the import path or `$ref` text `name`,
    /// as written in `from`. It beats every other way to resolve.
    fn pinned(&self, from: &RelPath, name: &str) -> Option<RelPath>;

    /// False where [`Self::pinned`] is sure to find nothing, which spares trying each spelling of a name.
    fn has_pins(&self) -> bool {
        true
    }

    /// The registry's schema for a type name, import path or `$ref` text that no file of the tree answers.
    /// It is asked last.
    fn external(&self, _name: &str) -> Option<RelPath> {
        None
    }

    /// Import roots that the config or a `buf.yaml` names, in order.
    fn roots(&self) -> &[RelPath];
}

pub(crate) struct Request<'a> {
    /// Its extension tells IDL and YAML from JSON.
    pub(crate) main: &'a Arc<Source>,
    /// Which of the file's [`Outline::members`] to load, or a JSON pointer to a schema inside the file.
    pub(crate) member: Option<&'a str>,
    pub(crate) lookup: &'a dyn Lookup,
    /// An earlier version, which the registry reads leniently.
    pub(crate) stored: bool,
    pub(crate) profile: Profile,
}

/// A part of a format that not every registry supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    /// JSON Schema 2019-09 or 2020-12.
    ModernDraft,
    Group,
    Extension,
}

/// One text as the registry takes it: `.avsc` for IDL, JSON for YAML.
#[derive(Clone, Debug)]
pub(crate) struct Registrable {
    pub(crate) text: String,
    /// Direct references: the name that the registry needs, and the file that answers it.
    pub(crate) references: Vec<(String, RelPath)>,
}
