//! What a check found, as plain data: the problem, the message that shows it, and the edit that mends it.

use std::sync::Arc;

use serde::Serialize;

pub(crate) use super::both::Side;
use super::rule::RegistryCode;
use super::{Location, Rule, SchemaPath, Source, Value, digest};

/// One problem. The formats speak only of reader and writer; `check` maps those to versions.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) rule: Rule,
    /// The place in the schema, by names and never by line, such as `Order.amount`.
    /// One edit has one path in both directions, so that its findings can be shown as one.
    pub(crate) schema_path: SchemaPath,
    /// What tells two problems of one rule and path apart, such as `long -> int`.
    /// Waivers store it with the path, so neither holds prose and both stay as they are between releases.
    pub(crate) detail: String,
    /// The exact facts of the edit, each under a name, where `detail` leaves some out or cuts them short.
    /// Waivers store [`Self::fingerprint`], so these too stay as they are between releases.
    pub(crate) facts: Vec<(&'static str, Value)>,
    /// One line, lower case, no full stop.
    pub(crate) message: String,
    /// What to do about it.
    pub(crate) help: Option<String>,
    pub(crate) registry_codes: Vec<&'static str>,
    pub(crate) marks: Vec<Mark>,
    /// Located from the start on hazards, which stand only with a witness.
    pub(crate) witness: Option<Box<Witness>>,
    pub(crate) consumer: Option<Box<ConsumerMark>>,
}

/// The consumer that a finding is about.
#[derive(Clone, Debug)]
pub(crate) struct ConsumerMark {
    pub(crate) name: String,
    pub(crate) declared_at: Location,
}

/// A labelled place in a source. For something that one side lacks, mark the nearest parent that it has.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    /// `None` where no two versions are compared: the place is then in the candidate.
    pub(crate) side: Option<Side>,
    pub(crate) at: Location,
    pub(crate) label: String,
}

impl Finding {
    pub(crate) fn new(rule: Rule, path: impl Into<SchemaPath>, message: impl Into<String>) -> Self {
        Self {
            rule,
            schema_path: path.into(),
            facts: Vec::new(),
            detail: String::new(),
            message: message.into(),
            help: None,
            registry_codes: Vec::new(),
            marks: Vec::new(),
            witness: None,
            consumer: None,
        }
    }

    pub(crate) fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// The value must not depend on layout, or on an order that has no meaning.
    pub(crate) fn fact(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.facts.push((name, value.into()));
        self
    }

    /// A digest of the facts. `None` where there are none, since `detail` is then exact.
    pub(crate) fn fingerprint(&self) -> Option<String> {
        if self.facts.is_empty() {
            return None;
        }
        let facts = self.facts.iter().map(|(name, value)| ((*name).into(), value.clone()));
        Some(digest(&[&Value::Record(facts.collect()).to_string()]))
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn codes(mut self, codes: impl IntoIterator<Item: RegistryCode>) -> Self {
        self.registry_codes.extend(codes.into_iter().map(RegistryCode::name));
        self.registry_codes.sort_unstable();
        self.registry_codes.dedup();
        self
    }

    pub(crate) fn witness(self, witness: Witness) -> Self {
        Self { witness: Some(Box::new(witness)), ..self }
    }

    pub(crate) fn at(self, at: Location, label: impl Into<String>) -> Self {
        self.mark(None, at, label.into())
    }

    pub(crate) fn reader(self, at: Location, label: impl Into<String>) -> Self {
        self.mark(Some(Side::Reader), at, label.into())
    }

    pub(crate) fn writer(self, at: Location, label: impl Into<String>) -> Self {
        self.mark(Some(Side::Writer), at, label.into())
    }

    /// What makes two findings the same problem.
    pub(crate) fn identity(&self) -> (Rule, &str, &str) {
        (self.rule, self.schema_path.as_str(), &self.detail)
    }

    fn mark(mut self, side: Option<Side>, at: Location, label: String) -> Self {
        self.marks.push(Mark { side, at, label });
        self
    }
}

/// A finding with what its format needs to prove or mend it later.
#[derive(Clone, Debug)]
pub(crate) struct Found<Cause> {
    pub(crate) finding: Finding,
    pub(crate) cause: Cause,
}

/// A message that the writer can produce and the reader rejects or misreads.
#[derive(Clone, Debug)]
pub(crate) struct Witness {
    pub(crate) effect: Effect,
    /// The full name of the record or message that `bytes` encodes.
    pub(crate) type_name: Option<String>,
    pub(crate) value: serde_json::Value,
    /// The field at issue, the whole way from the root of `value`. A long witness is cut down to it.
    pub(crate) path: SchemaPath,
    /// What the reader makes of it, where it is misread.
    pub(crate) read_as: Option<serde_json::Value>,
    /// The bare Avro or Protobuf encoding under the writer's schema.
    pub(crate) bytes: Option<Vec<u8>>,
    /// What happens, in one line that goes on from "the reader": "reads `amount` 123.45 as 1.2345".
    pub(crate) outcome: String,
    /// The outside decoder that showed the effect, if one did.
    pub(crate) confirmed_by: Option<&'static str>,
}

/// What a reader does with a witness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Rejected,
    Misread,
}

