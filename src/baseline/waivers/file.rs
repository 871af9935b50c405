//! The text of a waiver file, and how it is changed without losing a comment or another run's waivers.

use std::fs;
use std::io::ErrorKind;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::base::error::{Error, Result};
use crate::base::mode::Direction;
use crate::base::{Location, RelPath, Root, Source, Span, digest, save};
use crate::project::config::{self, toml_file};

const FILE_NAME: &str = "schemaward-waivers.toml";
/// Holds a file for each subject, so that branches do not conflict.
const FOLDER_NAME: &str = "schemaward-waivers.d";

/// Format 2 added `facts` and `edit`. A release that ignored them would cover too much, so it must refuse the file.
const FORMAT_VERSION: u32 = 2;
const HEADER: &str =
    "# Intended breaks, written by `schemaward accept`. Each waiver covers one edit of one subject, once.\n";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Waiver {
    pub(crate) reason: String,
    /// For the reviewer alone.
    #[serde(default)]
    pub(crate) finding: String,
    /// The schema, from the folder that holds [`FILE_NAME`] or [`FOLDER_NAME`].
    pub(crate) file: String,
    #[serde(flatten)]
    pub(crate) key: Key,
}

/// Exactly which break is meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub(crate) subject: String,
    pub(crate) rule: String,
    pub(crate) path: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) direction: Option<Direction>,
    /// The finding's fingerprint, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) facts: Option<String>,
    /// A digest of the changes at `path` and beneath it. `None` in a waiver that was written in format 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) edit: Option<String>,
    /// A digest of the version that was the latest. In format 1, of the version that the finding was against.
    pub(crate) against: String,
    /// The commit that the break was accepted against.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<String>,
}

pub(super) fn holds_waivers(path: &RelPath) -> bool {
    let name = path.file_name();
    name == FILE_NAME || (name.ends_with(".toml") && path.parts().nth_back(1) == Some(FOLDER_NAME))
}

/// The folder that the paths in this waiver file start from.
pub(super) fn home_folder(file: &RelPath) -> RelPath {
    let folder = file.folder();
    if folder.file_name() == FOLDER_NAME { folder.folder() } else { folder }
}

/// The file that takes a subject's new waivers, and the schema's path as that file writes it.
/// It lies beside the schema's config, or else at the root.
pub(crate) fn place_for(root: &Root, subject: &str, schema: &RelPath) -> (RelPath, String) {
    let is_configured = |folder: &RelPath| root.on_disk(folder).join(config::FILE_NAME).is_file();
    // A linked config may lie in a submodule, whose waivers are not read.
    let is_repository = |folder: &RelPath| !folder.is_root() && root.on_disk(folder).join(".git").exists();
    let outermost = schema.ancestors().filter(is_repository).last();
    let home = outermost
        .as_ref()
        .unwrap_or(schema)
        .ancestors()
        .find(is_configured)
        .unwrap_or_default();
    let schema = schema.seen_from(&home);
    let name = if root.on_disk(&home).join(FOLDER_NAME).is_dir() {
        format!("{FOLDER_NAME}/{}", file_name_for(subject, &schema))
    } else {
        FILE_NAME.to_owned()
    };
    (home.join(&name).unwrap_or_default(), schema)
}

/// The digest keeps namesakes apart, also where the file system ignores letter case.
fn file_name_for(subject: &str, schema: &str) -> String {
    const LONGEST: usize = 80;
    let portable = |letter: char| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' };
    let name: String = subject.chars().take(LONGEST).map(portable).collect();
    format!("{name}-{}.toml", &digest(&[subject, schema])[..8])
}

/// Each waiver, with its first line.
pub(super) fn parse(source: &Arc<Source>) -> Result<Vec<(Waiver, Location)>> {
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        waiver: Vec<Spanned<Waiver>>,
    }
    if is_blank(source) {
        return Ok(Vec::new());
    }
    version_of(source)?;
    let mut waivers = Vec::new();
    for written in toml_file::parse::<Body>(source)?.waiver {
        let at = source.at(source.line(source.line_of(written.span().start)));
        let waiver = written.into_inner();
        if waiver.reason.trim().is_empty() {
            return Err(Error::config("a waiver has no reason")
                .at(at)
                .help("say why the break is intended"));
        }
        waivers.push((waiver, at));
    }
    Ok(waivers)
}

fn version_of(source: &Arc<Source>) -> Result<Spanned<u32>> {
    #[derive(Deserialize)]
    struct Head {
        version: Spanned<u32>,
    }
    let Head { version } = toml_file::parse(source)?;
    let number = *version.get_ref();
    if !(1..=FORMAT_VERSION).contains(&number) {
        let name = source.path.file_name();
        return Err(Error::config(format!("{name} has format {number}, and this release reads 1 to {FORMAT_VERSION}"))
            .at(source.at(Span::new(version.span().start, version.span().end)))
            .help("upgrade schemaward"));
    }
    Ok(version)
}

