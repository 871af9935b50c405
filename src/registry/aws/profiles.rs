//! The shared `config` and `credentials` files.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use crate::base::environment::variable;
use crate::base::error::{Error, Result};

/// A nested key, as in a `[services]` section, is written `outer.inner`.
pub(super) type Section = BTreeMap<String, String>;

pub(super) struct Profiles {
    /// The name of the profile in use.
    pub(super) chosen: String,
    /// By heading: `default`, `profile NAME` or `services NAME`.
    config: BTreeMap<String, Section>,
    credentials: BTreeMap<String, Section>,
}

impl Profiles {
    pub(super) fn read() -> Result<Self> {
        let chosen = match (variable("AWS_PROFILE"), variable("AWS_DEFAULT_PROFILE")) {
            (Some(profile), Some(default)) if profile != default => {
                return Err(Error::registry("AWS_PROFILE and AWS_DEFAULT_PROFILE name different profiles")
                    .help("AWS's own tools disagree on which of them wins; unset one"));
            }
            (profile, default) => profile.or(default).unwrap_or_else(|| "default".to_owned()),
        };
        Ok(Self {
            chosen,
            config: sections(&shared_file("AWS_CONFIG_FILE", "config")?),
            credentials: sections(&shared_file("AWS_SHARED_CREDENTIALS_FILE", "credentials")?),
        })
    }

    pub(super) fn in_credentials_file(&self, name: &str) -> Option<&Section> {
        self.credentials.get(name)
    }

    pub(super) fn in_config_file(&self, name: &str) -> Option<&Section> {
        match self.config.get(&format!("profile {name}")) {
            None if name == "default" => self.config.get(name),
            section => section,
        }
    }

    /// The profile's settings from both files, where those of `credentials` win. `None` if neither has it.
    pub(super) fn merged(&self, name: &str) -> Option<Section> {
        match (self.in_config_file(name), self.in_credentials_file(name)) {
            (None, None) => None,
            (config, credentials) => Some(config.into_iter().chain(credentials).flat_map(Section::clone).collect()),
        }
    }

    /// A setting of the profile in use.
    pub(super) fn setting(&self, key: &str) -> Option<String> {
        self.merged(&self.chosen)?.remove(key)
    }

    /// A setting for one service, from the `[services]` section that the profile in use names.
    pub(super) fn service_setting(&self, service: &str, key: &str) -> Option<String> {
        let section = self.config.get(&format!("services {}", self.setting("services")?))?;
        section.get(&format!("{service}.{key}")).cloned()
    }
}

/// Empty if there is no such file. One that cannot be read is an error, since it may name a role.
fn shared_file(overriding_variable: &str, name: &str) -> Result<String> {
    let home = std::env::home_dir().unwrap_or_default();
    let path = match variable(overriding_variable) {
        Some(path) => path
            .strip_prefix("~/")
            .map_or_else(|| PathBuf::from(&path), |rest| home.join(rest)),
        None => home.join(".aws").join(name),
    };
    match std::fs::read_to_string(&path) {
        Ok(text) => Ok(text),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(String::new()),
        Err(error) => Err(Error::io(format!("cannot read {}: {error}", path.display()))),
    }
}

fn sections(text: &str) -> BTreeMap<String, Section> {
    let mut sections = BTreeMap::<String, Section>::new();
    let mut heading = None;
    // A key with no value, and its indentation: the lines that are indented further belong to it.
    let mut outer: Option<(String, usize)> = None;
    for line in text.trim_start_matches('\u{feff}').lines() {
        let indentation = line.len() - line.trim_start().len();
        let line = line.trim();
        if line.starts_with(['#', ';']) {
            continue;
        }
        if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            let name = name.replace('"', "").split_whitespace().collect::<Vec<_>>().join(" ");
            sections.entry(name.clone()).or_default();
            (heading, outer) = (Some(name), None);
            continue;
        }
        let (Some(heading), Some((key, value))) = (&heading, line.split_once(['=', ':'])) else { continue };
        let (mut key, value) = (key.trim().to_ascii_lowercase(), value.trim());
        match &outer {
            Some((outer_key, outer_indentation)) if indentation > *outer_indentation => {
                key = format!("{outer_key}.{key}")
            }
            _ => outer = value.is_empty().then(|| (key.clone(), indentation)),
        }
        if !value.is_empty() {
            sections.entry(heading.clone()).or_default().insert(key, value.to_owned());
        }
    }
    sections
}
