//! Changes that the registry accepts and that still hurt. This walk pairs fields as a decoder does, by their
//! number on the wire, so it also sees the groups, extensions, oneofs and enums that the registry passes over.

mod enums;
mod fields;
mod history;
mod lints;
mod numbers;
mod options;
mod protoc;

use std::cell::OnceCell;
use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

pub(super) use self::history::since;
pub(super) use self::lints::lints;
use super::Cause;
use super::codec::resolve::Resolution;
use super::compat::{self, Objections, quirks};
use super::model::{EnumId, FieldRef, MessageId, MessageRef, Site, Versions};
use super::witness::{Harm, Probe};
use crate::base::finding::{Finding, Found};
use crate::base::{Both, Budget, limits};

/// How many witnesses of one pair the outside decoder is asked about.
pub(super) const CONFIRMED_WITNESSES: usize = 4;

pub(super) fn hazards(versions: Versions<'_>) -> Vec<Found<Cause>> {
    let resolution = &Resolution::new(versions.schemas);
    let mut search = Search {
        versions,
        hazards: Vec::new(),
        pending: VecDeque::new(),
        seen: HashSet::default(),
        seen_enums: HashSet::default(),
        has_extensions: versions.schemas.reader.extends_data() || versions.schemas.writer.extends_data(),
        objections: OnceCell::new(),
        enum_paths: OnceCell::new(),
    };
    search.pair_by_name(Both {
        reader: top_level_of_reader(versions),
        writer: versions.schemas.writer.top_level().collect(),
    });
    let mut budget = Budget::new(limits::COMPARISON_STEPS, 0);
    while let Some((messages, site)) = search.pending.pop_front()
        && budget
            .spend(1 + messages.writer.def.fields.len() + messages.reader.def.fields.len())
            .is_ok()
    {
        search.message(messages, Probe { resolution, site: &site, counts_dropped: true });
    }
    // An enum is looked at once for required fields and once for the others.
    let mut identities = HashSet::default();
    let is_new = |Found { finding, .. }: &Found<Cause>| {
        let file = finding.marks.first().map(|mark| mark.at.source.path.clone());
        identities.insert((finding.rule.id, file, finding.schema_path.to_string(), finding.detail.clone()))
    };
    search.hazards.into_iter().filter(is_new).collect()
}

/// Where a message may move, those of the imports in the writer's package come first, so that the main file's win.
fn top_level_of_reader(Versions { schemas, profile, .. }: Versions<'_>) -> Vec<MessageRef<'_>> {
    let mut messages = Vec::new();
    if !profile.has(quirks::MESSAGES_STAY_IN_THEIR_FILE) {
        let imported = schemas
            .reader
            .tree_units()
            .skip(1)
            .flat_map(|unit| schemas.reader.top_level_of(unit));
        messages.extend(imported.filter(|message| message.unit.package() == schemas.writer.main().package()));
    }
    messages.extend(schemas.reader.top_level());
    messages
}

struct Search<'a> {
    versions: Versions<'a>,
    hazards: Vec<Found<Cause>>,
    pending: VecDeque<(Both<MessageRef<'a>>, Site)>,
    seen: HashSet<Both<MessageId>>,
    /// With whether the reader required the field that led to them.
    seen_enums: HashSet<(Both<EnumId>, bool)>,
    has_extensions: bool,
    objections: OnceCell<Objections>,
    enum_paths: OnceCell<Both<HashSet<String>>>,
}

impl<'a> Search<'a> {
    fn pair_by_name(&mut self, messages: Both<Vec<MessageRef<'a>>>) {
        let mut readers: HashMap<_, _> = messages.reader.into_iter().map(|message| (message.name(), message)).collect();
        // Of two messages with one name, the last counts on both sides.
        let pair = |writer: MessageRef<'a>| Some(Both { reader: readers.remove(writer.name())?, writer });
        let pairs: Vec<_> = messages.writer.into_iter().rev().filter_map(pair).collect();
        for messages in pairs.into_iter().rev() {
            self.visit(messages, || Site::of(messages));
        }
    }

    fn visit(&mut self, messages: Both<MessageRef<'a>>, site: impl FnOnce() -> Option<Site>) {
        // Another file may extend a message that both sides share.
        let is_same =
            messages.reader.is_shared_with(messages.writer) && (messages.reader.unit.builtin || !self.has_extensions);
        if !is_same && self.seen.insert(messages.map(|message| message.id)) {
            self.pending.extend(site().map(|site| (messages, site)));
        }
    }

    fn message(&mut self, messages: Both<MessageRef<'a>>, probe: Probe<'a, '_>) {
        let pairs = messages
            .writer
            .wire_fields()
            .map(|writer| (messages.reader.by_tag(writer.def.tag), writer));
        let pairs: Vec<_> = pairs.collect();
        let renumbered = self.renumbered(messages, &pairs, probe);
        for &(reader, writer) in &pairs {
            if let Some(reader) = reader.filter(|reader| !renumbered.contains(&reader.def.tag)) {
                self.field(Both { reader, writer }, probe);
            }
        }
        for required in messages.reader.required_fields() {
            if messages.writer.by_tag(required.def.tag).is_none() && !self.objections().reader.contains(&required.id())
            {
                self.required(required, messages.writer.at(), probe);
            }
        }
        self.merged_oneofs(messages, probe);
        let may_move = !self.versions.profile.has(quirks::MESSAGES_STAY_IN_THEIR_FILE);
        if messages.writer.in_main_file() && (messages.reader.in_main_file() || may_move) {
            self.pair_by_name(messages.map(|message| message.nested_messages().collect()));
        }
    }

    /// What the registry objects to is reported as that, and not again as a hazard. Most pairs never need to ask.
    fn objections(&self) -> &Objections {
        self.objections.get_or_init(|| compat::objections(self.versions.schemas))
    }

    fn is_rejected(&self, fields: Both<FieldRef<'_>>) -> bool {
        self.objections().writer.contains(&fields.writer.id()) || self.objections().reader.contains(&fields.reader.id())
    }

    /// Reports `finding` if there is a witness for it, and says whether there was.
    fn report(&mut self, harm: Option<Harm<'a>>, cause: Cause, finding: impl FnOnce() -> Finding) -> bool {
        let Some(harm) = harm else { return false };
        let witness = harm.witness(self.hazards.len() < CONFIRMED_WITNESSES);
        self.hazards.push(Found { finding: finding().witness(witness), cause });
        true
    }

    /// Reports a change of the JSON form, for which there is no binary witness.
    fn note(&mut self, finding: Finding) {
        self.hazards.push(Found { finding, cause: Cause::NoFix });
    }
}
