//! From a consumer's breaks, and from what a change takes out of its declaration, to findings.

use std::collections::BTreeMap;

use super::breaks::{Break, Harm, path_of};
use super::fields;
use super::reader::Reader;
use super::witness::Writer;
use crate::base::finding::{ConsumerMark, Finding, Side};
use crate::base::{Location, Name, limits, listed, shorten, width};
use crate::project::Application;
use crate::project::config::{Consumer, Declaration};
use crate::rules;

/// What a consumer's findings have in common.
pub(super) struct Breakage<'a> {
    pub(super) consumer: &'a Consumer,
    pub(super) reader: &'a Reader,
    pub(super) writer: &'a Writer<'a>,
    /// The consumer changed, and its subject did not.
    pub(super) is_consumers_edit: bool,
    /// The change edits a file that both are made of, and `reader` is the consumer as it was.
    pub(super) is_shared_edit: bool,
}

impl Breakage<'_> {
    /// A field is told of once, and not at all beneath one that breaks as a whole.
    pub(super) fn findings(&self, breaks: Vec<Break>) -> Vec<Finding> {
        let mut by_field = BTreeMap::<Vec<Name>, Vec<Break>>::new();
        for broken in breaks {
            by_field.entry(broken.field.clone()).or_default().push(broken);
        }
        let (mut findings, mut whole): (_, Option<Vec<Name>>) = (Vec::new(), None);
        for (field, mut breaks) in by_field {
            breaks.sort_by_key(|broken| broken.harm);
            let harm = breaks[0].harm;
            if harm == Harm::LostField && whole.as_ref().is_some_and(|whole| field.starts_with(whole)) {
                continue;
            }
            if !field.is_empty() && matches!(harm, Harm::Unreadable | Harm::OtherType) {
                whole = Some(field);
            }
            // The comparison's witness has been through a decoder, so a lost field takes it over.
            if harm == Harm::LostField {
                breaks[0].witness = breaks.iter_mut().find_map(|broken| broken.witness.take());
            }
            breaks.retain(|broken| broken.harm == harm);
            let mut seen = foldhash::HashSet::default();
            breaks.retain(|broken| seen.insert(broken.detail.clone()));
            if harm == Harm::UnhandledValue {
                let values: Vec<String> = breaks.iter().map(|broken| broken.detail.clone()).collect();
                breaks.truncate(1);
                breaks[0].problem = format!("the writer can send {}, which it does not handle", listed(&values));
                breaks[0].detail = values.join(" ");
            }
            for broken in breaks {
                findings.push(self.finding(broken, findings.len() < limits::PROVEN_FINDINGS));
            }
        }
        findings
    }

    fn finding(&self, mut broken: Break, seeks_witness: bool) -> Finding {
        let (name, field) = (shown_name(self.consumer), shorten(&broken.field.join("."), width::PATH));
        let message = if broken.field.is_empty() {
            format!("breaks {name}: {}", broken.problem)
        } else {
            format!("breaks {name}, which reads `{field}`: {}", broken.problem)
        };
        let is_about_values = matches!(broken.harm, Harm::UnhandledValue | Harm::UnboundedValues);
        let handled = self
            .reader
            .values
            .iter()
            .find(|(path, _)| is_about_values && *path == broken.field);
        let (declared_at, label) =
            match (handled, self.reader.declaration_of(&broken.field), &self.consumer.declaration) {
                (Some((_, allowed)), ..) => (allowed.at.clone(), format!("{name} handles these")),
                (None, Some(at), _) if !broken.field.is_empty() => (at, format!("{name} reads it")),
                (None, _, Declaration::Revision(revision)) => {
                    (revision.at.clone(), format!("{name} reads this version"))
                }
                _ => (self.consumer.name.at.clone(), format!("{name} is declared here")),
            };
        let help = match &self.consumer.declaration {
            _ if self.is_shared_edit => {
                format!("{name} shares the edited file, and runs with its old version until it is upgraded")
            }
            Declaration::Schema { member: Some(_), .. } => {
                format!(
                    "upgrade {name} first; if its document has `send` and `receive` backwards, set `flip-direction`"
                )
            }
            _ if self.is_consumers_edit => {
                format!("correct the declaration, or change the subject before {name} ships")
            }
            _ => format!("upgrade {name} first and update its declaration, or keep what it reads"),
        };
        let mut finding = breaks_finding(self.consumer, &broken.field, &declared_at, message)
            .detail(format!("{} {} {}", self.consumer.name.value, broken.harm.name(), broken.detail).trim_end())
            .help(help)
            .at(declared_at, label);
        if self.is_consumers_edit {
            broken.marks.retain(|mark| mark.side != Some(Side::Reader));
            finding.marks.extend(broken.marks);
        } else {
            broken.marks.sort_by_key(|mark| mark.side != Some(Side::Writer));
            finding.marks.splice(0..0, broken.marks);
        }
        let made = || {
            broken
                .example
                .filter(|_| seeks_witness)
                .and_then(|example| self.writer.witness(example))
        };
        finding.witness = broken.witness.or_else(|| made().map(Box::new));
        finding
    }
}

