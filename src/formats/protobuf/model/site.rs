use super::{FieldId, FieldRef, MessageId, MessageRef};
use crate::base::Both;
use crate::formats::protobuf::syntax::Form;

/// A witness that is wrapped in more messages than this is no longer readable.
const LONGEST_ROUTE: usize = 16;

/// How a witness gets to a pair of messages: from a message that both sides know by name, through these fields.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) root: Both<MessageId>,
    pub(crate) route: Vec<Both<FieldId>>,
}

impl Site {
    /// The site of messages that can be sent on their own.
    pub(crate) fn of(messages: Both<MessageRef<'_>>) -> Option<Self> {
        let is_root = messages.all(|message| message.def.form == Form::Message)
            && (messages.all(MessageRef::in_main_file) || messages.agree(|message| message.unit.package()))
            && messages.reader.names().eq(messages.writer.names());
        is_root.then(|| Self { root: messages.map(|message| message.id), route: Vec::new() })
    }

    /// The site of `messages`, which are the types of `fields` at the site `outer`.
    pub(crate) fn behind(
        outer: Option<&Self>,
        fields: Both<FieldRef<'_>>,
        messages: Both<MessageRef<'_>>,
    ) -> Option<Self> {
        Self::of(messages).or_else(|| {
            let mut site = outer.filter(|outer| outer.route.len() < LONGEST_ROUTE)?.clone();
            site.route.push(fields.map(FieldRef::id));
            Some(site)
        })
    }
}
