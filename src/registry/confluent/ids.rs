//! A schema by the id that a message carries.

use serde::Deserialize;

use super::api::Api;
use super::versions::Row;
use crate::base::SchemaId;
use crate::base::error::Result;
use crate::registry::client::Answer;
use crate::registry::snapshot::Version;

#[derive(Deserialize)]
struct Holder {
    subject: String,
    version: u64,
}

pub(super) fn find(api: &Api, id: &SchemaId) -> Result<Option<(Option<String>, Version)>> {
    match id {
        SchemaId::Confluent(number) => by_number(api, *number),
        SchemaId::Guid(_) => match api.find(&format!("/schemas/guids/{id}"))? {
            Some(row) => with_holder(api, row).map(Some),
            None => Ok(None),
        },
        SchemaId::ApicurioGlobal(number) if api.is_apicurio => match content_id(api, *number)? {
            Some(content_id) => by_number(api, content_id),
            None => Ok(None),
        },
        SchemaId::ApicurioGlobal(_) | SchemaId::Glue(_) | SchemaId::Rocketmq(_) => Ok(None),
    }
}

fn by_number(api: &Api, id: u64) -> Result<Option<(Option<String>, Version)>> {
    // The server's ids are Java `int`s, and it answers a larger number with an error.
    if i32::try_from(id).is_err() {
        return Ok(None);
    }
    let Some(mut row) = api.find::<Row>(&format!("/schemas/ids/{id}"))? else { return Ok(None) };
    row.id = Some(id);
    with_holder(api, row).map(Some)
}

fn with_holder(api: &Api, mut row: Row) -> Result<(Option<String>, Version)> {
    // Not every server has this route, nor every account the right to it.
    if (row.subject.is_none() || row.version.is_none())
        && let Some(id) = row.id
        && let Ok(Answer::Found(holders)) = api.ask::<Vec<Holder>>(&format!("/schemas/ids/{id}/versions?deleted=true"))
        && let Some(holder) = holders.into_iter().next()
    {
        (row.subject, row.version) = (Some(holder.subject), Some(holder.version));
    }
    let subject = match (&row.subject, row.version) {
        (Some(subject), Some(_)) => Some(api.local(subject).to_owned()),
        _ => None,
    };
    let version = row.into_version(api, subject.as_deref().unwrap_or_default())?;
    Ok((subject, version))
}

/// Asks the API of Apicurio 3, which lies beside the compatible one at `/apis/ccompat/vN`.
fn content_id(api: &Api, global_id: u64) -> Result<Option<u64>> {
    #[derive(Deserialize)]
    struct Results {
        versions: Vec<Hit>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Hit {
        global_id: u64,
        content_id: u64,
    }

    let results = api.find::<Results>(&format!("/../../registry/v3/search/versions?globalId={global_id}"))?;
    let mut hits = results.into_iter().flat_map(|results| results.versions);
    Ok(hits.find(|hit| hit.global_id == global_id).map(|hit| hit.content_id))
}
