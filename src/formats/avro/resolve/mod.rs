//! From files to a [`Schema`], or to every reason why the registry would refuse them.

mod build;
mod errors;
mod imports;
mod references;
mod settle;
mod shared;

use self::build::{Builder, Order};
use self::references::Files;
use super::compat::messages::limit_exceeded;
use super::model::Schema;
use super::syntax::unit::Syntax;
use crate::base::finding::Finding;
use crate::base::limits;
use crate::formats::traits::Request;

pub(super) fn load(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let schema = match Syntax::of(request.main) {
        Syntax::Schema => load_json(request)?,
        Syntax::Idl | Syntax::Protocol => imports::load(request)?,
    };
    // Every later walk may recurse as deep as this, and chains of names can go deeper than any one file.
    if schema.types.len() > limits::COMPARISON_DEPTH
        && let Some((deepest, _)) = schema.reached().find(|&(_, depth)| depth > limits::COMPARISON_DEPTH)
    {
        let message = format!("types nest deeper than the limit of {} levels", limits::COMPARISON_DEPTH);
        return Err(vec![limit_exceeded(message, schema.locate(schema[deepest].name_place()))]);
    }
    Ok(schema)
}

fn load_json(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let Files { sources, documents, references, has_cycle } = Files::reached_from(request)?;
    let mut builder = Builder::new(&sources, request, Order::AsWritten);
    for (file, document) in documents.iter().enumerate().skip(1) {
        if has_cycle {
            // Its names can only be resolved together with the main file's.
            builder.read(file, &document.root, "");
        } else {
            let top = builder.add_referenced_file(file, &document.root)?;
            builder.check_referenced_file(top);
        }
    }
    let root = builder.read(0, &documents[0].root, "");
    let root = builder.settle(root)?;
    let types = builder.into_types();
    // A schema inside another file is registered as one text, as IDL is.
    Ok(Schema::new(types, root, sources, request.member.is_none().then_some(references)))
}
