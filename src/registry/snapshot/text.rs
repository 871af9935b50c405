//! A stored schema's text, kept so that a pull request shows a change line by line.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// serde_json reads 128 levels, and the snapshot's own layout takes some.
const DEEPEST_EMBEDDED: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Text {
    /// JSON of which nothing but white space is lost by embedding it.
    Json(Value),
    Lines(Vec<String>),
}

impl Text {
    pub(crate) fn new(text: &str) -> Self {
        match serde_json::from_str::<Value>(text) {
            Ok(value) if depth(&value) <= DEEPEST_EMBEDDED && same_tokens(&value.to_string(), text) => {
                Self::Json(value)
            }
            _ => Self::Lines(text.lines().map(str::to_owned).collect()),
        }
    }

    /// Registries print JSON on one line; indented, a diagnostic can point at a line of it.
    pub(crate) fn render(&self) -> String {
        match self {
            Self::Json(value) => format!("{value:#}\n"),
            Self::Lines(lines) => lines.join("\n") + "\n",
        }
    }
}

/// False where parsing rounded a number or dropped a repeated key.
fn same_tokens(printed: &str, original: &str) -> bool {
    let solid = |byte: &u8| !byte.is_ascii_whitespace();
    printed.bytes().filter(solid).eq(original.bytes().filter(solid))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::Text;

    #[test]
    fn json_is_indented() {
        assert_eq!(Text::new(r#"{"b":"x y", "a":1.5}"#).render(), "{\n  \"b\": \"x y\",\n  \"a\": 1.5\n}\n");
    }

    #[test]
    fn text_that_parsing_would_alter_is_kept_as_it_is() {
        let deep = "[".repeat(125) + &"]".repeat(125);
        for text in [r#"{"maximum":123456789012345678901234567890}"#, r#"{"a":1,"a":2}"#, "message A {\n}", &deep] {
            assert_eq!(Text::new(text).render(), format!("{text}\n"));
        }
    }
}
