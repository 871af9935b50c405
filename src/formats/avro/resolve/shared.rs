//! Builds a referenced file once for all the schemas that reach it, so that they share its types.
//!
//! What a file's names mean depends on the files that were read before it. A build is therefore used again only after
//! the very same segment, which in turn stands for all that came before.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::build::Builder;
use crate::base::Name;
use crate::base::finding::Finding;
use crate::formats::avro::model::{Segment, Slot, TypeId};
use crate::formats::document::Node;

/// How many builds of one file are kept. A long history of its dependencies would otherwise keep one for each version.
const KEPT_BUILDS: usize = 16;

/// A file's latest builds under one profile.
#[derive(Default)]
struct Builds(Mutex<VecDeque<Build>>);

struct Build {
    after: Option<Arc<Segment>>,
    stored: bool,
    segment: Arc<Segment>,
    top: Slot,
    /// The names that it defines first.
    names: Vec<(Name, TypeId)>,
    /// Those of their types that belong in [`Builder::open_ended`].
    open_ended: Vec<TypeId>,
}

impl<'a> Builder<'a> {
    /// Returns the type at the file's top.
    pub(super) fn add_referenced_file(&mut self, file: usize, root: &'a Node) -> Result<Slot, Vec<Finding>> {
        let builds = self.sources[file].memo_under(self.profile, Builds::default);
        // Held while building, so that two threads do not each make a copy.
        let mut builds = builds.0.lock().unwrap_or_else(PoisonError::into_inner);
        let after = self.types.last_segment().cloned();
        let is_reusable = |build: &&Build| {
            build.stored == self.stored && build.after.as_ref().map(Arc::as_ptr) == after.as_ref().map(Arc::as_ptr)
        };
        if let Some(build) = builds.iter().find(is_reusable) {
            self.types.share_segment(Arc::clone(&build.segment));
            self.complete.extend(build.names.iter().cloned());
            self.open_ended.extend(&build.open_ended);
            return Ok(build.top);
        }
        let top = self.read(file, root, "");
        let top = self.settle(top)?;
        let names = std::mem::take(&mut self.newly_complete);
        let open_ended = names
            .iter()
            .map(|&(_, id)| id)
            .filter(|id| self.open_ended.contains(id))
            .collect();
        builds.truncate(KEPT_BUILDS - 1);
        builds.push_front(Build {
            after,
            stored: self.stored,
            segment: self.types.finish_segment(),
            top,
            names,
            open_ended,
        });
        Ok(top)
    }
}
