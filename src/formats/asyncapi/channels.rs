//! Walks the channels, operations and components of a document, in either version's layout.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::references::{At, Fault, LONGEST_CHAIN, References, Site, Target};
use crate::base::{Source, Span};
use crate::formats::Format;
use crate::formats::document::Value;
use crate::rules;

/// The schema of one message on one topic.
pub(crate) struct Payload {
    /// `topic/Message`, or the message's name if no channel carries it. `None` where the file is the message, or
    /// cannot be read.
    pub(crate) member: Option<String>,
    pub(crate) message: String,
    pub(crate) topic: Option<String>,
    pub(crate) format: Format,
    pub(super) site: Result<Site, Fault>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Sends,
    Receives,
}

pub(crate) struct Operation {
    pub(crate) topic: String,
    /// False where the document leaves the address open, so that no other document can be said to share it.
    pub(crate) has_address: bool,
    /// As the specification reads the `keyword`.
    pub(crate) role: Role,
    pub(crate) keyword: &'static str,
    /// In the document's own file.
    pub(crate) span: Span,
    /// Positions among the payloads.
    pub(crate) payloads: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub(super) title: Option<String>,
    pub(super) payloads: Vec<Payload>,
    pub(super) operations: Vec<Operation>,
}

#[derive(Clone)]
struct Channel {
    topic: String,
    has_address: bool,
    /// Where each message is, and its position among the payloads.
    messages: Vec<(Option<Site>, usize)>,
}

struct Walk<'a, 'r> {
    references: &'r mut References<'a>,
    contents: Contents,
    positions: HashMap<String, usize>,
    /// The messages that some channel carries.
    carried: HashSet<Site>,
    channels: HashMap<Site, Channel>,
}

impl Role {
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Sends => Self::Receives,
            Self::Receives => Self::Sends,
        }
    }

    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Sends => "sends",
            Self::Receives => "receives",
        }
    }
}

pub(super) fn read(source: &Arc<Source>, references: &mut References<'_>) -> Contents {
    let whole = |schema: Option<Target>| Contents {
        payloads: schema
            .into_iter()
            .map(|schema| payload(None, String::new(), None, schema))
            .collect(),
        ..Contents::default()
    };
    let root = match references.open(source) {
        Ok(root) => root,
        Err(fault) => return whole(Some(fault.into())),
    };
    let Some(version) = root.get("asyncapi") else { return whole(references.payload(&root)) };
    let (positions, carried, channels) = Default::default();
    let mut walk = Walk { references, contents: Contents::default(), positions, carried, channels };
    let number = version.node.as_str().or(version.node.as_number()).unwrap_or_default();
    match number.split('.').next() {
        Some("2") => walk.version_2(&root),
        Some("3") => walk.version_3(&root),
        _ => {
            let message = "this version of AsyncAPI was not checked".to_owned();
            return whole(Some(
                version
                    .fault(rules::workflow::NOT_CHECKED, message, "versions 2 and 3 are read")
                    .into(),
            ));
        }
    }
    walk.components(&root);
    let title = root.get("info").and_then(|info| info.text("title")).map(str::to_owned);
    Contents { title, ..walk.contents }
}

fn payload(member: Option<String>, message: String, topic: Option<&str>, schema: Target) -> Payload {
    Payload { member, message, topic: topic.map(str::to_owned), format: schema.format, site: schema.site }
}

