//! A subject's settings: reading those in force, and giving a new subject its mode.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::api::Api;
use super::versions::properties;
use crate::base::error::{Error, Result};
use crate::base::mode::{JsonPolicy, Mode};
use crate::registry::client::{Answer, FirstMode, mode_named};
use crate::registry::http::{Method, encoded};
use crate::registry::snapshot::{Metadata, Subject};

/// Settings that can change the verdict and are not followed, each with the value at which it does not.
const UNMODELLED: [(&str, bool); 2] = [("validateFields", false), ("validateNewSchemas", true)];

#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(rename = "compatibilityLevel", alias = "compatibility")]
    level: Option<String>,
    alias: Option<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Config {
    pub(super) fn alias(&self) -> Option<&str> {
        self.alias.as_deref().filter(|alias| !alias.is_empty())
    }

    /// A subject with these settings, and no versions yet.
    pub(super) fn describe(&self, name: &str) -> Result<Subject> {
        let json_policy = match self.text("compatibilityPolicy") {
            Some(policy) => policy
                .parse()
                .map_err(|cause| Error::registry(format!("the subject `{name}` has an {cause}")))?,
            None => JsonPolicy::Strict,
        };
        let mut subject = Subject {
            mode: Some(self.mode(name)?),
            json_policy: Some(json_policy),
            compatibility_group: self.text("compatibilityGroup").map(str::to_owned),
            default_metadata: self.metadata("defaultMetadata"),
            override_metadata: self.metadata("overrideMetadata"),
            normalize: self.switch("normalize") == Some(true),
            ..Subject::default()
        };
        for (key, harmless) in UNMODELLED {
            if self.switch(key) == Some(!harmless) {
                subject.unmodelled.insert(key.to_owned(), (!harmless).to_string());
            }
        }
        Ok(subject)
    }

    fn mode(&self, subject: &str) -> Result<Mode> {
        match &self.level {
            Some(level) => mode_named(level, subject),
            None => Ok(Mode::Backward),
        }
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.others.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    fn switch(&self, key: &str) -> Option<bool> {
        self.others.get(key)?.as_bool()
    }

    fn metadata(&self, key: &str) -> Metadata {
        self.others
            .get(key)
            .and_then(Value::as_object)
            .map(properties)
            .unwrap_or_default()
    }
}

/// The settings in force for `subject`. Some servers have none for a subject that is new or has none of its own.
pub(super) fn of_subject(api: &Api, subject: &str) -> Result<Answer<Config>> {
    api.ask(&format!("/config/{}?defaultToGlobal=true", encoded(subject)))
}

/// Falls back on the global settings, which take a right of their own. `None` if the account may not read them.
pub(super) fn or_global(api: &Api, of_subject: Answer<Config>) -> Result<Option<Config>> {
    match of_subject {
        Answer::Found(config) => Ok(Some(config)),
        Answer::Denied(_) => Ok(None),
        Answer::Absent => match api.get("/config")? {
            reply if reply.status == 403 => Ok(None),
            reply => api.http.read(&reply).map(Some),
        },
    }
}

/// What it takes to give a new subject its mode.
pub(super) enum ModeChange {
    None(FirstMode),
    /// Save `settings` for the subject.
    Save {
        mode: Mode,
        settings: Map<String, Value>,
    },
}

impl ModeChange {
    pub(super) fn plan(api: &Api, subject: &str, asked: Mode) -> Result<Self> {
        let Some(in_force) = or_global(api, of_subject(api, subject)?)? else {
            return Ok(Self::None(FirstMode::Unknown));
        };
        let current = in_force.mode(subject)?;
        if current == asked {
            return Ok(Self::None(FirstMode::AsAsked(asked)));
        }
        if lowers(current, asked) || is_preset(api, subject)? {
            return Ok(Self::None(FirstMode::Kept(current)));
        }
        // A subject's record replaces the inherited one whole, so it must repeat the other settings.
        let mut settings = in_force.others;
        settings.insert("compatibility".to_owned(), asked.name().into());
        Ok(Self::Save { mode: asked, settings })
    }

    pub(super) fn outcome(&self) -> FirstMode {
        match self {
            Self::None(outcome) => *outcome,
            Self::Save { mode, .. } => FirstMode::AsAsked(*mode),
        }
    }

    /// `None` if the server keeps settings only for subjects that exist.
    pub(super) fn apply(self, api: &Api, subject: &str) -> Result<Option<FirstMode>> {
        let outcome = self.outcome();
        let Self::Save { mode, settings } = self else { return Ok(Some(outcome)) };
        let reply = api.send(Method::PUT, &format!("/config/{}", encoded(subject)), Some(&settings.into()))?;
        match reply.status {
            404 => Ok(None),
            403 => Err(api.http.refusal(&reply).help(format!(
                "the account may not set the subject's mode: have an operator set {mode}, or take `mode` out of the config"
            ))),
            _ if reply.is_success() => Ok(Some(outcome)),
            _ => Err(api.http.refusal(&reply)),
        }
    }
}

/// Whether somebody has set a mode for this very name, or may have.
fn is_preset(api: &Api, subject: &str) -> Result<bool> {
    let own_settings = |name: &str| api.ask::<Config>(&format!("/config/{}", encoded(name)));
    let level = match own_settings(subject)? {
        Answer::Found(Config { level: Some(level), .. }) => level,
        Answer::Found(_) | Answer::Absent => return Ok(false),
        Answer::Denied(_) => return Ok(true),
    };
    // Apicurio and rivven-schema give a default where Confluent gives 404. A name that nobody has set shows which.
    match own_settings(&format!("{subject}-schemaward-unset"))? {
        Answer::Found(default) => Ok(default.level != Some(level)),
        Answer::Absent | Answer::Denied(_) => Ok(true),
    }
}

/// Whether `asked` would undo an operator's choice of the inherited mode. A registry starts with BACKWARD, so that
/// is nobody's choice, and may give way to any other mode that checks something.
fn lowers(inherited: Mode, asked: Mode) -> bool {
    match inherited {
        Mode::Backward => asked == Mode::None,
        _ => !asked.covers(inherited),
    }
}
