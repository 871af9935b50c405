//! Follows the `$ref`s of a document to its channels, messages and payloads. Nothing is fetched.

use std::sync::{Arc, Weak};

use percent_encoding::percent_decode_str;
use typed_arena::Arena;

use crate::base::finding::Finding;
use crate::base::{RelPath, SchemaPath, Source, Span, shorten, width};
use crate::formats::document::{Node, pointer};
use crate::formats::{Format, Lookup};
use crate::rules::{self, Rule};

/// A longer chain of references is taken for a circle.
pub(super) const LONGEST_CHAIN: usize = 32;

pub(super) struct File {
    source: Arc<Source>,
    root: Arc<Node>,
}

/// A value, and where it stands.
#[derive(Clone)]
pub(super) struct At<'a> {
    file: &'a File,
    pub(super) node: &'a Node,
    pointer: String,
}

/// Where something is written.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub(super) path: RelPath,
    /// `None` for a whole file that its format parses.
    pub(super) pointer: Option<String>,
}

/// The schema of a payload.
pub(super) struct Target {
    pub(super) format: Format,
    pub(super) site: Result<Site, Fault>,
}

impl From<Fault> for Target {
    fn from(fault: Fault) -> Self {
        Self { format: Format::Json, site: Err(fault) }
    }
}

/// Why a payload cannot be had. It holds no source, since a source keeps it.
#[derive(Clone, PartialEq)]
pub(super) struct Fault {
    rule: Rule,
    path: RelPath,
    span: Span,
    message: String,
    help: String,
}

pub(super) struct References<'a> {
    pub(super) lookup: &'a dyn Lookup,
    pub(super) files: &'a Arena<File>,
    /// Each other file that was asked for, and what it was then.
    pub(super) reached: Vec<(RelPath, Option<Weak<Source>>)>,
    /// Some reference is, or could only be, answered by `[references]`.
    pub(super) depends_on_pins: bool,
}

impl Fault {
    pub(super) fn finding(&self, main: &Arc<Source>, lookup: &dyn Lookup) -> Finding {
        let source = lookup.read(&self.path).and_then(Result::ok).filter(|_| self.path != main.path);
        Finding::new(self.rule, SchemaPath::default(), &self.message)
            .at(source.as_ref().unwrap_or(main).at(self.span), "here")
            .help(&self.help)
    }
}

impl<'a> At<'a> {
    pub(super) fn get(&self, key: &str) -> Option<Self> {
        Some(self.inner(key, self.node.get(key)?))
    }

    pub(super) fn text(&self, key: &str) -> Option<&'a str> {
        self.node.get(key)?.as_str()
    }

    /// Each key with its span and its value.
    pub(super) fn members(&self) -> Vec<(&'a str, Span, Self)> {
        let members = self.node.as_object().unwrap_or_default().iter();
        members
            .map(|member| (&*member.key, member.key_span, self.inner(&member.key, &member.node)))
            .collect()
    }

    pub(super) fn items(&self, key: &str) -> Vec<Self> {
        let Some(list) = self.get(key) else { return Vec::new() };
        let items = list.node.as_array().unwrap_or_default().iter().enumerate();
        items.map(|(index, item)| list.inner(&index.to_string(), item)).collect()
    }

    pub(super) fn site(&self) -> Site {
        Site { path: self.file.source.path.clone(), pointer: Some(self.pointer.clone()) }
    }

    /// Its key, or the name of the file that it is all of.
    pub(super) fn name(&self) -> String {
        match self.pointer.rsplit_once('/') {
            Some((_, token)) => pointer::key_of(token),
            None => {
                let name = self.file.source.path.file_name();
                name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned()
            }
        }
    }

    pub(super) fn fault(&self, rule: Rule, message: String, help: &str) -> Fault {
        Fault { rule, path: self.file.source.path.clone(), span: self.node.span, message, help: help.to_owned() }
    }

    fn inner(&self, key: &str, node: &'a Node) -> Self {
        Self { file: self.file, node, pointer: pointer::child(&self.pointer, key) }
    }

    /// This is the value of a `$ref`.
    fn unresolved(&self, problem: &str, help: &str) -> Fault {
        let text = shorten(self.node.as_str().unwrap_or_default(), width::PATH);
        self.fault(rules::asyncapi::INVALID, format!("reference `{text}` {problem}"), help)
    }
}