pub(super) fn shown_name(consumer: &Consumer) -> String {
    format!("`{}`", shorten(&consumer.name.value, width::NAME))
}

pub(super) fn breaks_finding(consumer: &Consumer, field: &[Name], declared_at: &Location, message: String) -> Finding {
    let mark = ConsumerMark { name: consumer.name.value.clone(), declared_at: declared_at.clone() };
    Finding { consumer: Some(Box::new(mark)), ..Finding::new(rules::consumer::BREAKS, path_of(field), message) }
}

/// `last` is the top of the subject's file as it was.
pub(super) fn subject_removed(consumer: &Consumer, last: Option<Location>) -> Finding {
    let (name, at) = (shown_name(consumer), &consumer.subject.at);
    let finding = breaks_finding(
        consumer,
        &[],
        at,
        format!("breaks {name}: its subject `{}` is retired", consumer.subject.value),
    )
    .detail(&consumer.name.value)
    .at(at.clone(), format!("{name} reads it"))
    .help(format!("keep the subject, or move {name} off it and change its entry"));
    match last {
        Some(last) => finding.at(last, ""),
        None => finding,
    }
}

pub(super) fn topic_left(consumer: &Consumer, sender: &Application, topic: &str) -> Finding {
    let (name, at) = (shown_name(consumer), &consumer.subject.at);
    let (sender, topic) = (shorten(&sender.name, width::NAME), shorten(topic, width::PATH));
    breaks_finding(consumer, &[], at, format!("breaks {name}: `{sender}` no longer sends `{topic}`"))
        .detail(format!("{} {}", consumer.name.value, consumer.subject.value))
        .at(at.clone(), format!("{name} receives it"))
        .help(format!("keep sending on that topic until {name} has moved off it"))
}

/// `at` is the consumer's declaration as it was.
pub(super) fn dropped(consumer: &Consumer) -> Finding {
    let what = format!("{} is no longer a consumer", shown_name(consumer));
    weakened(consumer, &what, "dropped".to_owned()).at(consumer.name.at.clone(), "was declared here")
}

/// The fields that the consumer no longer reads, and those whose values it no longer lists.
pub(super) fn narrowed(consumer: &Consumer, before: &Reader, now: &Reader) -> Option<Finding> {
    let mut unread: Vec<Vec<Name>> = Vec::new();
    // Another revision has other fields, and that is the consumer's upgrade.
    if !matches!(consumer.declaration, Declaration::Revision(_)) {
        for field in fields::follow(before, &before.structure).read {
            if !now.reads(&field) && !unread.iter().any(|outer| field.starts_with(outer)) {
                unread.push(field);
            }
        }
    }
    let unlisted = before.values.iter().map(|(field, _)| field);
    let unlisted = unlisted.filter(|field| now.reads(field) && now.values.iter().all(|(listed, _)| listed != *field));
    let unlisted: Vec<String> = unlisted.map(|field| field.join(".")).collect();
    let unread: Vec<String> = unread.iter().map(|field| field.join(".")).collect();

    let mut losses = Vec::new();
    if !unread.is_empty() {
        losses.push(format!("reads {}", listed(&unread)));
    }
    if !unlisted.is_empty() {
        losses.push(format!("lists its values for {}", listed(&unlisted)));
    }
    if losses.is_empty() {
        return None;
    }
    let what = format!("{} no longer {}", shown_name(consumer), losses.join(" or "));
    Some(weakened(consumer, &what, [unread, unlisted].concat().join(" ")).at(consumer.name.at.clone(), "narrowed"))
}

fn weakened(consumer: &Consumer, what: &str, detail: String) -> Finding {
    let message = format!("this change weakens the gate for `{}`: {what}", consumer.subject.value);
    Finding::new(rules::workflow::GATE_WEAKENED, &consumer.name.value, message)
        .detail(detail)
        .help("make sure that the consumer has shipped this way")
}
