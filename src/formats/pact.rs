//! Pact's message pacts, versions 3 and 4: the fields of each example message, and the values that its matchers allow.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::document::json::{self, Dialect};
use super::document::{Member, Node, Value};
use super::structure::{Field, Form, Numbering, Part, Scalar, Structure};
use crate::base::error::{Error, Result};
use crate::base::{self, Location, Name, Source, Span, shorten, width};
use crate::rules;

/// The keys of a message's free-form metadata under which people put its topic.
const TOPIC_KEYS: [&str; 5] = ["kafka_topic", "kafkaTopic", "topic", "destination", "queue"];

const ANY_KEY: &str = "*";

pub(crate) struct Pact {
    pub(crate) provider: Option<String>,
    pub(crate) structure: Structure,
    /// The fields for which every example limits the values.
    pub(crate) allowed: Vec<(Vec<Name>, Allowed)>,
}

/// The values that a consumer handles in one field.
#[derive(Clone)]
pub(crate) struct Allowed {
    /// As [`base::Value::key_text`] writes them.
    pub(crate) values: Vec<String>,
    pub(crate) patterns: Vec<Regex>,
    pub(crate) at: Location,
}

impl Allowed {
    pub(crate) fn includes(&self, value: &base::Value) -> bool {
        let text = value.key_text();
        self.values.contains(&text) || self.patterns.iter().any(|pattern| pattern.is_match(&text))
    }
}

struct Message<'a> {
    example: &'a Node,
    topic: Option<&'a str>,
    /// By their paths, in which `*` stands for any key.
    matchers: Vec<(Vec<Name>, &'a Node)>,
}

/// The values that the examples have at one place: a message's position, and a value's in [`Examples::nodes`].
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    path: Vec<Name>,
    values: Vec<(usize, usize)>,
}

struct Examples<'a> {
    source: &'a Arc<Source>,
    messages: Vec<Message<'a>>,
    nodes: Vec<&'a Node>,
    allowed: Vec<(Vec<Name>, Allowed)>,
    error: Option<Error>,
}

impl Pact {
    /// Where some messages name a topic that `is_wanted`, the others are left out.
    pub(crate) fn read(source: &Arc<Source>, is_wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let root = json::parse(&source.text, Dialect::JsonSchema).map_err(|error| {
            let finding = error.into_finding(source, rules::json::INVALID_SYNTAX);
            let span = finding.marks.first().map(|mark| mark.at.span).unwrap_or_default();
            malformed(source, span, &finding.message, "write the pact again from the consumer's tests")
        })?;
        let mut messages = messages(source, &root)?;
        if messages.iter().any(|message| message.topic.is_some_and(&is_wanted)) {
            messages.retain(|message| message.topic.is_none_or(&is_wanted));
        }
        let nodes = messages.iter().map(|message| message.example).collect();
        let whole = Key { path: Vec::new(), values: (0..messages.len()).map(|index| (index, index)).collect() };
        let mut examples = Examples { source, messages, nodes, allowed: Vec::new(), error: None };
        let structure = Structure::build(whole, |key, numbering| examples.part(key, numbering));
        if let Some(error) = examples.error {
            return Err(error);
        }
        let too_large = || malformed(source, source.line(1), "it has more fields than the limit", "split the pact");
        Ok(Self {
            provider: root
                .get("provider")
                .and_then(|provider| provider.get("name")?.as_str())
                .map(str::to_owned),
            structure: structure.ok_or_else(too_large)?,
            allowed: examples.allowed,
        })
    }
}

fn malformed(source: &Arc<Source>, span: Span, problem: &str, help: &str) -> Error {
    Error::config(format!("the pact {} cannot be used: {problem}", source.path.file_name()))
        .at(source.at(span))
        .help(help)
}