impl<'a> References<'a> {
    pub(super) fn open(&self, source: &Arc<Source>) -> Result<At<'a>, Fault> {
        let root = pointer::root_of(source).map_err(|error| {
            let Finding { rule, message, help, marks, .. } = error.into_finding(source, rules::asyncapi::INVALID);
            let span = marks.first().map(|mark| mark.at.span).unwrap_or_default();
            Fault { rule, path: source.path.clone(), span, message, help: help.unwrap_or_default() }
        })?;
        let file: &'a File = self.files.alloc(File { source: Arc::clone(source), root });
        Ok(At { file, node: &file.root, pointer: String::new() })
    }

    /// What the value refers to in the end, or else the value itself.
    pub(super) fn follow(&mut self, mut at: At<'a>) -> Result<At<'a>, Fault> {
        for _ in 0..LONGEST_CHAIN {
            let Some(reference) = at.get("$ref") else { return Ok(at) };
            let (source, fragment) = self.locate(&reference)?;
            at = self.inside(&source, fragment, &reference)?;
        }
        Err(circle(&at))
    }

    /// `None` for a message with no payload.
    pub(super) fn payload(&mut self, message: &At<'a>) -> Option<Target> {
        let payload = message.get("payload")?;
        let traits: Vec<At<'a>> = message
            .items("traits")
            .into_iter()
            .filter_map(|at| self.follow(at).ok())
            .collect();
        let stated = std::iter::once(message)
            .chain(&traits)
            .find_map(|holder| holder.get("schemaFormat"));
        let mut format = Format::Json;
        let site = stated.as_ref().map_or(Ok(format), format_named).and_then(|stated| {
            format = stated;
            self.schema(payload, &mut format)
        });
        Some(Target { format, site })
    }

    /// `format` becomes what the way to the schema says of it.
    fn schema(&mut self, mut at: At<'a>, format: &mut Format) -> Result<Site, Fault> {
        // JSON Schema follows its own references, and has more ways to do so.
        let mut start = at.site();
        for _ in 0..LONGEST_CHAIN {
            if let Some(schema) = at.get("schema").filter(|_| at.get("type").is_none()) {
                *format = at.get("schemaFormat").as_ref().map_or(Ok(*format), format_named)?;
                (start, at) = (schema.site(), schema);
                continue;
            }
            let Some(reference) = at.get("$ref") else {
                if *format == Format::Protobuf && at.node.as_str().is_none() {
                    let help = "write the `.proto` text as a string, or `$ref` its file";
                    return Err(at.fault(rules::asyncapi::INVALID, "a Protobuf payload must be text".to_owned(), help));
                }
                return Ok(if *format == Format::Json { start } else { at.site() });
            };
            let located = self.locate(&reference);
            if let Ok((source, fragment)) = &located
                && let Some(of_file) = format_of_whole(source, fragment, *format)
            {
                *format = of_file;
                return Ok(Site { path: source.path.clone(), pointer: None });
            }
            match located.and_then(|(source, fragment)| self.inside(&source, fragment, &reference)) {
                Ok(inner) => at = inner,
                Err(_) if *format == Format::Json => return Ok(start),
                Err(fault) => return Err(fault),
            }
        }
        Err(circle(&at))
    }

    /// The file that a reference names, and the pointer into it.
    fn locate(&mut self, reference: &At<'a>) -> Result<(Arc<Source>, String), Fault> {
        let text = reference
            .node
            .as_str()
            .ok_or_else(|| reference.unresolved("is not text", "write it in quotes"))?;
        let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let from = &reference.file.source;
        if address.is_empty() {
            return Ok((Arc::clone(from), decoded(fragment)));
        }
        let pinned = self.lookup.pinned(&from.path, address);
        self.depends_on_pins |= pinned.is_some() || address.contains("://");
        if pinned.is_none() && address.contains("://") {
            let help = "nothing is fetched: map it to a local file under `[references]` in schemaward.toml";
            return Err(Fault {
                rule: rules::workflow::NOT_CHECKED,
                ..reference.unresolved("is remote, so it was not checked", help)
            });
        }
        let path = pinned.or_else(|| from.path.folder().join(&decoded(address)));
        let source = path.as_ref().and_then(|path| self.lookup.read(path)?.ok());
        self.reached
            .push((path.unwrap_or_default(), source.as_ref().map(Arc::downgrade)));
        let missing = || reference.unresolved("matches no readable file", "add the file, or correct the path");
        Ok((source.ok_or_else(missing)?, decoded(fragment)))
    }

    fn inside(&self, source: &Arc<Source>, pointer: String, reference: &At<'a>) -> Result<At<'a>, Fault> {
        let root = self.open(source)?;
        match pointer::find(root.node, &pointer).filter(|_| pointer.is_empty() || pointer.starts_with('/')) {
            Some(node) => Ok(At { node, pointer, ..root }),
            None => Err(reference.unresolved("points at nothing", "correct the part after `#`")),
        }
    }
}

fn circle(at: &At<'_>) -> Fault {
    at.fault(rules::asyncapi::INVALID, "these references lead in a circle".to_owned(), "define what they stand for")
}

/// The format of a file that is an Avro or Protobuf schema as a whole.
fn format_of_whole(source: &Source, fragment: &str, stated: Format) -> Option<Format> {
    let is_avro = source.path.has_extension("avsc")
        || source.path.has_extension("avdl")
        || (stated == Format::Avro && !pointer::has_yaml_name(source));
    if source.path.has_extension("proto") {
        Some(Format::Protobuf)
    } else {
        (is_avro && fragment.is_empty()).then_some(Format::Avro)
    }
}

fn format_named(stated: &At<'_>) -> Result<Format, Fault> {
    let text = stated.node.as_str().unwrap_or_default();
    let name = text.to_ascii_lowercase();
    if name.contains("avro") {
        Ok(Format::Avro)
    } else if name.contains("protobuf") {
        Ok(Format::Protobuf)
    } else if ["asyncapi", "openapi", "application/schema", "application/json"]
        .iter()
        .any(|known| name.contains(known))
    {
        Ok(Format::Json)
    } else {
        let message = format!("a payload in `{}` was not checked", shorten(text, width::NAME));
        Err(stated.fault(
            rules::workflow::NOT_CHECKED,
            message,
            "only JSON Schema, Avro and Protobuf payloads are read",
        ))
    }
}