/// How many waivers a file gained and lost.
pub(crate) struct Updated {
    pub(crate) added: usize,
    pub(crate) removed: usize,
}

/// Removes and adds waivers in the work tree's file. Runs that change one file at the same time take turns.
pub(crate) fn update(root: &Root, path: &RelPath, remove: &[Waiver], add: &[Waiver]) -> Result<Updated> {
    let on_disk = root.on_disk(path);
    let _turn = save::wait_for_turn(&on_disk);
    let source = match fs::read(&on_disk) {
        Ok(bytes) => Source::decode(path.clone(), bytes)?,
        Err(error) if error.kind() == ErrorKind::NotFound => Source::new(path.clone(), String::new()),
        Err(error) => return Err(Error::io(format!("cannot read {}: {error}", root.show(path)))),
    };
    let source = if is_blank(&source) { Source::new(path.clone(), empty_file()) } else { source };
    let held = parse(&source)?;
    let remove: HashSet<&Waiver> = remove.iter().collect();
    let mut text = without(&source, &held, &remove)?;

    let (removed, kept): (Vec<_>, Vec<_>) = held
        .iter()
        .map(|(waiver, _)| waiver)
        .partition(|waiver| remove.contains(waiver));
    let mut known: HashSet<&Waiver> = kept.into_iter().collect();
    let add: Vec<&Waiver> = add.iter().filter(|waiver| known.insert(*waiver)).collect();
    let updated = Updated { added: add.len(), removed: removed.len() };
    if !add.is_empty() {
        // The version stands above every waiver, so no removal has moved it.
        text.replace_range(version_of(&source)?.span(), &FORMAT_VERSION.to_string());
        text = text.trim_end().to_owned() + &format!("\n\n{}", tables(add)?).replace('\n', source.newline());
    }

    let is_subjects_file = path.file_name() != FILE_NAME && !on_disk.is_symlink();
    if text == source.text {
        // Another run has made the same change.
    } else if is_subjects_file && text.lines().eq(empty_file().lines()) {
        fs::remove_file(&on_disk).map_err(|error| Error::io(format!("cannot remove {}: {error}", root.show(path))))?;
    } else {
        save::replace(&on_disk, &source.encoding.encode(&text))?;
    }
    Ok(updated)
}

fn is_blank(source: &Source) -> bool {
    source.text.trim().is_empty()
}

fn empty_file() -> String {
    format!("{HEADER}version = {FORMAT_VERSION}\n")
}

fn tables(waivers: Vec<&Waiver>) -> Result<String> {
    #[derive(Serialize)]
    struct Body<'a> {
        waiver: Vec<&'a Waiver>,
    }
    toml::to_string(&Body { waiver: waivers }).map_err(|error| Error::new(format!("cannot write a waiver: {error}")))
}

/// The text without the `unwanted` waivers, and without the comments that touch them.
fn without(source: &Source, held: &[(Waiver, Location)], unwanted: &HashSet<&Waiver>) -> Result<String> {
    let mut starts = Vec::new();
    for (_, at) in held {
        if !source.text[at.span.range()].trim_start().starts_with("[[") {
            return Err(Error::config("waivers that are written inline cannot be changed")
                .at(at.clone())
                .help("write each as a `[[waiver]]` table"));
        }
        starts.push(start_of_comments(source, at.line()));
    }
    starts.push(source.text.len());

    let mut text = source.text[..starts[0]].to_owned();
    for ((waiver, _), bounds) in held.iter().zip(starts.windows(2)) {
        let block = bounds[0]..bounds[1];
        if unwanted.contains(waiver) {
            text += comments_set_apart(&source.text[block]);
        } else {
            text += &source.text[block];
        }
    }
    if text.len() < source.text.len() {
        text = text.trim_end().to_owned() + source.newline();
    }
    Ok(text)
}

/// Where line `number` starts, or the run of comment lines just above it.
fn start_of_comments(source: &Source, mut number: usize) -> usize {
    while number > 1 && is_comment(&source.text[source.line(number - 1).range()]) {
        number -= 1;
    }
    source.line(number).start()
}

/// The comments at the end of a waiver's block that a blank line parts from it, such as the heading of a section.
fn comments_set_apart(block: &str) -> &str {
    let (mut kept_from, mut offset) = (block.len(), block.len());
    for line in block.split_inclusive('\n').rev() {
        if line.trim().is_empty() {
            kept_from = offset;
        } else if !is_comment(line) {
            break;
        }
        offset -= line.len();
    }
    &block[kept_from..]
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}
