//! The migration file: two schemas and the steps between them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::number::Number;
use crate::base::error::{Error, Result};
use crate::base::{Name, Source, Span, Value, limits};
use crate::formats::document::quoted;
use crate::formats::structure::field_path;
use crate::project::config::{Located, toml_file};

pub(super) const VERSION: i64 = 1;

pub(crate) struct MigrationFile {
    pub(crate) from: Located<String>,
    pub(crate) to: Located<String>,
    pub(crate) from_type: Option<String>,
    pub(crate) to_type: Option<String>,
    pub(crate) steps: Vec<Located<Step>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    /// Never empty. It steps through lists, maps and unions.
    pub(super) path: Vec<Name>,
    pub(super) action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Move(Vec<Name>),
    Set(Value),
    Fill(Value),
    Map(Vec<(String, Value)>),
    Scale(Number),
    Convert,
    Drop,
}

/// Read first, so that a later format is not blamed for its new keys.
#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenFile {
    #[serde(rename = "version")]
    _version: i64,
    from: Spanned<String>,
    to: Spanned<String>,
    from_type: Option<String>,
    to_type: Option<String>,
    #[serde(default)]
    steps: Vec<Spanned<WrittenStep>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenStep {
    r#move: Option<String>,
    set: Option<String>,
    fill: Option<String>,
    map: Option<String>,
    scale: Option<String>,
    convert: Option<String>,
    drop: Option<String>,
    to: Option<String>,
    value: Option<Spanned<toml::Value>>,
    null: Option<bool>,
    values: Option<BTreeMap<String, toml::Value>>,
    by: Option<Spanned<toml::Value>>,
}

