//! Where the readers put what they find. It numbers the messages.

use super::Visit;
use crate::base::error::Result;
use crate::messages::{Damage, Entry, Header, Origin, Part, Place, Record};

pub(super) struct Sink<'a, 'v> {
    /// That of the next message. A reader sets what its kind of capture tells.
    pub(super) place: Place,
    pub(super) notes: Vec<String>,
    part: Part,
    visit: &'a mut Visit<'v>,
}

impl<'a, 'v> Sink<'a, 'v> {
    pub(super) fn new(file: &str, part: Part, visit: &'a mut Visit<'v>) -> Self {
        Self { place: Place { file: file.to_owned(), ..Place::default() }, notes: Vec::new(), part, visit }
    }

    pub(super) fn next_line(&mut self) {
        self.place.line = Some(self.place.line.unwrap_or(0) + 1);
    }

    pub(super) fn record(
        &mut self,
        key: Option<&[u8]>,
        value: Option<&[u8]>,
        headers: &[Header<'_>],
        origin: Origin<'_>,
    ) -> Result<()> {
        (self.visit)(Entry::Record(Record { place: &self.place, key, value, headers, origin }))?;
        self.advance(1);
        Ok(())
    }

    /// A message with no record around it, which is whichever part the user asked for.
    pub(super) fn bare(&mut self, message: Option<&[u8]>) -> Result<()> {
        self.without_record(message, Origin::Wire)
    }

    pub(super) fn json_text(&mut self, message: Option<&[u8]>) -> Result<()> {
        self.without_record(message, Origin::JsonText)
    }

    fn without_record(&mut self, message: Option<&[u8]>, origin: Origin<'_>) -> Result<()> {
        match self.part {
            Part::Key => self.record(message, None, &[], origin),
            Part::Value => self.record(None, message, &[], origin),
        }
    }

    pub(super) fn damaged(&mut self, messages: usize, reason: &str) -> Result<()> {
        let messages = messages.max(1);
        (self.visit)(Entry::Damaged(Damage { place: &self.place, messages, reason }))?;
        self.advance(messages);
        Ok(())
    }

    fn advance(&mut self, messages: usize) {
        self.place.index += messages;
        self.place.partition = None;
        self.place.offset = None;
    }
}
