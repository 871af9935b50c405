//! Which of several schemas reads one message.

use std::borrow::Cow;

use super::diagnose::Reason;
use super::library::{Fit, Library, Misfit, SchemaKey, WriterKey};
use super::prefix::{self, Framing, Framings};
use super::text::parse_json;
use super::type_mark::TypeMark;
use crate::base::SchemaId;

/// Bytes that their writer reads to the last one.
pub(crate) struct Message<'m> {
    pub(crate) writer: WriterKey,
    /// Without the prefix, and uncompressed.
    pub(crate) body: Cow<'m, [u8]>,
    pub(crate) id: Option<SchemaId>,
    pub(crate) is_guess: bool,
    /// It has Protobuf fields that the writer lacks, which is the only sign of a wrong id there.
    pub(crate) has_unknown_fields: bool,
}

/// The failure is that of the likeliest framing.
pub(super) fn fit_any_framing<'m>(
    library: &mut Library<'_>,
    schemas: &[SchemaKey],
    framings: &Framings<'m>,
    payload: &'m [u8],
) -> Result<Message<'m>, Reason> {
    let likely = framings.likely.as_ref();
    best_fit(library, schemas, likely, payload, true).or_else(|reason| {
        let bare = likely.is_some().then_some(None);
        let mut others = bare.into_iter().chain(framings.possible.iter().map(Some));
        others
            .find_map(|framing| best_fit(library, schemas, framing, payload, true).ok())
            .ok_or(reason)
    })
}

/// The first schema that reads the message without skipping a field, or else the first that reads it.
pub(super) fn best_fit<'m>(
    library: &mut Library<'_>,
    schemas: &[SchemaKey],
    framing: Option<&Framing<'m>>,
    payload: &'m [u8],
    is_guess: bool,
) -> Result<Message<'m>, Reason> {
    if schemas.is_empty() {
        return Err(Reason::NoSchema);
    }
    let (bytes, type_mark, start) = match framing {
        Some(framing) => (framing.unpack().map_err(Reason::Packing)?, framing.type_mark, framing.start_in(payload)),
        None => (Cow::Borrowed(payload), TypeMark::Absent, 0),
    };
    let mut best: Option<Fit> = None;
    let mut nearest: Option<(SchemaKey, Misfit)> = None;
    let id = framing.map(|framing| framing.id);
    for &schema in schemas {
        if id.is_some_and(prefix::omits_length)
            && let Some((writer, body)) = library.encode_raw(schema, &bytes)
        {
            return Ok(Message { writer, body: body.into(), id, is_guess, has_unknown_fields: false });
        }
        match library.fit(schema, type_mark, &bytes) {
            Ok(fit) if fit.skips_fields => best = best.or(Some(fit)),
            Ok(fit) => {
                best = Some(fit);
                break;
            }
            Err(misfit) if nearest.as_ref().is_none_or(|(_, other)| misfit.progress() > other.progress()) => {
                nearest = Some((schema, misfit));
            }
            Err(_) => {}
        }
    }
    let Some(fit) = best else {
        return Err(nearest.map_or(Reason::NoSchema, |(schema, misfit)| Reason::Misfit {
            schema,
            misfit,
            start,
            is_guess,
        }));
    };
    let body = match bytes {
        Cow::Borrowed(bytes) => Cow::Borrowed(&bytes[fit.start..]),
        Cow::Owned(mut bytes) => Cow::Owned(bytes.split_off(fit.start)),
    };
    Ok(Message { writer: fit.writer, body, id, is_guess, has_unknown_fields: fit.skips_fields })
}

/// The first Avro or Protobuf schema that can write what `payload` says in JSON. The error is the first one's.
pub(super) fn fit_example<'m>(
    library: &mut Library<'_>,
    schemas: impl Iterator<Item = SchemaKey>,
    payload: &[u8],
) -> Option<Result<Message<'m>, Reason>> {
    let (json, mut refusal) = (parse_json(payload)?.to_value(), None);
    for schema in schemas {
        match library.encode_example(schema, &json) {
            Ok((writer, body)) => {
                return Some(Ok(Message {
                    writer,
                    body: body.into(),
                    id: None,
                    is_guess: true,
                    has_unknown_fields: false,
                }));
            }
            Err(error) => refusal = refusal.or(error.map(|error| Reason::Example { schema, error })),
        }
    }
    refusal.map(Err)
}
