//! Protobuf: proto2, proto3 and editions.
//!
//! `syntax` parses one file and `resolve` joins it to its imports, giving the `model`. `compat` mirrors the
//! registry's comparison. `codec` encodes and decodes as generated code does, which `witness` and `hazards` use to
//! show what really breaks.

mod codec;
mod compat;
mod diff;
mod fixes;
mod hazards;
mod model;
mod print;
mod resolve;
mod structure;
mod syntax;
#[cfg(test)]
mod tests;
mod witness;

use std::sync::Arc;

pub(crate) use self::model::Schema;
use self::model::{EnumId, FieldId, MessageId, MessageRef, Versions};
use self::syntax::{Form, Message, Numbers};
use super::codec::{Codec, NoCodec, Resolver, RootType};
use super::structure::Structure;
use super::traits::{Feature, Outline, Pair, Registrable, Request, SchemaFormat, Shape};
use crate::base::change::Change;
use crate::base::finding::{Evidence, Finding, Fix, Found, Safety};
use crate::base::{Both, Location, Source, Value};

/// What a finding needs for its witness and its fix.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Rejection(compat::Rejection),
    /// A field whose new type or label needs a new number.
    Retyped(Both<FieldId>),
    /// Two messages in which fields kept their names and changed their numbers.
    FieldsRenumbered(Both<MessageId>),
    ValuesRenumbered(Both<EnumId>),
    /// A field that the reader requires and the writer may leave out.
    Required(FieldId),
    /// The names and numbers that a message of the reader's should reserve.
    FieldsRemoved {
        from: MessageId,
        fields: Vec<(String, i32)>,
    },
    ValuesRemoved {
        from: EnumId,
        values: Vec<(String, i32)>,
    },
    NumberReused(FieldId),
    LeadingZero(FieldId),
    /// The path of a built-in file whose type is used without its import.
    NotImported(String),
    /// Only the author can tell what was meant.
    NoFix,
}

impl SchemaFormat for Schema {
    type Cause = Cause;

    fn recognises(source: &Arc<Source>) -> bool {
        syntax::sniff::recognises(&source.text)
    }

    fn resembles(source: &Arc<Source>) -> bool {
        syntax::sniff::resembles(&source.text)
    }

    fn shapes(source: &Arc<Source>) -> Vec<Shape> {
        vec![syntax::outline::shape(&source.text)]
    }

    fn outline(source: &Arc<Source>) -> Outline {
        syntax::outline::outline(&source.text)
    }

    fn load(request: &Request<'_>) -> Result<Self, Vec<Finding>> {
        resolve::load(request)
    }

    fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    fn record_name(&self) -> Option<String> {
        self.top_level().next().map(MessageRef::full_name)
    }

    fn reference_name(&self) -> Option<String> {
        Some(self.import_path.clone())
    }

    fn canonical(&self) -> String {
        print::canonical(self)
    }

    fn version_key(&self, normalize: bool) -> String {
        print::version_key(self, normalize)
    }

    fn features(&self) -> Vec<(Feature, Location)> {
        let first = |uses: fn(&Message) -> bool| {
            let mut blocks = self.tree_units().flat_map(|unit| self.blocks(unit));
            blocks.find(|block| uses(block.def)).map(|block| block.at())
        };
        let group = first(|block| block.form == Form::Group);
        let extension =
            first(|block| matches!(block.form, Form::Extend(_)) || block.extension_ranges != Numbers::default());
        let uses = [(Feature::Group, group), (Feature::Extension, extension)];
        uses.into_iter().filter_map(|(feature, at)| Some((feature, at?))).collect()
    }

    fn registrable(&self) -> Registrable {
        print::registrable(self)
    }

    fn inlined(&self) -> Result<String, String> {
        print::inlined(self)
    }

    fn refusals(&self) -> Vec<Finding> {
        compat::refusals(self)
    }

    fn lints(&self) -> Vec<Found<Cause>> {
        hazards::lints(self)
    }

    fn lints_since(&self, earlier: &[&Self]) -> Vec<Found<Cause>> {
        hazards::since(self, earlier)
    }

    fn rejections(pair: Pair<'_, Self>) -> Result<Vec<Found<Cause>>, Box<Finding>> {
        let versions = Versions::from(pair);
        let describe =
            |rejection| Found { finding: compat::describe(versions, &rejection), cause: Cause::Rejection(rejection) };
        Ok(compat::rejections(versions.schemas)?.into_iter().map(describe).collect())
    }

    fn hazards(pair: Pair<'_, Self>, _rejected: &[&Cause]) -> Vec<Found<Cause>> {
        hazards::hazards(pair.into())
    }

    fn evidence(pair: Pair<'_, Self>, cause: &Cause) -> Evidence {
        match cause {
            Cause::Rejection(rejection) => witness::evidence(pair.into(), rejection),
            _ => Evidence::NotFound,
        }
    }

    fn uncompared(pair: Pair<'_, Self>, cause: &Cause) -> Option<Value> {
        match cause {
            Cause::Rejection(rejection) => compat::uncompared(pair.into(), rejection),
            _ => None,
        }
    }

    fn fixes(pair: Pair<'_, Self>, cause: &Cause) -> Vec<Fix> {
        fixes::fixes(pair.into(), cause)
    }

    fn fix_safety(old: &Self, candidate: &Self, fixed: &Self) -> Safety {
        fixes::safety(old, candidate, fixed)
    }

    fn changes(&self, old: &Self) -> Vec<Change> {
        diff::changes(self, old)
    }

    fn structure(&self) -> Option<Structure> {
        structure::structure(self)
    }

    fn codec(&self, root: RootType<'_>) -> Result<Box<dyn Codec + '_>, NoCodec> {
        codec::codec(self, root)
    }

    fn resolver<'a>(schemas: Both<&'a Self>, root: RootType<'_>) -> Result<Box<dyn Resolver + 'a>, NoCodec> {
        codec::resolver(schemas, root)
    }
}
