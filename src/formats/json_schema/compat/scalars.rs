//! Strings, numbers, enums and constants, and the bounds of every kind.

use super::codes::BOUNDS;
use super::conflict::{Conflict, Outcome, Trigger};
use super::tree::NodeRef;
use super::values::{has_null_constant, same_number, value_keys};
use super::walk::{Comparison, Nodes};
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};
use crate::rules::json::Code;

impl<'a> Comparison<'a> {
    pub(super) fn bounds(&mut self, group: Type, nodes: Nodes<'a>) -> Outcome {
        let outcomes = BOUNDS.map(|(keyword, added, tightened)| {
            if keyword.group() != Some(group) {
                return Outcome::Compatible;
            }
            let code = match (nodes.writer.number(keyword), nodes.reader.number(keyword)) {
                (None, Some(_)) => added,
                (Some(written), Some(read)) if keyword.is_upper_bound() && read < written => tightened,
                (Some(written), Some(read)) if !keyword.is_upper_bound() && read > written => tightened,
                _ => return Outcome::Compatible,
            };
            self.tightened(keyword, code, nodes)
        });
        self.all(outcomes)
    }

    pub(super) fn strings(&mut self, nodes: Nodes<'a>) -> Outcome {
        let bounds = self.bounds(Type::String, nodes);
        let patterns = nodes.map(|node| node.with(Keyword::Pattern)?.text(Keyword::Pattern));
        let pattern = match (patterns.writer, patterns.reader) {
            (None, Some(_)) => self.tightened(Keyword::Pattern, Code::PatternAdded, nodes),
            (Some(written), Some(read)) if written != read => {
                self.tightened(Keyword::Pattern, Code::PatternChanged, nodes)
            }
            _ => Outcome::Compatible,
        };
        self.all([bounds, pattern])
    }

    pub(super) fn numbers(&mut self, nodes: Nodes<'a>) -> Outcome {
        let narrowed = if nodes.reader.node().integer && !nodes.writer.node().integer {
            self.reject(Conflict::Type, &[Code::TypeNarrowed], nodes)
        } else {
            Outcome::Compatible
        };
        let outcomes =
            [narrowed, self.bounds(Type::Number, nodes), self.exclusive_maximum(nodes), self.multiple_of(nodes)];
        self.all(outcomes)
    }

    /// Quirk: a lowered `exclusiveMaximum` is held against the reader's `maximum` instead.
    fn exclusive_maximum(&mut self, nodes: Nodes<'a>) -> Outcome {
        let keyword = Keyword::ExclusiveMaximum;
        let Some(read) = nodes.reader.number(keyword) else { return Outcome::Compatible };
        let Some(written) = nodes.writer.number(keyword) else {
            return self.tightened(keyword, Code::ExclusiveMaximumAdded, nodes);
        };
        if written < read || same_number(keyword, nodes.map(NodeRef::sub)) {
            return Outcome::Compatible;
        }
        match nodes.reader.number(Keyword::Maximum) {
            None => self.throw(Trigger::ExclusiveMaximumLowered, nodes),
            Some(maximum) if written > maximum => self.tightened(keyword, Code::ExclusiveMaximumDecreased, nodes),
            Some(_) => Outcome::Compatible,
        }
    }

    /// Quirk: both factors are cut to integers before they are divided.
    fn multiple_of(&mut self, nodes: Nodes<'a>) -> Outcome {
        let keyword = Keyword::MultipleOf;
        let factors = nodes.map(|node| node.number(keyword).map(f64::trunc));
        let Some(read) = factors.reader else { return Outcome::Compatible };
        let code = match factors.writer {
            None => Code::MultipleOfAdded,
            Some(_) if same_number(keyword, nodes.map(NodeRef::sub)) => return Outcome::Compatible,
            Some(written) if written < 1.0 => return self.throw(Trigger::FractionalMultiple, nodes),
            Some(written) if read % written == 0.0 => Code::MultipleOfExpanded,
            Some(written) if written % read == 0.0 => return Outcome::Compatible,
            Some(_) => Code::MultipleOfChanged,
        };
        self.tightened(keyword, code, nodes)
    }

    pub(super) fn enums(&mut self, nodes: Nodes<'a>) -> Outcome {
        let values = nodes.map(|node| value_keys(node.sub(), Keyword::Enum));
        if values.writer.is_subset(&values.reader) {
            Outcome::Compatible
        } else if values.reader.is_subset(&values.writer) {
            self.tightened(Keyword::Enum, Code::EnumArrayNarrowed, nodes)
        } else {
            self.tightened(Keyword::Enum, Code::EnumArrayChanged, nodes)
        }
    }

    pub(super) fn constants(&mut self, nodes: Nodes<'a>) -> Outcome {
        if has_null_constant(nodes.writer.sub()) {
            self.throw(Trigger::NullConstant, nodes)
        } else if nodes.agree(|node| value_keys(node.sub(), Keyword::Const)) {
            Outcome::Compatible
        } else {
            self.tightened(Keyword::Const, Code::EnumArrayChanged, nodes)
        }
    }
}