fn messages<'a>(source: &Arc<Source>, root: &'a Node) -> Result<Vec<Message<'a>>> {
    let list = |key| root.get(key).and_then(Node::as_array).unwrap_or_default();
    let mut messages = Vec::new();
    for message in list("messages") {
        messages.push(Message::new(source, message, message.get("contents"))?);
    }
    for interaction in list("interactions") {
        if interaction.get("type").and_then(Node::as_str) != Some("Asynchronous/Messages") {
            continue;
        }
        let contents = interaction.get("contents");
        if let Some(encoded) = contents.and_then(|contents| contents.get("encoded"))
            && encoded.as_bool() != Some(false)
        {
            let help = "declare this consumer with `schema` or `reads`";
            return Err(malformed(source, encoded.span, "a message is encoded, so its fields cannot be seen", help));
        }
        messages.push(Message::new(source, interaction, contents.and_then(|contents| contents.get("content")))?);
    }
    if messages.is_empty() {
        let help = "give a message pact of version 3 or 4; HTTP and synchronous interactions are not read";
        return Err(malformed(source, source.line(1), "it has no asynchronous message", help));
    }
    Ok(messages)
}

impl<'a> Message<'a> {
    fn new(source: &Arc<Source>, message: &'a Node, example: Option<&'a Node>) -> Result<Self> {
        let Some(example) = example else {
            return Err(malformed(source, message.span, "a message has no contents", "give it an example"));
        };
        let metadata = message.get("metadata").or(message.get("metaData"));
        let rules = message
            .get("matchingRules")
            .and_then(|rules| rules.get("body").or(rules.get("content")));
        let mut matchers = Vec::new();
        for Member { key, node, .. } in rules.and_then(Node::as_object).unwrap_or_default() {
            let listed = node.get("matchers").and_then(Node::as_array).unwrap_or_default();
            matchers.extend(listed.iter().map(|matcher| (fields_of(key), matcher)));
        }
        Ok(Self { example, topic: TOPIC_KEYS.iter().find_map(|key| metadata?.get(key)?.as_str()), matchers })
    }

    fn matcher(&self, path: &[Name], kinds: &[&str]) -> Option<&'a Node> {
        let fits = |(written, matcher): &&(Vec<Name>, &Node)| {
            // Older writers leave `match` out beside a regex.
            let kind = || {
                matcher
                    .get("match")
                    .and_then(Node::as_str)
                    .or(matcher.get("regex").map(|_| "regex"))
            };
            written.len() == path.len()
                && written
                    .iter()
                    .zip(path)
                    .all(|(written, name)| written == name || &**written == ANY_KEY)
                && kind().is_some_and(|kind| kinds.contains(&kind))
        };
        Some(self.matchers.iter().find(fits)?.1)
    }
}

/// The fields in `$.lines[*].price` or `$['unit price']`.
fn fields_of(expression: &str) -> Vec<Name> {
    let (mut rest, mut fields) = (expression.trim_start_matches('$'), Vec::new());
    while !rest.is_empty() {
        let (name, after) = if let Some(quoted) = rest.strip_prefix("['") {
            quoted.split_once("']").unwrap_or((quoted, ""))
        } else if let Some(index) = rest.strip_prefix('[') {
            ("", index.split_once(']').map_or("", |(_, after)| after))
        } else {
            let plain = rest.strip_prefix('.').unwrap_or(rest);
            plain.split_at(plain.find(['.', '[']).unwrap_or(plain.len()))
        };
        if !name.is_empty() {
            fields.push(name.into());
        }
        rest = after;
    }
    fields
}

