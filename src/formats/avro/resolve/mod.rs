//! From files to a [`Schema`], or to every reason why the registry would refuse them.

mod build;
pub(super) mod errors;
mod imports;
mod references;
mod settle;
#[cfg(test)]
mod tests;

use self::build::Builder;
use self::references::Files;
use crate::base::finding::Finding;
use crate::base::limits;
use crate::formats::avro::model::Schema;
use crate::formats::avro::syntax::unit::Syntax;
use crate::formats::traits::Request;

pub(super) fn load(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let schema = if Syntax::of(request.main) != Syntax::Schema {
        imports::load(request)
    } else {
        load_json(request)
    }?;
    // Every later walk may recurse as deep as this, and chains of names can go deeper than any one file.
    if schema.types.len() > limits::COMPARISON_DEPTH
        && let Some((deepest, _)) = schema.reached().find(|&(_, depth)| depth > limits::COMPARISON_DEPTH)
    {
        let message = format!("types nest deeper than the limit of {} levels", limits::COMPARISON_DEPTH);
        return Err(vec![errors::over_limit(message, schema.locate(schema.types[deepest].name_place()))]);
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
