//! `schemaward-waivers.toml`: intended breaks, each bound to one finding against one earlier version.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::base::error::{Error, Result};
use crate::base::mode::Direction;
use crate::base::save;
use crate::base::{Encoding, Location, RelPath, Source, Span};
use crate::project::config::{Settings, toml_file};
use crate::project::{Project, World};
use crate::vfs::{Storage, Tree, read_file};

pub(crate) const FILE_NAME: &str = "schemaward-waivers.toml";
const FORMAT_VERSION: u32 = 1;
const HEADER: &str = "# Intended breaks, written by `schemaward accept`. Each waiver covers one finding against one\n\
                      # earlier version, and no later break.\n";

/// Exactly which break is meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Break {
    pub(crate) subject: String,
    pub(crate) rule: String,
    pub(crate) path: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) direction: Option<Direction>,
    /// A digest of the earlier version.
    pub(crate) against: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Waiver {
    pub(crate) reason: String,
    /// For the reviewer alone.
    #[serde(default)]
    pub(crate) finding: String,
    /// The schema, from the waiver file's folder.
    pub(crate) file: String,
    #[serde(flatten)]
    pub(crate) covers: Break,
    /// The commit that the break was accepted against.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<String>,
}

/// A waiver as it stands in a file.
pub(crate) struct Filed {
    pub(crate) waiver: Waiver,
    pub(crate) at: Location,
    pub(crate) schema: RelPath,
    pub(crate) settings: Settings,
    /// Its schema is among the paths that this run looks at.
    pub(crate) in_scope: bool,
    /// The baseline holds it already, so its break may have shipped.
    merged: bool,
}

#[derive(Default)]
pub(crate) struct Waivers {
    pub(crate) all: Vec<Filed>,
    /// The base commit, in git.
    pub(crate) baseline: Option<String>,
}

impl Waivers {
    pub(crate) fn read(project: &Project, world: &World) -> Result<Self> {
        let tree = &world.tree;
        let mut all = Vec::new();
        for path in tree.paths(|path| path.file_name() == FILE_NAME) {
            for (waiver, at) in tree
                .read(&path)
                .transpose()?
                .as_ref()
                .map(parse)
                .transpose()?
                .unwrap_or_default()
            {
                let schema = path.folder().join(&waiver.file).unwrap_or_default();
                all.push(Filed {
                    in_scope: project.covers(&schema),
                    settings: world.settings(&schema),
                    waiver,
                    at,
                    schema,
                    merged: false,
                });
            }
        }
        Ok(Self { all, baseline: None })
    }

    /// Marks the waivers that the base commit's tree holds too.
    pub(crate) fn over(mut self, tree: &Tree, baseline: Option<String>) -> Self {
        for in_one_file in self.all.chunk_by_mut(|left, right| left.at.source.path == right.at.source.path) {
            let source = tree.read(&in_one_file[0].at.source.path).and_then(Result::ok);
            let before = source.and_then(|source| parse(&source).ok()).unwrap_or_default();
            for filed in in_one_file {
                filed.merged = before
                    .iter()
                    .any(|(old, _)| (&old.covers, &old.baseline) == (&filed.waiver.covers, &filed.waiver.baseline));
            }
        }
        Self { baseline, ..self }
    }

    /// The waiver for a break of the schema at `path`. `previous` is the schema's file at the base commit, if the
    /// break is against that version.
    pub(crate) fn find(
        &self,
        wanted: &Break,
        path: &RelPath,
        previous: Option<&RelPath>,
        storage: &Storage,
    ) -> Option<usize> {
        // A schema can return to the very text that a merged waiver names. Breaking it again is a new break.
        let spent = |filed: &Filed| match (filed.merged, previous, &storage.git, &self.baseline) {
            (true, Some(previous), Some(git), Some(base)) => !filed
                .waiver
                .baseline
                .as_ref()
                .is_some_and(|then| git.untouched_between(then, base, previous)),
            _ => false,
        };
        // Namesakes in other folders are other subjects, while a moved schema keeps its waivers.
        let same_schema = |filed: &Filed| {
            filed.schema == *path || !storage.root.on_disk(&filed.schema).exists() || previous.is_none()
        };
        self.all
            .iter()
            .position(|filed| filed.waiver.covers == *wanted && same_schema(filed) && !spent(filed))
    }
}

fn parse(source: &Arc<Source>) -> Result<Vec<(Waiver, Location)>> {
    #[derive(Deserialize)]
    struct Head {
        version: Spanned<u32>,
    }
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        waiver: Vec<Spanned<Waiver>>,
    }
    let line_at = |offset: usize| source.at(source.line(source.line_of(offset)));
    let Head { version } = toml_file::parse(source)?;
    if *version.get_ref() != FORMAT_VERSION {
        return Err(Error::config(format!(
            "{FILE_NAME} has format {}, and this release reads format {FORMAT_VERSION}",
            version.get_ref()
        ))
        .at(source.at(Span::new(version.span().start, version.span().end)))
        .help("upgrade schemaward"));
    }
    let check = |written: Spanned<Waiver>| match line_at(written.span().start) {
        at if written.get_ref().reason.trim().is_empty() => Err(Error::config("a waiver has no reason")
            .at(at)
            .help("say why the break is intended")),
        at => Ok((written.into_inner(), at)),
    };
    toml_file::parse::<Body>(source)?.waiver.into_iter().map(check).collect()
}

/// Adds to the file in the work tree, and keeps what it holds, comments included.
pub(crate) fn append(storage: &Storage, path: &RelPath, waivers: &[Waiver]) -> Result<()> {
    #[derive(Serialize)]
    struct Added<'a> {
        waiver: Vec<&'a Waiver>,
    }
    let on_disk = storage.root.on_disk(path);
    let source = match read_file(&on_disk, path) {
        Ok(content) => content?,
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            Source::encoded(path.clone(), format!("{HEADER}version = {FORMAT_VERSION}\n"), Encoding::PLAIN)
        }
        Err(error) => return Err(Error::io(format!("cannot read {}: {error}", storage.root.show(path)))),
    };
    let held = parse(&source)?;
    let waiver = waivers
        .iter()
        .filter(|new| held.iter().all(|(old, _)| old != *new))
        .collect::<Vec<_>>();
    if waiver.is_empty() {
        return Ok(());
    }
    let added =
        toml::to_string(&Added { waiver }).map_err(|error| Error::io(format!("cannot write a waiver: {error}")))?;
    let text = source.text.trim_end().to_owned() + &format!("\n\n{added}").replace('\n', source.newline());
    save::replace(&on_disk, &source.encoding.encode(&text))
}
