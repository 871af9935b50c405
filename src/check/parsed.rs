//! A version that is known to load. Its schema can be let go after judging, and is loaded again if it is needed.

use std::sync::{Arc, OnceLock};

use crate::base::Source;
use crate::formats::Schema;
use crate::project::Version;

#[derive(Clone)]
pub(super) struct Parsed {
    pub(super) version: Version,
    /// As [`Schema::sources`] gives them.
    pub(super) sources: Arc<[Arc<Source>]>,
    is_candidate: bool,
    schema: OnceLock<Arc<Schema>>,
}

impl Parsed {
    pub(super) fn candidate(version: Version, schema: Schema) -> Self {
        Self { is_candidate: true, ..Self::earlier(version, schema) }
    }

    pub(super) fn earlier(version: Version, schema: Schema) -> Self {
        Self { version, sources: schema.sources().into(), is_candidate: false, schema: Arc::new(schema).into() }
    }

    pub(super) fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| {
            let as_candidate = if self.is_candidate {
                self.version.clone().load_as_candidate().schema.ok()
            } else {
                None
            };
            let schema = as_candidate.or_else(|| self.version.clone().load_as_stored().schema.ok());
            Arc::new(schema.expect("a run reads each file once, so what has loaded loads again"))
        })
    }

    pub(super) fn release(&mut self) {
        self.schema.take();
    }
}