impl<'a> Examples<'a> {
    fn part(&mut self, key: &Key, numbering: &mut Numbering<Key>) -> Part {
        let Some(&(message, first)) = key.values.first() else {
            return Part::new(Form::Any, self.source.at(self.source.line(1)));
        };
        let node = self.nodes[first];
        let is_like_first = |&(_, index): &(usize, usize)| self.nodes[index].kind() == node.kind();
        let (alike, others): (Vec<_>, Vec<_>) = key.values.iter().copied().partition(is_like_first);
        let has_matcher = |kinds| self.messages[message].matcher(&key.path, kinds).is_some();
        let is_integer =
            |&(message, _): &(usize, usize)| self.messages[message].matcher(&key.path, &["integer"]).is_some();
        let form = match &node.value {
            _ if !others.is_empty() => Form::Union(
                [alike, others]
                    .map(|values| numbering.id(Key { path: key.path.clone(), values }))
                    .into(),
            ),
            // A null shows that the consumer can do without the value, and nothing of its type.
            Value::Null => Form::Any,
            Value::Bool(_) => Form::Scalar(Scalar::Boolean),
            Value::Number(_) if key.values.iter().all(is_integer) => Form::Scalar(Scalar::Integer),
            Value::Number(_) => Form::Scalar(Scalar::Number),
            Value::String(_) => Form::Scalar(Scalar::Text),
            Value::Array(_) => Form::List(numbering.id(self.items(key))),
            Value::Object(_) if has_matcher(&["values", "eachKey", "eachValue"]) => {
                Form::Map(numbering.id(self.entries(key)))
            }
            Value::Object(_) => Form::Record(self.fields(key, numbering)),
        };
        if let Form::Scalar(_) = form {
            let allowed = self.allowed(key);
            let field = key.path.iter().filter(|name| &***name != ANY_KEY).cloned().collect();
            self.allowed.extend(allowed.map(|allowed| (field, allowed)));
        }
        Part::new(form, self.source.at(node.span))
    }

    fn add(&mut self, node: &'a Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn items(&mut self, key: &Key) -> Key {
        let mut values = Vec::new();
        for &(message, index) in &key.values {
            for item in self.nodes[index].as_array().unwrap_or_default() {
                values.push((message, self.add(item)));
            }
        }
        Key { path: key.path.clone(), values }
    }

    fn entries(&mut self, key: &Key) -> Key {
        let mut values = Vec::new();
        for &(message, index) in &key.values {
            for member in self.nodes[index].as_object().unwrap_or_default() {
                values.push((message, self.add(&member.node)));
            }
        }
        Key { path: [&key.path[..], &[ANY_KEY.into()]].concat(), values }
    }

    fn fields(&mut self, key: &Key, numbering: &mut Numbering<Key>) -> Vec<Field> {
        let mut members = Vec::new();
        let mut values = HashMap::<&str, Vec<(usize, usize)>>::default();
        for &(message, index) in &key.values {
            for member in self.nodes[index].as_object().unwrap_or_default() {
                values.entry(&member.key).or_default().push((message, self.add(&member.node)));
                members.push(member);
            }
        }
        let mut seen = HashSet::default();
        members.retain(|member| seen.insert(&member.key));
        let field = |member: &Member| {
            let (name, values): (Name, _) = ((*member.key).into(), values[&*member.key].clone());
            let is_never_null = values.iter().all(|&(_, index)| !matches!(self.nodes[index].value, Value::Null));
            let is_needed = values.len() == key.values.len() && is_never_null;
            let part = numbering.id(Key { path: [&key.path[..], std::slice::from_ref(&name)].concat(), values });
            let at = self.source.at(member.key_span);
            Field {
                name,
                aliases: Vec::new(),
                number: None,
                part,
                at,
                is_always_sent: is_needed,
                is_needed,
                default: None,
                oneof: None,
            }
        };
        members.into_iter().map(field).collect()
    }

    /// An example with no matcher is taken to show a type, and not the only value that will do.
    fn allowed(&mut self, key: &Key) -> Option<Allowed> {
        let at = self.source.at(self.nodes[key.values.first()?.1].span);
        let mut allowed = Allowed { values: Vec::new(), patterns: Vec::new(), at };
        for &(message, index) in &key.values {
            let matcher = self.messages[message].matcher(&key.path, &["regex", "equality"])?;
            let Some(written) = matcher.get("regex") else {
                allowed.values.push(self.nodes[index].to_value().key_text());
                continue;
            };
            let text = written.as_str().unwrap_or_default();
            match Regex::new(&format!("^(?:{text})$")) {
                Ok(pattern) => allowed.patterns.push(pattern),
                Err(_) => {
                    let problem = format!("the regex `{}` cannot be run", shorten(text, width::NAME));
                    let help = "correct it, and write it without look-around or back-references";
                    self.error = Some(malformed(self.source, written.span, &problem, help));
                }
            }
            allowed.at = self.source.at(written.span);
        }
        Some(allowed)
    }
}
