//! A resolved Avro schema, and the plain facts about it that every later step shares.

mod calendar;
pub(super) mod cause;
pub(super) mod defaults;
mod describe;
pub(super) mod logical;
pub(super) mod misfit;
pub(super) mod name;
mod schema;
pub(super) mod trail;
mod types;

pub(crate) use self::schema::Schema;
pub(super) use self::schema::Versions;
pub(super) use self::types::{
    Enum, Field, Kind, Named, Place, Primitive, Record, Segment, Slot, Type, TypeId, Types, Union, Word,
};
