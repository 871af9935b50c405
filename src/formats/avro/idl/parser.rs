//! The declarations of an IDL file, in protocol syntax or schema syntax.

use super::lexer::{self, Token, TokenKind, malformed};
use super::{Import, ImportKind, Item, Parsed, Unit};
use crate::base::limits;
use crate::base::{Span, shorten};
use crate::formats::avro::name;
use crate::formats::document::{Member, Node, SyntaxError, Value};

pub(super) type Parse<T> = Result<T, SyntaxError>;

pub(super) struct Parser<'a> {
    text: &'a str,
    pub(super) next: Token<'a>,
    /// The span of the token before `next`.
    pub(super) last: Span,
    depth: usize,
    namespace: Box<str>,
    unit: Unit,
}

/// What may stand before a declaration.
pub(super) struct Preamble<'a> {
    pub(super) start: Span,
    doc: Option<&'a str>,
    pub(super) annotations: Vec<Member>,
}

pub(super) fn parse(text: &str) -> Parsed {
    let nothing = Token { kind: TokenKind::End, text: "", span: Span::default(), doc: None };
    let mut parser =
        Parser { text, next: nothing, last: nothing.span, depth: 0, namespace: "".into(), unit: Unit::default() };
    let error = parser.file().err();
    Parsed { unit: parser.unit, error }
}

impl<'a> Parser<'a> {
    fn file(&mut self) -> Parse<()> {
        self.advance()?;
        self.unit.heading = self.next.span;
        if self.next.kind == TokenKind::End {
            return Err(self.expected("a protocol or a schema"));
        }
        if self.eat("namespace")? {
            self.namespace = self.name()?.as_str().unwrap_or_default().into();
            self.expect(";")?;
        }
        if self.eat("schema")? {
            let annotations = self.preamble()?.annotations;
            let node = self.full_type(annotations)?.lower(None);
            self.unit.schema = Some(Item { node, namespace: self.namespace.clone() });
            self.expect(";")?;
        }
        while self.next.kind != TokenKind::End {
            let preamble = self.preamble()?;
            if preamble.start == self.unit.heading && self.eat("protocol")? {
                return self.protocol(&preamble);
            }
            if self.declaration(preamble)?.is_some() {
                return Err(self.expected("`protocol`, `record`, `enum`, `fixed` or `import`"));
            }
        }
        Ok(())
    }

    fn protocol(&mut self, preamble: &Preamble<'_>) -> Parse<()> {
        let own = self.name()?;
        let annotated = preamble.annotations.iter().find(|annotation| &*annotation.key == "namespace");
        let namespace = annotated.and_then(|annotation| annotation.node.as_str()).unwrap_or_default();
        self.namespace = name::namespace(&name::qualify(own.as_str().unwrap_or_default(), namespace)).into();
        self.unit.heading = own.span;
        self.expect("{")?;
        while !self.eat("}")? {
            let preamble = self.preamble()?;
            if let Some(preamble) = self.declaration(preamble)? {
                self.message(preamble)?;
            }
        }
        if self.next.kind == TokenKind::End {
            Ok(())
        } else {
            Err(self.expected("nothing after the protocol"))
        }
    }

