//! What a document says: its payloads, and what the application does on each topic.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use typed_arena::Arena;

use super::channels::{self, Contents, Operation, Payload};
use super::references::References;
use crate::base::{NameIndex, RelPath, Source};
use crate::formats::Lookup;

pub(crate) struct Api {
    pub(crate) title: Option<String>,
    pub(crate) payloads: Vec<Payload>,
    pub(crate) operations: Vec<Operation>,
    by_member: NameIndex,
    /// The other files that it was read from.
    reached: Vec<(RelPath, Option<Weak<Source>>)>,
}

impl Api {
    /// Read once for all its payloads, and again where a file that it reaches differs.
    pub(crate) fn of(source: &Arc<Source>, lookup: &dyn Lookup) -> Arc<Self> {
        let memo = source.memo(Mutex::<Vec<Arc<Self>>>::default);
        let known = || memo.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier: Vec<Arc<Self>> = known().iter().rev().take(2).cloned().collect();
        if let Some(api) = earlier.into_iter().find(|api| api.is_current(lookup)) {
            return api;
        }
        let files = Arena::new();
        let mut references = References { lookup, files: &files, reached: Vec::new(), depends_on_pins: false };
        let Contents { title, payloads, operations } = channels::read(source, &mut references);
        let api = Arc::new(Self {
            title,
            payloads,
            operations,
            by_member: NameIndex::default(),
            reached: references.reached,
        });
        // A pin belongs to a config, so what was read through one or for lack of one holds for no other tree.
        if !references.depends_on_pins {
            known().push(Arc::clone(&api));
        }
        api
    }

    /// With no `member`, the only one.
    pub(crate) fn payload(&self, member: Option<&str>) -> Option<&Payload> {
        match (member, &self.payloads[..]) {
            (_, [only]) if member.is_none() || only.member.is_none() => Some(only),
            (None, _) => None,
            (Some(member), payloads) => {
                let position =
                    self.by_member
                        .find(payloads, |payload| payload.member.as_deref().unwrap_or_default(), member);
                payloads.get(position?)
            }
        }
    }

    /// The payload that stands where `payload` does in the document `other`: under its name, or alone on its topic.
    pub(crate) fn counterpart(&self, payload: &Payload, other: &Self) -> Option<&Payload> {
        let by_topic = || other.sole_on(&payload.topic).and(self.sole_on(&payload.topic));
        self.payload(payload.member.as_deref()).or_else(by_topic)
    }

    pub(crate) fn sole_on(&self, topic: &Option<String>) -> Option<&Payload> {
        let mut on_topic = self
            .payloads
            .iter()
            .filter(|payload| topic.is_some() && payload.topic == *topic);
        on_topic.next().filter(|_| on_topic.next().is_none())
    }

    fn is_current(&self, lookup: &dyn Lookup) -> bool {
        self.reached.iter().all(|(path, then)| {
            let now = lookup.read(path).and_then(Result::ok);
            now.as_ref().map(Arc::as_ptr) == then.as_ref().map(Weak::as_ptr)
        })
    }
}
