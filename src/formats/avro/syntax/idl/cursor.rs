//! A place in the tokens of an IDL file, and the small steps that every part of the parser takes.

use super::lexer::{self, Token, TokenKind, malformed};
use crate::base::{Span, limits, shorten};
use crate::formats::avro::syntax::unit::CompilerRefusal;
use crate::formats::document::{Member, Node, SyntaxError, Value};

pub(super) type Parse<T> = Result<T, SyntaxError>;

pub(super) struct Cursor<'a> {
    text: &'a str,
    pub(super) next: Token<'a>,
    /// The span of the token before `next`.
    pub(super) last: Span,
    depth: usize,
    pub(super) refusals: Vec<(Span, CompilerRefusal)>,
}

impl<'a> Cursor<'a> {
    /// Stands before the first token, so the first step is [`Self::advance`].
    pub(super) fn new(text: &'a str) -> Self {
        let nothing = Token { kind: TokenKind::End, text: "", span: Span::default(), doc: None };
        Self { text, next: nothing, last: nothing.span, depth: 0, refusals: Vec::new() }
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.next.kind == TokenKind::End
    }

    pub(super) fn advance(&mut self) -> Parse<Token<'a>> {
        let following = lexer::token_at(self.text, self.next.span.end())?;
        self.last = self.next.span;
        Ok(std::mem::replace(&mut self.next, following))
    }

    pub(super) fn eat(&mut self, text: &str) -> Parse<bool> {
        if self.next.text != text {
            return Ok(false);
        }
        self.advance()?;
        Ok(true)
    }

    pub(super) fn expect(&mut self, text: &str) -> Parse<()> {
        if self.eat(text)? { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(super) fn take(&mut self, kind: TokenKind, what: &str) -> Parse<Token<'a>> {
        if self.next.kind == kind { self.advance() } else { Err(self.expected(what)) }
    }

    /// A keyword may be a name too, with or without backticks.
    pub(super) fn name(&mut self) -> Parse<Node> {
        let token = self.take(TokenKind::Word, "a name")?;
        Ok(string(&token.text.replace('`', ""), token.span))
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

    pub(super) fn expected(&self, what: &str) -> SyntaxError {
        let actual = if self.is_at_end() {
            "the end of the file".to_owned()
        } else {
            format!("`{}`", shorten(self.next.text, 30))
        };
        malformed(self.next.span, format!("expected {what}, found {actual}"))
    }
}

pub(super) fn string(text: &str, span: Span) -> Node {
    Node { span, value: Value::String(text.into()) }
}

pub(super) fn array(items: Vec<Node>, span: Span) -> Node {
    Node { span, value: Value::Array(items) }
}

pub(super) fn object(members: Vec<Member>, span: Span) -> Node {
    Node { span, value: Value::object(members) }
}

pub(super) fn member(key: &str, node: Node) -> Member {
    Member { key: key.into(), key_span: node.span, node }
}