impl<'a> Walk<'a, '_> {
    /// Here `subscribe` means that others subscribe, so the application sends.
    fn version_2(&mut self, root: &At<'a>) {
        for (topic, span, channel) in self.members(root, "channels") {
            let Some(channel) = self.follow(channel, topic) else { continue };
            for (keyword, role) in [("subscribe", Role::Sends), ("publish", Role::Receives)] {
                let Some(operation) = channel.get(keyword) else { continue };
                let mut payloads = Vec::new();
                if let Some(message) = operation.get("message") {
                    self.choice_of_messages(message, topic, keyword.to_owned(), &mut payloads);
                }
                let topic = topic.to_owned();
                self.contents
                    .operations
                    .push(Operation { topic, has_address: true, role, keyword, span, payloads });
            }
        }
    }

    fn choice_of_messages(&mut self, message: At<'a>, topic: &str, fallback: String, payloads: &mut Vec<usize>) {
        let (mut pending, mut seen) = (vec![(message, fallback, 0)], HashSet::default());
        while let Some((message, fallback, depth)) = pending.pop() {
            match self.references.follow(message.clone()) {
                Ok(choice) if choice.get("oneOf").is_some() && choice.get("payload").is_none() => {
                    if depth < LONGEST_CHAIN && seen.insert(choice.site()) {
                        let branches = choice.items("oneOf").into_iter().enumerate().rev();
                        pending
                            .extend(branches.map(|(index, at)| (at, format!("{fallback}-{}", index + 1), depth + 1)));
                    }
                }
                _ => {
                    // A position among several is a poor name, since a new message can take it.
                    let of_schema = || message.get("payload")?.text("$ref")?.rsplit('/').next().filter(|_| depth > 0);
                    let name = message
                        .text("name")
                        .or(message.text("messageId"))
                        .or_else(of_schema)
                        .unwrap_or(&fallback);
                    payloads.extend(self.message(message.clone(), Some(topic), name).map(|(_, position)| position));
                }
            }
        }
    }

    fn version_3(&mut self, root: &At<'a>) {
        for (key, _, channel) in self.members(root, "channels") {
            self.channel(channel, key);
        }
        for (key, span, operation) in self.members(root, "operations") {
            let Some(operation) = self.follow(operation, key) else { continue };
            let (keyword, role) = match operation.text("action") {
                Some("send") => ("send", Role::Sends),
                Some("receive") => ("receive", Role::Receives),
                _ => {
                    let message = "an operation's `action` must be `send` or `receive`".to_owned();
                    let at = operation.get("action").unwrap_or(operation);
                    self.add(None, key, at.fault(rules::asyncapi::INVALID, message, "write one of the two").into());
                    continue;
                }
            };
            self.operation(&operation, key, span, (keyword, role));
            if let Some(reply) = operation.get("reply").and_then(|reply| self.follow(reply, key)) {
                self.operation(&reply, key, span, ("reply", role.other()));
            }
        }
    }

    fn operation(&mut self, operation: &At<'a>, key: &str, span: Span, (keyword, role): (&'static str, Role)) {
        let Some(channel) = operation.get("channel").and_then(|channel| self.channel(channel, key)) else { return };
        let listed = operation.items("messages").into_iter();
        let listed: HashSet<Site> = listed
            .filter_map(|message| Some(self.references.follow(message).ok()?.site()))
            .collect();
        let Channel { topic, has_address, mut messages } = channel;
        messages.retain(|(site, _)| listed.is_empty() || site.as_ref().is_none_or(|site| listed.contains(site)));
        let payloads = messages.into_iter().map(|(_, position)| position).collect();
        self.contents
            .operations
            .push(Operation { topic, has_address, role, keyword, span, payloads });
    }

    fn channel(&mut self, channel: At<'a>, key: &str) -> Option<Channel> {
        let at = self.follow(channel, key)?;
        if let Some(known) = self.channels.get(&at.site()) {
            return Some(known.clone());
        }
        let topic = at.text("address").unwrap_or(key).to_owned();
        let has_address = at
            .get("address")
            .is_none_or(|address| !matches!(address.node.value, Value::Null));
        let mut messages = Vec::new();
        for (name, _, message) in self.members(&at, "messages") {
            messages.extend(self.message(message, Some(&topic), name));
        }
        let channel = Channel { topic, has_address, messages };
        self.channels.insert(at.site(), channel.clone());
        Some(channel)
    }

    /// The messages that no channel of this document carries. Other documents may refer to them.
    fn components(&mut self, root: &At<'a>) {
        let Some(components) = root.get("components").and_then(|at| self.follow(at, "components")) else { return };
        for (key, _, channel) in self.members(&components, "channels") {
            self.channel(channel, key);
        }
        for (name, _, message) in self.members(&components, "messages") {
            if !self
                .references
                .follow(message.clone())
                .is_ok_and(|at| self.carried.contains(&at.site()))
            {
                self.message(message, None, name);
            }
        }
    }

    /// A message that is referred to has the name that it is defined under, in both versions.
    fn message(&mut self, message: At<'a>, topic: Option<&str>, name: &str) -> Option<(Option<Site>, usize)> {
        let is_reference = message.get("$ref").is_some();
        let at = match self.references.follow(message) {
            Ok(at) => at,
            Err(fault) => return Some((None, self.add(topic, name, fault.into()))),
        };
        self.carried.insert(at.site());
        let schema = self.references.payload(&at)?;
        let name = if is_reference { at.name() } else { name.to_owned() };
        Some((Some(at.site()), self.add(topic, &name, schema)))
    }

    fn add(&mut self, topic: Option<&str>, name: &str, schema: Target) -> usize {
        let plain = topic.map_or_else(|| name.to_owned(), |topic| format!("{topic}/{name}"));
        let mut added = payload(None, name.to_owned(), topic, schema);
        let (payloads, mut member) = (&mut self.contents.payloads, plain.clone());
        for number in 2.. {
            match self.positions.get(&member) {
                Some(&position) if payloads[position].site == added.site => return position,
                Some(_) => member = format!("{plain}-{number}"),
                None => break,
            }
        }
        self.positions.insert(member.clone(), payloads.len());
        added.member = Some(member);
        payloads.push(added);
        payloads.len() - 1
    }

    fn members(&mut self, owner: &At<'a>, key: &str) -> Vec<(&'a str, Span, At<'a>)> {
        let Some(written) = owner.get(key) else { return Vec::new() };
        let (span, is_reference) = (written.node.span, written.get("$ref").is_some());
        let Some(object) = self.follow(written, key) else { return Vec::new() };
        if !matches!(object.node.value, Value::Object(_) | Value::Null) {
            let message = format!("`{key}` must be a map, not {}", object.node.kind());
            self.add(None, key, object.fault(rules::asyncapi::INVALID, message, "give each entry a key").into());
        }
        let members = object.members().into_iter();
        // Spans are kept only for the document's own file.
        members
            .map(|(key, key_span, value)| (key, if is_reference { span } else { key_span }, value))
            .collect()
    }

    /// What cannot be followed may hold payloads, so it becomes a subject that does not load.
    fn follow(&mut self, at: At<'a>, name: &str) -> Option<At<'a>> {
        match self.references.follow(at) {
            Ok(target) => Some(target),
            Err(fault) => {
                self.add(None, name, fault.into());
                None
            }
        }
    }
}
