//! The texts that go to a registry.

use foldhash::HashSet;

use super::canonical::outside_imports;
use crate::base::Span;
use crate::formats::protobuf::model::{Schema, Unit};
use crate::formats::protobuf::syntax::Syntax;
use crate::formats::traits::Registrable;

pub(crate) fn registrable(schema: &Schema) -> Registrable {
    let (main, mut seen) = (schema.main(), HashSet::default());
    let in_tree = |index: &usize| Some(&schema.units[*index]).filter(|unit| !unit.builtin);
    let imports = main
        .file
        .imports
        .iter()
        .zip(&main.imports)
        .filter(|(import, _)| seen.insert(&import.path));
    let references =
        imports.filter_map(|(import, unit)| Some((import.path.clone(), in_tree(unit.as_ref()?)?.source.path.clone())));
    Registrable { text: main.text().to_owned(), references: references.collect() }
}

/// The main file with the declarations of its imports after its own, so that its first message stays first.
pub(crate) fn inlined(schema: &Schema) -> Result<String, String> {
    let main = schema.main();
    let imported: Vec<&Unit> = schema.tree_units().skip(1).map(|unit| &schema.units[unit]).collect();
    let (Some(first_import), false) = (main.file.imports.first(), imported.is_empty()) else {
        return Ok(main.text().to_owned());
    };
    let mut names: HashSet<&str> = main.top_level_names().map(|name| main.slice(name)).collect();
    for unit in &imported {
        let file = unit.source.path.file_name();
        if unit.package() != main.package() {
            return Err(format!("`{file}` is in another package, and one file can have only one"));
        }
        if unit.file.syntax != main.file.syntax {
            let (syntax, main_syntax) = (unit.file.syntax.describe(), main.file.syntax.describe());
            return Err(format!("`{file}` is {syntax}, and would change its meaning in a file that is {main_syntax}"));
        }
        if matches!(unit.file.syntax, Syntax::Edition(_)) && features(unit) != features(main) {
            return Err(format!("`{file}` sets other features than the file that imports it"));
        }
        if let Some(name) = unit
            .top_level_names()
            .map(|name| unit.slice(name))
            .find(|name| !names.insert(name))
        {
            return Err(format!("`{name}` is declared both in `{file}` and in another file"));
        }
    }
    let newline = main.source.newline();
    let mut text = without(main, main.file.imports.iter().map(|import| import.span));
    let imports = outside_imports(schema).into_iter();
    let imports: String = imports
        .map(|path| format!("import \"{}\";{newline}", path.escape_default()))
        .collect();
    text.insert_str(first_import.span.start(), &imports);
    for unit in imported {
        let declarations = without(unit, unit.file.preamble.iter().copied());
        text.truncate(text.trim_end().len());
        text.extend([newline, newline, declarations.trim(), newline]);
    }
    Ok(text)
}

fn features(unit: &Unit) -> Vec<(&str, &str)> {
    let options = unit
        .file
        .options
        .iter()
        .map(|option| (unit.slice(option.name), unit.slice(option.value)));
    let mut features: Vec<_> = options.filter(|(name, _)| name.starts_with("features")).collect();
    features.sort_unstable();
    features
}

/// The file's text without `statements`, which are in order, and without the line ending after each.
fn without(unit: &Unit, statements: impl Iterator<Item = Span>) -> String {
    let (text, mut kept, mut from) = (unit.text(), String::new(), 0);
    for statement in statements {
        kept.push_str(&text[from..statement.start()]);
        let rest = &text[statement.end()..];
        from = text.len()
            - rest
                .strip_prefix("\r\n")
                .or_else(|| rest.strip_prefix('\n'))
                .unwrap_or(rest)
                .len();
    }
    kept + &text[from..]
}
