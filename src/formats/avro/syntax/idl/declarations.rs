//! The declarations of an IDL file, in protocol syntax or schema syntax.

use super::cursor::{Cursor, Parse, array, member, object, string};
use super::literals::{self, Preamble};
use super::types;
use crate::formats::avro::model::name;
use crate::formats::avro::syntax::unit::{Import, Item, Syntax, Unit};
use crate::formats::document::{Member, Node};

/// The keys that no annotation may set on a field.
const RESERVED_ON_FIELDS: [&str; 4] = ["default", "doc", "name", "type"];

struct Parser<'a> {
    cursor: Cursor<'a>,
    namespace: Box<str>,
    unit: Unit,
}

pub(crate) fn parse(text: &str) -> Unit {
    let mut parser = Parser { cursor: Cursor::new(text), namespace: "".into(), unit: Unit::default() };
    let error = parser.file().err();
    Unit { error, refusals: parser.cursor.refusals, ..parser.unit }
}

impl Parser<'_> {
    fn file(&mut self) -> Parse<()> {
        self.cursor.advance()?;
        self.unit.heading = self.cursor.next.span;
        if self.cursor.is_at_end() {
            return Err(self.cursor.expected("a protocol or a schema"));
        }
        if self.cursor.eat("namespace")? {
            self.namespace = self.cursor.name()?.as_str().unwrap_or_default().into();
            self.cursor.expect(";")?;
        }
        if self.cursor.eat("schema")? {
            let node = types::inner(&mut self.cursor)?;
            self.unit.schema = Some(Item { node, namespace: self.namespace.clone() });
            self.cursor.expect(";")?;
        }
        while !self.cursor.is_at_end() {
            let preamble = literals::preamble(&mut self.cursor)?;
            if preamble.start == self.unit.heading && self.cursor.eat("protocol")? {
                return self.protocol(&preamble);
            }
            if !self.is_at_declaration() {
                return Err(self.cursor.expected("`protocol`, `record`, `enum`, `fixed` or `import`"));
            }
            self.declaration(preamble)?;
        }
        Ok(())
    }

    fn protocol(&mut self, preamble: &Preamble<'_>) -> Parse<()> {
        let protocol = self.cursor.name()?;
        let annotation = preamble.annotations.iter().find(|annotation| &*annotation.key == "namespace");
        let namespace = annotation.and_then(|annotation| annotation.node.as_str()).unwrap_or_default();
        self.namespace = name::namespace(&name::qualify(protocol.as_str().unwrap_or_default(), namespace)).into();
        self.unit.heading = protocol.span;
        self.cursor.expect("{")?;
        while !self.cursor.eat("}")? {
            let preamble = literals::preamble(&mut self.cursor)?;
            if self.is_at_declaration() {
                self.declaration(preamble)?;
            } else {
                message(&mut self.cursor)?;
            }
        }
        if !self.cursor.is_at_end() {
            return Err(self.cursor.expected("nothing after the protocol"));
        }
        Ok(())
    }

    fn is_at_declaration(&self) -> bool {
        matches!(self.cursor.next.text, "import" | "record" | "error" | "enum" | "fixed")
    }

    /// An import or a named type.
    fn declaration(&mut self, preamble: Preamble<'_>) -> Parse<()> {
        let cursor = &mut self.cursor;
        let keyword = cursor.advance()?;
        let body = match keyword.text {
            "import" => return self.import(),
            "enum" => enum_body,
            "fixed" => fixed_body,
            _ => record_body,
        };
        literals::note_reserved(cursor, &preamble.annotations, &types::RESERVED[..types::RESERVED.len() - 2]);
        // The namespace is spelled out, so that an invalid one is reported.
        let mut members = vec![member("namespace", string(&self.namespace, self.unit.heading))];
        members.extend(preamble.annotations);
        members.extend([member("type", string(keyword.text, keyword.span)), member("name", cursor.name()?)]);
        members.extend(literals::doc_member(preamble.doc, keyword.span));
        members.extend(body(cursor)?);
        let node = object(members, preamble.start.to(cursor.last));
        self.unit.items.push(Item { node, namespace: self.namespace.clone() });
        Ok(())
    }

    fn import(&mut self) -> Parse<()> {
        let syntax = match self.cursor.next.text {
            "idl" => Syntax::Idl,
            "protocol" => Syntax::Protocol,
            "schema" => Syntax::Schema,
            _ => return Err(self.cursor.expected("`idl`, `protocol` or `schema`")),
        };
        self.cursor.advance()?;
        let literal = literals::text(&mut self.cursor)?;
        let path = literal.as_str().unwrap_or_default().into();
        self.unit.imports.push(Import { syntax, path, span: literal.span });
        self.cursor.expect(";")
    }
}

fn record_body(cursor: &mut Cursor<'_>) -> Parse<Vec<Member>> {
    let start = cursor.next.span;
    cursor.expect("{")?;
    let mut fields = Vec::new();
    while !cursor.eat("}")? {
        let mut shared = literals::preamble(cursor)?;
        let field_type = types::annotated(cursor, std::mem::take(&mut shared.annotations))?;
        loop {
            fields.push(variable(cursor, &shared, field_type.clone())?);
            if !cursor.eat(",")? {
                break;
            }
        }
        cursor.expect(";")?;
    }
    Ok(vec![member("fields", array(fields, start.to(cursor.last)))])
}

/// One of the names that follow a type. `shared` is what stood before that type.
fn variable(cursor: &mut Cursor<'_>, shared: &Preamble<'_>, field_type: types::TypeExpression) -> Parse<Node> {
    let preamble = literals::preamble(cursor)?;
    literals::note_reserved(cursor, &preamble.annotations, &RESERVED_ON_FIELDS);
    let name = cursor.name()?;
    let default = if cursor.eat("=")? { Some(literals::json(cursor)?) } else { None };
    let mut members = preamble.annotations;
    members.extend(literals::doc_member(preamble.doc.or(shared.doc), name.span));
    members.extend([member("name", name), member("type", field_type.lower(default.as_ref()))]);
    members.extend(default.map(|default| member("default", default)));
    Ok(object(members, shared.start.to(cursor.last)))
}

fn enum_body(cursor: &mut Cursor<'_>) -> Parse<Vec<Member>> {
    let start = cursor.next.span;
    cursor.expect("{")?;
    let symbols = cursor.separated("}", |cursor| {
        literals::preamble(cursor)?;
        cursor.name()
    })?;
    let mut members = vec![member("symbols", array(symbols, start.to(cursor.last)))];
    if cursor.eat("=")? {
        members.push(member("default", cursor.name()?));
        cursor.expect(";")?;
    }
    Ok(members)
}

fn fixed_body(cursor: &mut Cursor<'_>) -> Parse<Vec<Member>> {
    cursor.expect("(")?;
    let size = literals::number(cursor)?;
    cursor.expect(")")?;
    cursor.expect(";")?;
    Ok(vec![member("size", size)])
}

/// A protocol's message, which is checked for syntax and dropped.
fn message(cursor: &mut Cursor<'_>) -> Parse<()> {
    types::annotated(cursor, Vec::new())?;
    cursor.name()?;
    cursor.expect("(")?;
    cursor.separated(")", |cursor| {
        let mut shared = literals::preamble(cursor)?;
        let parameter_type = types::annotated(cursor, std::mem::take(&mut shared.annotations))?;
        variable(cursor, &shared, parameter_type)
    })?;
    if cursor.eat("throws")? {
        cursor.separated(";", Cursor::name)?;
        return Ok(());
    }
    cursor.eat("oneway")?;
    cursor.expect(";")
}