/// The result of looking for a rejection's witness.
#[derive(Clone, Debug)]
pub(crate) enum Evidence {
    Witness(Box<Witness>),
    /// No message can fail, for the reason given: the rejection is only the registry's strictness.
    Strictness(String),
    NotFound,
}

impl Evidence {
    /// Why there is no witness, if there is none.
    pub(crate) fn absence(&self) -> Option<String> {
        match self {
            Self::Witness(_) => None,
            Self::Strictness(reason) => Some(format!("none; only the registry is strict here: {reason}")),
            Self::NotFound => Some("none found; the registry refuses the change all the same".to_owned()),
        }
    }
}

/// A proposed change to the candidate's files.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    /// Imperative, lower case: "give `currency` a default".
    pub(crate) summary: String,
    pub(crate) edits: Vec<Edit>,
    /// What it gives up or makes up, such as dropped values or an invented default.
    pub(crate) cost: Option<String>,
    pub(crate) safety: Safety,
}

/// What applying a fix risks, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Safety {
    /// Stored messages read as they did before the change, and nothing is made up.
    Safe,
    /// It makes up a value or assumes what the author meant, as an invented default or an alias does.
    Guesses,
    /// Some stored data becomes unreadable or is lost.
    LosesData,
}

impl Fix {
    pub(crate) fn safe(summary: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { summary: summary.into(), edits, cost: None, safety: Safety::Safe }
    }

    /// `guess` says what is made up or assumed.
    pub(crate) fn guessing(summary: impl Into<String>, edits: Vec<Edit>, guess: impl Into<String>) -> Self {
        Self { safety: Safety::Guesses, ..Self::safe(summary, edits).cost(guess) }
    }

    /// `loss` says which data is lost.
    pub(crate) fn losing_data(summary: impl Into<String>, edits: Vec<Edit>, loss: impl Into<String>) -> Self {
        Self { safety: Safety::LosesData, ..Self::safe(summary, edits).cost(loss) }
    }

    /// Names a price that leaves the safety as it is, such as a field that stays in generated code.
    pub(crate) fn cost(self, cost: impl Into<String>) -> Self {
        Self { cost: Some(cost.into()), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) at: Location,
    pub(crate) text: String,
}

impl Edit {
    /// Each edited file, before and after. `None` if two edits overlap or one does not fit its file.
    pub(crate) fn apply<'a>(edits: impl IntoIterator<Item = &'a Self>) -> Option<Vec<(Arc<Source>, Arc<Source>)>> {
        let mut edits: Vec<&Self> = edits.into_iter().collect();
        edits.sort_by_key(|edit| (&edit.at.source.path, edit.at.span));
        let apply_to_file = |edits: &[&Self]| {
            let before = &edits[0].at.source;
            let (mut text, mut copied) = (String::new(), 0);
            for edit in edits {
                text += before.text.get(copied..edit.at.span.start())?;
                text += &edit.text;
                copied = edit.at.span.end();
            }
            text += before.text.get(copied..)?;
            Some((Arc::clone(before), Source::encoded(before.path.clone(), text, before.encoding)))
        };
        edits
            .chunk_by(|left, right| left.at.source.path == right.at.source.path)
            .map(apply_to_file)
            .collect()
    }
}
