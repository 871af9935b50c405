//! From files to a [`Schema`], or to every reason why the registry would refuse them.

mod build;
pub(super) mod defaults;
mod imports;
mod names;
pub(super) mod outline;
mod references;
mod settle;

use std::sync::Arc;

use self::build::Builder;
use self::references::Files;
use super::idl;
use super::model::Schema;
use crate::base::finding::Finding;
use crate::base::limits;
use crate::base::{Location, Source, Span};
use crate::formats::traits::Request;
use crate::rules;

pub(super) fn load(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let schema = if idl::is_idl(request.main) {
        imports::load(request)
    } else {
        load_json(request)
    }?;
    // Every later walk may recurse as deep as this, and chains of names can go deeper than any one file.
    if schema.types.len() > limits::COMPARISON_DEPTH
        && let Some((deepest, _)) = schema.reached().find(|&(_, depth)| depth > limits::COMPARISON_DEPTH)
    {
        let message = format!("types nest deeper than the limit of {} levels", limits::COMPARISON_DEPTH);
        return Err(vec![past_limit(message, schema.locate(schema.types[deepest].name_place()))]);
    }
    Ok(schema)
}

fn load_json(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let Files { sources, documents, links } = Files::reached_from(request)?;
    let mut builder = Builder::new(&sources, request.stored, build::Order::AsWritten);
    let mut root = None;
    for link in &links {
        let slot = builder.read(link.file, &documents[link.file].root, "");
        root = Some(builder.settle(slot)?);
    }
    let types = builder.into_types();
    // The main file is always linked, and last.
    root.map(|root| Schema::new(types, root, sources, links)).ok_or_else(Vec::new)
}

pub(super) fn past_limit(message: String, at: Location) -> Finding {
    Finding::new(rules::schema::LIMIT_EXCEEDED, "", message)
        .at(at, "the limit is passed here")
        .help("flatten the schema, or split it into several subjects")
}

fn too_long_a_chain(source: &Arc<Source>, span: Span) -> Finding {
    let message = format!("the chain of references is longer than the limit of {}", limits::REFERENCE_DEPTH);
    past_limit(message, source.at(span))
}