    /// Reads an import or a named type, or gives the preamble back.
    fn declaration(&mut self, preamble: Preamble<'a>) -> Parse<Option<Preamble<'a>>> {
        let keyword = self.next;
        let body = match keyword.text {
            "import" => return self.import().map(|()| None),
            "record" | "error" => Self::record_body,
            "enum" => Self::enum_body,
            "fixed" => Self::fixed_body,
            _ => return Ok(Some(preamble)),
        };
        self.advance()?;
        let mut members = preamble.annotations;
        // The namespace is spelled out, so that an invalid one is reported.
        members.insert(0, member("namespace", string(&self.namespace, self.unit.heading)));
        members.extend([member("type", string(keyword.text, keyword.span)), member("name", self.name()?)]);
        members.extend(doc_member(preamble.doc, keyword.span));
        members.extend(body(self)?);
        let node = object(members, preamble.start.to(self.last));
        self.unit.items.push(Item { node, namespace: self.namespace.clone() });
        Ok(None)
    }

    fn import(&mut self) -> Parse<()> {
        self.advance()?;
        let kind = match self.next.text {
            "idl" => ImportKind::Idl,
            "protocol" => ImportKind::Protocol,
            "schema" => ImportKind::Schema,
            _ => return Err(self.expected("`idl`, `protocol` or `schema`")),
        };
        self.advance()?;
        let path = self.string()?;
        self.unit
            .imports
            .push(Import { kind, path: path.as_str().unwrap_or_default().into(), span: path.span });
        self.expect(";")
    }

    fn record_body(&mut self) -> Parse<Vec<Member>> {
        let start = self.next.span;
        self.expect("{")?;
        let mut fields = Vec::new();
        while !self.eat("}")? {
            self.variables(&mut fields, true)?;
            self.expect(";")?;
        }
        Ok(vec![member("fields", Node { span: start.to(self.last), value: Value::Array(fields) })])
    }

    /// A type and the names declared with it; a message's parameter has only one.
    fn variables(&mut self, fields: &mut Vec<Node>, several: bool) -> Parse<()> {
        let shared = self.preamble()?;
        let declared = self.full_type(shared.annotations)?;
        loop {
            let own = self.preamble()?;
            let name = self.name()?;
            let default = if self.eat("=")? { Some(self.json()?) } else { None };
            let mut members = own.annotations;
            members.extend(doc_member(own.doc.or(shared.doc), name.span));
            members.extend([member("name", name), member("type", declared.lower(default.as_ref()))]);
            members.extend(default.map(|default| member("default", default)));
            fields.push(object(members, shared.start.to(self.last)));
            if !several || !self.eat(",")? {
                return Ok(());
            }
        }
    }

    fn enum_body(&mut self) -> Parse<Vec<Member>> {
        let start = self.next.span;
        self.expect("{")?;
        let symbols = self.separated("}", |parser| parser.preamble().and_then(|_| parser.name()))?;
        let mut members = vec![member("symbols", Node { span: start.to(self.last), value: Value::Array(symbols) })];
        if self.eat("=")? {
            members.push(member("default", self.name()?));
            self.expect(";")?;
        }
        Ok(members)
    }

    fn fixed_body(&mut self) -> Parse<Vec<Member>> {
        self.expect("(")?;
        let size = self.number()?;
        self.expect(")")?;
        self.expect(";")?;
        Ok(vec![member("size", size)])
    }

    fn message(&mut self, preamble: Preamble<'_>) -> Parse<()> {
        self.full_type(preamble.annotations)?;
        self.name()?;
        self.expect("(")?;
        self.separated(")", |parser| parser.variables(&mut Vec::new(), false))?;
        if self.eat("throws")? {
            return self.separated(";", Self::name).map(drop);
        }
        self.eat("oneway")?;
        self.expect(";")
    }

    pub(super) fn preamble(&mut self) -> Parse<Preamble<'a>> {
        let mut preamble = Preamble { start: self.next.span, doc: self.next.doc, annotations: Vec::new() };
        while self.eat("@")? {
            let key = self.name()?;
            self.expect("(")?;
            let node = self.json()?;
            self.expect(")")?;
            preamble.annotations.push(Member {
                key: key.as_str().unwrap_or_default().into(),
                key_span: key.span,
                node,
            });
        }
        Ok(preamble)
    }

    /// Items with commas between them, up to and including `close`.
    pub(super) fn separated<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close)? {
            if !items.is_empty() && !self.eat(",")? {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.depth >= limits::NESTING {
            return Err(SyntaxError::TooDeep(self.last));
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    /// A keyword may be a name too, with or without backticks.
    pub(super) fn name(&mut self) -> Parse<Node> {
        let token = self.take(TokenKind::Word, "a name")?;
        Ok(string(&token.text.replace('`', ""), token.span))
    }

    pub(super) fn string(&mut self) -> Parse<Node> {
        let token = self.take(TokenKind::String, "a string in double quotes")?;
        Ok(string(&lexer::unescape(token)?, token.span))
    }

    pub(super) fn number(&mut self) -> Parse<Node> {
        let digits = lexer::json_number(self.next.text).ok_or_else(|| self.expected("a number"))?;
        Ok(Node { span: self.take(TokenKind::Number, "a number")?.span, value: Value::Number(digits.into()) })
    }

    fn take(&mut self, kind: TokenKind, what: &str) -> Parse<Token<'a>> {
        if self.next.kind == kind { self.advance() } else { Err(self.expected(what)) }
    }

    pub(super) fn advance(&mut self) -> Parse<Token<'a>> {
        let following = lexer::token_at(self.text, self.next.span.end())?;
        self.last = self.next.span;
        Ok(std::mem::replace(&mut self.next, following))
    }

    pub(super) fn eat(&mut self, text: &str) -> Parse<bool> {
        if self.next.text == text { self.advance().map(|_| true) } else { Ok(false) }
    }

    pub(super) fn expect(&mut self, text: &str) -> Parse<()> {
        if self.eat(text)? { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(super) fn expected(&self, what: &str) -> SyntaxError {
        let found = match self.next.kind {
            TokenKind::End => "the end of the file".to_owned(),
            _ => format!("`{}`", shorten(self.next.text, 30)),
        };
        malformed(self.next.span, format!("expected {what}, found {found}"))
    }
}

fn doc_member(comment: Option<&str>, span: Span) -> Option<Member> {
    comment.map(|comment| member("doc", string(&lexer::doc_text(comment), span)))
}

pub(super) fn string(text: &str, span: Span) -> Node {
    Node { span, value: Value::String(text.into()) }
}

pub(super) fn member(key: &str, node: Node) -> Member {
    Member { key: key.into(), key_span: node.span, node }
}

pub(super) fn object(members: Vec<Member>, span: Span) -> Node {
    Node { span, value: Value::object(members) }
}
