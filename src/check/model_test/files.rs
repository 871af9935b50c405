//! A model as the files of a work tree.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::model::{Model, Schema, Syntax, VENDOR};
use crate::base::RelPath;

pub(super) fn write(model: &Model, root: &Path) {
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        if entry.file_name() != ".git" && entry.path().is_dir() {
            fs::remove_dir_all(entry.path()).unwrap();
        }
    }
    let mode = if model.is_transitive { "BACKWARD_TRANSITIVE" } else { "BACKWARD" };
    let mut config = format!("mode = \"{mode}\"\nexclude = [\"{VENDOR}\"]\n");
    for schema in model.schemas.iter().filter(|schema| !schema.is_deleted) {
        let (path, id) = (schema.path(), schema.id);
        fs::create_dir_all(root.join(&schema.folder)).unwrap();
        fs::write(root.join(&path), text(schema, schema.uses.map(|used| &model.schemas[used]))).unwrap();
        if schema.has_configured_name {
            config += &format!("[[subjects]]\nfiles = \"{path}\"\nsubject = \"topic{id}-value\"\n");
        }
        if schema.has_link {
            fs::create_dir_all(root.join("links")).unwrap();
            let link = root.join(format!("links/link{id}.{}", schema.syntax.extension()));
            std::os::unix::fs::symlink(format!("../{path}"), link).unwrap();
        }
    }
    fs::write(root.join("schemaward.toml"), config).unwrap();
}

fn text(schema: &Schema, used: Option<&Schema>) -> String {
    let id = schema.id;
    // Each field with whether it is the retyped one.
    let fields =
        (0..4 + schema.added_fields).map(|number| (format!("f{id}_{number}"), number == 0 && schema.is_broken));
    let separator = if schema.is_indented { "\n  " } else { " " };
    let document = match schema.syntax {
        Syntax::Avsc => {
            let field = |(name, is_retyped)| match is_retyped {
                true => json!({"name": name, "type": "long", "default": 0}),
                false => json!({"name": name, "type": "string", "default": ""}),
            };
            let reference = used.map(|used| json!({"name": "part", "type": format!("T{}", used.id)}));
            json!({"type": "record", "name": format!("T{id}"), "fields": fields.map(field).chain(reference).collect::<Vec<_>>()})
        }
        Syntax::Idl => {
            let field = |(name, is_retyped)| {
                if is_retyped {
                    format!("long {name} = 0;")
                } else {
                    format!("string {name} = \"\";")
                }
            };
            return format!(
                "protocol P {{ record T{id} {{ {} }} }}\n",
                fields.map(field).collect::<Vec<_>>().join(separator)
            );
        }
        Syntax::Proto => {
            let field = |((name, is_retyped), number)| {
                format!("{} {name} = {number};", if is_retyped { "int64" } else { "string" })
            };
            let reference = used.map(|used| format!("T{} part = 100;", used.id));
            let import = used.map(|used| format!("import \"{}\";\n", used.path())).unwrap_or_default();
            let body: Vec<String> = fields.zip(1..).map(field).chain(reference).collect();
            return format!("syntax = \"proto3\";\n{import}message T{id} {{ {} }}\n", body.join(separator));
        }
        Syntax::Json | Syntax::Yaml => {
            let property = |(name, is_retyped)| (name, json!({"type": if is_retyped { "integer" } else { "string" }}));
            let way_to = |used: &Schema| RelPath::new(&used.path()).seen_from(&RelPath::new(&schema.folder));
            let reference = used.map(|used| ("part".to_owned(), json!({"$ref": way_to(used)})));
            let properties: serde_json::Map<_, _> = fields.map(property).chain(reference).collect();
            json!({"type": "object", "additionalProperties": false, "properties": properties})
        }
    };
    match document.as_object() {
        Some(members) if schema.syntax == Syntax::Yaml => members
            .iter()
            .map(|(key, value)| format!("{key}:{separator}{value}\n"))
            .collect(),
        _ if schema.is_indented => format!("{document:#}\n"),
        _ => format!("{document}\n"),
    }
}
