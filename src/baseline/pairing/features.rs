//! What a subject is recognised by once its path has changed.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::base::RelPath;
use crate::formats::asyncapi::Api;
use crate::formats::{Format, Shape};
use crate::project::{Subject, World};
use crate::vfs::Content;

/// File names that say nothing of what the schema is about.
const GENERIC_STEMS: [&str; 16] = [
    "common",
    "data",
    "definitions",
    "event",
    "events",
    "index",
    "key",
    "main",
    "message",
    "messages",
    "model",
    "payload",
    "schema",
    "service",
    "types",
    "value",
];

pub(crate) struct Features {
    pub(super) path: RelPath,
    pub(super) member: Option<String>,
    /// It is the only subject of its file.
    pub(super) is_alone: bool,
    pub(super) format: Format,
    /// The file's stem or the member's simple name, in lower case.
    pub(super) stem: String,
    /// Its full names or `$id`, and those that it says it once had.
    pub(super) names: Vec<String>,
    /// The hashes of [`Shape::parts`], sorted.
    pub(super) parts: Vec<u64>,
    /// The hash of the file's text and the member's name.
    pub(super) text: u64,
}

/// A file's shapes by member, for each format that it is read as.
#[derive(Default)]
struct Shapes([OnceLock<HashMap<Option<String>, Shape>>; Format::ALL.len()]);

impl Features {
    pub(crate) fn in_world(subject: &Subject, world: &World) -> Self {
        let content = world.tree.file(&subject.path).map(|file| world.tree.storage.peek(file));
        let mut features = Self::of(subject, content);
        if let (Some(Ok(source)), true) = (content, subject.settings.is_payload && subject.member.is_some()) {
            features.describe_payload(subject, &world.api(&subject.path, source), world);
        }
        features
    }

    /// A payload is known by its topic if that carries no other, and else by its message's name.
    fn describe_payload(&mut self, subject: &Subject, api: &Api, world: &World) {
        let Some(payload) = api.payload(subject.member.as_deref()) else { return };
        let is_sole = api.sole_on(&payload.topic).is_some();
        let message = format!("{}#{}", subject.path, payload.message);
        self.names = match &payload.topic {
            Some(topic) if is_sole => vec![format!("{}@{topic}", subject.path)],
            _ => vec![message],
        };
        (self.is_alone, self.stem) = (api.payloads.len() == 1, payload.message.to_lowercase());
        let structure = world
            .version(subject, "")
            .load_as_stored()
            .schema
            .ok()
            .and_then(|schema| schema.structure());
        let fields = structure
            .iter()
            .flat_map(|structure| structure.parts())
            .flat_map(|(_, part)| part.fields());
        self.parts = fields.map(|field| hash(&*field.name)).collect();
        self.parts.sort_unstable();
        self.parts.dedup();
    }

    pub(crate) fn of(subject: &Subject, content: Option<&Content>) -> Self {
        let Subject { path, member, format, .. } = subject;
        let simple_name = member.as_deref().and_then(|member| member.rsplit('.').next());
        let mut features = Self {
            path: path.clone(),
            member: member.clone(),
            is_alone: true,
            format: *format,
            stem: simple_name.unwrap_or(subject.stem()).to_lowercase(),
            names: Vec::new(),
            parts: Vec::new(),
            text: hash(path),
        };
        let source = match content {
            Some(Ok(source)) => source,
            Some(Err(unreadable)) => &unreadable.at.source,
            None => return features,
        };
        if !source.text.is_empty() {
            features.text = hash((*source.memo(|| TextHash(hash(&source.text))), member));
        }
        let by_format = source.memo(Shapes::default);
        let shapes = by_format.0[*format as usize].get_or_init(|| {
            format
                .shapes(source)
                .into_iter()
                .map(|shape| (shape.member.clone(), shape))
                .collect()
        });
        features.is_alone = shapes.len() <= 1;
        if let Some(shape) = shapes.get(member) {
            features.names = [&shape.names[..], &shape.aliases].concat();
            features.parts = shape.parts.iter().map(hash).collect();
            features.parts.sort_unstable();
            features.parts.dedup();
        }
        features
    }

    /// The versions of a series share their certain name, so for them it is evidence like a full name.
    pub(super) fn also_called(mut self, certain_name: Option<&String>) -> Self {
        self.names.extend(certain_name.cloned());
        self
    }

    pub(crate) fn shares_name_with(&self, other: &Self) -> bool {
        self.format == other.format && self.names.iter().any(|name| other.names.contains(name))
    }

    /// Whether the structures are alike enough for one to be the other, moved and edited. A telling name that both
    /// have lowers the bar, and is not enough alone.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        if self.text == other.text {
            return true;
        }
        if self.parts.is_empty() && other.parts.is_empty() {
            return self.stem == other.stem;
        }
        if self.shares_telling_stem_with(other) {
            self.likeness(other) >= 33
        } else {
            self.format == other.format && self.likeness(other) >= 50
        }
    }

    /// A higher bar, for where a wrong match is more likely than a missed one.
    pub(crate) fn closely_resembles(&self, other: &Self) -> bool {
        self.resembles(other) && (self.stem == other.stem || self.likeness(other) >= 80)
    }

    /// Whether it has neither a full name nor an `$id`.
    pub(crate) fn has_only_structure(&self) -> bool {
        self.names.is_empty()
    }

    /// Whether it has so little structure that unrelated schemas share it by chance.
    pub(crate) fn is_slight(&self) -> bool {
        self.parts.len() < 3
    }

    pub(crate) fn shares_telling_stem_with(&self, other: &Self) -> bool {
        let letters = self.stem.chars().filter(|letter| letter.is_alphabetic()).count();
        self.stem == other.stem && letters > 1 && !GENERIC_STEMS.contains(&self.stem.as_str())
    }

    /// The parts that both have, in percent of those that either has.
    pub(super) fn likeness(&self, other: &Self) -> usize {
        let shared = self.parts.iter().filter(|part| other.parts.binary_search(part).is_ok()).count();
        100 * shared / (self.parts.len() + other.parts.len() - shared).max(1)
    }
}

#[derive(Clone, Copy, Hash)]
struct TextHash(u64);

pub(super) fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}
