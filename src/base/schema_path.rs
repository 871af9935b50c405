//! A place in a schema or in a message, by names and never by line.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::value::Name;

/// The steps from the root of a schema to a place in it. The default is the root itself.
///
/// Its text starts at the last named type, as in `Line.price`, since a type has one definition however it is
/// reached. Paths with the same text are equal. Waivers store that text, so it stays as it is between releases.
/// [`Self::data_path`] gives the whole way through a message instead, as in `lines.price`.
///
/// Paths share their beginnings, so a copy or a further step takes constant time.
#[derive(Clone, Default)]
pub(crate) struct SchemaPath(Option<Arc<Link>>);

struct Link {
    parent: SchemaPath,
    step: PathStep,
    text: OnceLock<String>,
}

/// Each variant's description starts with its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PathStep {
    /// `Order`: a named type or JSON definition, or a part of a file such as `package`. The text starts again here.
    Named(Name),
    /// `.amount`: a field or property.
    Field(Name),
    /// `.PAID`: a name that is no field of a message, such as an enum value, a oneof or a nested definition.
    Declaration(Name),
    /// `[]`: every item of a list, or every value of an Avro map.
    Items,
    /// `[2]`: one item of a list or tuple.
    Item(usize),
    /// `["eu"]`: one entry of a map.
    Key(Name),
    /// `.*`: every property that a JSON Schema does not name.
    OtherProperties,
    /// `./^x-/`: the properties that match a pattern.
    Pattern(Name),
    /// `(1)`: one branch of `allOf`, `anyOf` or `oneOf`.
    Branch(usize),
    /// `(not)`: a subschema that applies to the same value, by its keyword or by the property that it depends on.
    Condition(Name),
}

impl SchemaPath {
    /// The path that starts at a [`PathStep::Named`].
    pub(crate) fn named(name: impl Into<Name>) -> Self {
        Self::default().then(PathStep::Named(name.into()))
    }

    pub(crate) fn field(&self, name: impl Into<Name>) -> Self {
        self.then(PathStep::Field(name.into()))
    }

    pub(crate) fn then(&self, step: PathStep) -> Self {
        Self(Some(Arc::new(Link { parent: self.clone(), step, text: OnceLock::new() })))
    }

    /// From the root on.
    pub(crate) fn steps(&self) -> Vec<&PathStep> {
        let mut steps: Vec<_> = self.steps_from_end().collect();
        steps.reverse();
        steps
    }

    /// The fields that lead to the place, from the root on. Lists, maps and unions are stepped through.
    pub(crate) fn fields(&self) -> Vec<&str> {
        let mut fields = Vec::new();
        for step in self.steps() {
            if let PathStep::Field(name) = step {
                fields.push(&**name);
            }
        }
        fields
    }

    /// `lines.price`, as consumers and migrations name a field.
    pub(crate) fn data_path(&self) -> String {
        self.fields().join(".")
    }

    /// `lines[2].price`: the place in one message, without the names of types.
    pub(crate) fn in_message(&self) -> String {
        let is_in_data = |step: &&PathStep| {
            !matches!(
                step,
                PathStep::Named(_) | PathStep::Declaration(_) | PathStep::Branch(_) | PathStep::Condition(_)
            )
        };
        text_of(self.steps().into_iter().filter(is_in_data))
    }

    pub(crate) fn as_str(&self) -> &str {
        let Some(link) = &self.0 else { return "" };
        link.text.get_or_init(|| {
            let mut shown = Vec::new();
            for step in self.steps_from_end() {
                shown.push(step);
                if matches!(step, PathStep::Named(_)) {
                    break;
                }
            }
            text_of(shown.into_iter().rev())
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.as_str().is_empty()
    }

    fn steps_from_end(&self) -> impl Iterator<Item = &PathStep> {
        std::iter::successors(self.0.as_deref(), |link| link.parent.0.as_deref()).map(|link| &link.step)
    }
}

fn text_of<'a>(steps: impl Iterator<Item = &'a PathStep>) -> String {
    let mut text = String::new();
    for step in steps {
        let dot = if text.is_empty() { "" } else { "." };
        // Writing to a `String` cannot fail.
        let _ = match step {
            PathStep::Named(name) | PathStep::Field(name) | PathStep::Declaration(name) => write!(text, "{dot}{name}"),
            PathStep::Items => write!(text, "[]"),
            PathStep::Item(index) => write!(text, "[{index}]"),
            PathStep::Key(key) => write!(text, "[{key:?}]"),
            PathStep::OtherProperties => write!(text, "{dot}*"),
            PathStep::Pattern(pattern) => write!(text, "{dot}/{pattern}/"),
            PathStep::Branch(index) => write!(text, "({index})"),
            PathStep::Condition(name) => write!(text, "({name})"),
        };
    }
    text
}

impl FromIterator<PathStep> for SchemaPath {
    fn from_iter<I: IntoIterator<Item = PathStep>>(steps: I) -> Self {
        steps.into_iter().fold(Self::default(), |path, step| path.then(step))
    }
}

impl From<&str> for SchemaPath {
    fn from(name: &str) -> Self {
        Self::named(name)
    }
}

impl From<String> for SchemaPath {
    fn from(name: String) -> Self {
        Self::named(name)
    }
}

impl From<&String> for SchemaPath {
    fn from(name: &String) -> Self {
        Self::named(name.as_str())
    }
}

impl fmt::Display for SchemaPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl fmt::Debug for SchemaPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.steps()).finish()
    }
}

impl PartialEq for SchemaPath {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for SchemaPath {}

impl PartialOrd for SchemaPath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for SchemaPath {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl Hash for SchemaPath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}
