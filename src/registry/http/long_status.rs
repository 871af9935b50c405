//! RocketMQ Schema Registry sends its five-digit error codes as the HTTP status, which no HTTP parser takes.
//! This layer turns such a status into 400 before ureq reads it; the body repeats the code.

use ureq::Error;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport};

/// Where five digits would lie in `HTTP/1.1 40901`.
const STATUS: std::ops::Range<usize> = 9..14;

#[derive(Debug)]
pub(super) struct Shorten;

impl<In: Transport> Connector<In> for Shorten {
    type Out = Shortened<In>;

    fn connect(&self, details: &ConnectionDetails, chained: Option<In>) -> Result<Option<Self::Out>, Error> {
        let buffers = LazyBuffers::new(details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(chained.map(|inner| Shortened { inner, buffers, at_status_line: false }))
    }
}

#[derive(Debug)]
pub(super) struct Shortened<In> {
    inner: In,
    buffers: LazyBuffers,
    at_status_line: bool,
}

impl<In: Transport> Transport for Shortened<In> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        self.at_status_line = true;
        self.inner.buffers().output()[..amount].copy_from_slice(&self.buffers.output()[..amount]);
        self.inner.transmit_output(amount, timeout)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        let at_status_line = std::mem::take(&mut self.at_status_line);
        let needed = if at_status_line { STATUS.end } else { 1 };
        while self.inner.buffers().input().len() < needed && self.inner.await_input(timeout)? {}

        let (arrived, room) = (self.inner.buffers().input(), self.buffers.input_append_buf());
        let amount = arrived.len().min(room.len());
        room[..amount].copy_from_slice(&arrived[..amount]);
        if at_status_line
            && let Some(status) = room[..amount].get_mut(STATUS)
            && status.iter().all(u8::is_ascii_digit)
        {
            status.copy_from_slice(b"400  ");
        }
        self.inner.buffers().input_consume(amount);
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        self.inner.is_open()
    }

    fn is_tls(&self) -> bool {
        self.inner.is_tls()
    }
}