const FORMS: &str = "\
write one of:
{ move = \"amount\", to = \"total.cents\" }
{ set = \"currency\", value = \"EUR\" }, or with null = true
{ fill = \"coupon\", value = \"\" }, or with null = true
{ map = \"status\", values = { CANCELED = \"CANCELLED\" } }
{ scale = \"weight\", by = 1000 }
{ convert = \"id\" }
{ drop = \"fax\" }";

impl MigrationFile {
    pub(crate) fn parse(source: &Arc<Source>) -> Result<Self> {
        let at = |range: std::ops::Range<usize>| source.at(Span::new(range.start, range.end));
        let name = source.path.file_name();
        match toml_file::parse::<Versioned>(source)?.version {
            Some(version) if *version.get_ref() == VERSION => {}
            Some(version) => {
                let message = format!("{name} has format {}, and this schemaward reads {VERSION}", version.get_ref());
                return Err(Error::config(message).at(at(version.span())).help("upgrade schemaward"));
            }
            None => {
                let help = format!("start it with `version = {VERSION}`; `schemaward migrate init OLD NEW` writes one");
                return Err(Error::config(format!("{name} has no `version`")).at(at(0..0)).help(help));
            }
        }
        let written: WrittenFile = toml_file::parse(source)?;
        let mut steps = Vec::new();
        for step in written.steps {
            let at = at(step.span());
            if steps.len() == limits::MIGRATION_STEPS {
                let message = format!("{name} has more steps than the limit of {}", limits::MIGRATION_STEPS);
                return Err(Error::config(message).at(at).help("split it into two migrations"));
            }
            match step.into_inner().check(&source.text) {
                Ok(value) => steps.push(Located { value, at }),
                Err(problem) => return Err(Error::config(format!("{name}: {problem}")).at(at).help(FORMS)),
            }
        }
        let text = |written: Spanned<String>| Located { at: at(written.span()), value: written.into_inner() };
        let WrittenFile { from, to, from_type, to_type, .. } = written;
        Ok(Self { from: text(from), to: text(to), from_type, to_type, steps })
    }
}

impl WrittenStep {
    fn check(mut self, text: &str) -> Result<Step, String> {
        let (field, action) = if let Some(field) = self.r#move.take() {
            (field, Action::Move(path(&self.to.take().ok_or("`move` needs `to`")?)?))
        } else if let Some(field) = self.set.take() {
            (field, Action::Set(self.constant(text)?))
        } else if let Some(field) = self.fill.take() {
            (field, Action::Fill(self.constant(text)?))
        } else if let Some(field) = self.map.take() {
            let values = self
                .values
                .take()
                .filter(|values| !values.is_empty())
                .ok_or("`map` needs `values`")?;
            (field, Action::Map(values.into_iter().map(|(key, value)| (key, value_of(value))).collect()))
        } else if let Some(field) = self.scale.take() {
            let factor = self.by.take().and_then(|by| Number::of(&exact_value(by, text)));
            let factor = factor.filter(|factor| *factor != Number::new(0, 0));
            (field, Action::Scale(factor.ok_or("`scale` needs `by`, a number other than 0")?))
        } else if let Some(field) = self.convert.take() {
            (field, Action::Convert)
        } else if let Some(field) = self.drop.take() {
            (field, Action::Drop)
        } else {
            return Err("this step does not say what to do".to_owned());
        };
        let left = [
            ("set", self.set.is_some()),
            ("fill", self.fill.is_some()),
            ("map", self.map.is_some()),
            ("scale", self.scale.is_some()),
            ("convert", self.convert.is_some()),
            ("drop", self.drop.is_some()),
            ("to", self.to.is_some()),
            ("value", self.value.is_some()),
            ("null", self.null.is_some()),
            ("values", self.values.is_some()),
            ("by", self.by.is_some()),
        ];
        match left.iter().find(|(_, is_given)| *is_given) {
            Some((key, _)) => Err(format!("`{key}` does not go with `{}` in one step", action.verb())),
            None => Ok(Step { path: path(&field)?, action }),
        }
    }

    /// TOML has no null.
    fn constant(&mut self, text: &str) -> Result<Value, String> {
        match (self.value.take(), self.null.take()) {
            (Some(value), None) => Ok(exact_value(value, text)),
            (None, Some(true)) => Ok(Value::Null),
            _ => Err("this step needs either `value` or `null = true`".to_owned()),
        }
    }
}

/// A dot within a name, as in the JSON property `http.status`, is written `\.`.
fn path(text: &str) -> Result<Vec<Name>, String> {
    let mut names: Vec<Name> = Vec::new();
    for name in field_path(text) {
        match names.pop_if(|last| last.ends_with('\\')) {
            Some(start) => names.push(format!("{}.{name}", &start[..start.len() - 1]).into()),
            None => names.push(name),
        }
    }
    if names.iter().any(|name| name.is_empty()) || names.len() > limits::NESTING {
        return Err("a path is the names of fields with dots between them, such as `lines.price`".to_owned());
    }
    Ok(names)
}

/// TOML's floats keep about 17 digits, so a longer number is taken from the file's `text`.
fn exact_value(written: Spanned<toml::Value>, text: &str) -> Value {
    let digits = text[written.span()].trim_start_matches('+').replace('_', "");
    let value = value_of(written.into_inner());
    match Number::parse(&digits) {
        Some(exact) if Number::of(&value).is_some_and(|rounded| rounded != exact) => exact.to_value(),
        _ => value,
    }
}

fn value_of(written: toml::Value) -> Value {
    match written {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(integer) => integer.into(),
        toml::Value::Float(number) if number.is_finite() => Value::number(&format!("{number:?}")),
        toml::Value::Float(number) => Value::Double(number),
        toml::Value::Boolean(truth) => truth.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(value_of).collect(),
        toml::Value::Table(table) => {
            Value::Record(table.into_iter().map(|(key, value)| (key.into(), value_of(value))).collect())
        }
    }
}

impl Action {
    pub(super) fn verb(&self) -> &'static str {
        match self {
            Self::Move(_) => "move",
            Self::Set(_) => "set",
            Self::Fill(_) => "fill",
            Self::Map(_) => "map",
            Self::Scale(_) => "scale",
            Self::Convert => "convert",
            Self::Drop => "drop",
        }
    }
}

/// As the file has it.
impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{{ {} = {}", self.action.verb(), path_text(&self.path))?;
        match &self.action {
            Action::Move(to) => write!(out, ", to = {}", path_text(to))?,
            Action::Set(Value::Null) | Action::Fill(Value::Null) => out.write_str(", null = true")?,
            Action::Set(value) | Action::Fill(value) => write!(out, ", value = {}", toml_text(value))?,
            Action::Map(values) => {
                write!(out, ", values = {}", table(values.iter().map(|(key, value)| (&**key, value))))?
            }
            Action::Scale(factor) => write!(out, ", by = {factor}")?,
            Action::Convert | Action::Drop => {}
        }
        out.write_str(" }")
    }
}

fn path_text(path: &[Name]) -> String {
    quoted(&path.iter().map(|name| name.replace('.', "\\.")).collect::<Vec<_>>().join("."))
}

fn toml_text(value: &Value) -> String {
    match value.without_branch() {
        Value::List(items) => format!("[{}]", items.iter().map(toml_text).collect::<Vec<_>>().join(", ")),
        Value::Record(fields) => table(fields.iter().map(|(name, value)| (&**name, value))),
        scalar => scalar.to_string(),
    }
}

fn table<'a>(members: impl Iterator<Item = (&'a str, &'a Value)>) -> String {
    let member = |(key, value): (&str, &Value)| {
        let is_bare = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        format!("{} = {}", if is_bare { key.to_owned() } else { quoted(key) }, toml_text(value))
    };
    let members: Vec<String> = members
        .filter(|(_, value)| *value.without_branch() != Value::Null)
        .map(member)
        .collect();
    if members.is_empty() {
        "{}".to_owned()
    } else {
        format!("{{ {} }}", members.join(", "))
    }
}
