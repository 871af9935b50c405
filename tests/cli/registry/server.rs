//! An HTTP server on loopback that answers as a test tells it to, and remembers what it was asked.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(super) method: String,
    /// With its query.
    pub(super) target: String,
    headers: BTreeMap<String, String>,
    pub(super) body: String,
}

impl Request {
    pub(super) fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    /// `GET /subjects`.
    pub(super) fn line(&self) -> String {
        format!("{} {}", self.method, self.target)
    }

    /// Empty if there is none.
    pub(super) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub(super) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    fn read(stream: &mut impl BufRead) -> Option<Self> {
        let head: Vec<String> = stream
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let mut words = head.first()?.split(' ').map(str::to_owned);
        let pairs = head.iter().filter_map(|line| line.split_once(": "));
        let headers: BTreeMap<_, _> = pairs.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut body = String::new();
        let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
        stream.take(length).read_to_string(&mut body).ok()?;
        Some(Self { method: words.next()?, target: words.next()?, headers, body })
    }
}

pub(crate) enum Answer {
    /// A reply after which the connection stays open.
    Whole(String),
    /// These bytes, and then the connection is closed.
    Cut(&'static str),
    /// These bytes, and then silence until the client leaves.
    Stall(&'static str),
}

impl Answer {
    pub(super) fn new(status: u64, body: impl ToString) -> Self {
        Self::with_header(status, "Content-Type: application/json", &body.to_string())
    }

    pub(super) fn ok(body: Value) -> Self {
        Self::new(200, body)
    }

    pub(super) fn with_header(status: u64, header: &str, body: &str) -> Self {
        Self::Whole(format!("HTTP/1.1 {status} \r\n{header}\r\nContent-Length: {}\r\n\r\n{body}", body.len()))
    }
}

type Handler = dyn FnMut(&Request) -> Answer + Send;

struct Shared {
    handler: Mutex<Box<Handler>>,
    requests: Mutex<Vec<Request>>,
    connections: AtomicUsize,
    stopped: AtomicBool,
}

pub(crate) struct Server {
    pub(crate) url: String,
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Server {
    pub(super) fn start(handler: impl FnMut(&Request) -> Answer + Send + 'static) -> Self {
        Self::start_with(None, handler)
    }

    pub(super) fn start_with(
        tls: Option<ServerConfig>,
        handler: impl FnMut(&Request) -> Answer + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let url = format!("http{}://{address}", if tls.is_some() { "s" } else { "" });
        let shared = Arc::new(Shared {
            handler: Mutex::new(Box::new(handler)),
            requests: Mutex::default(),
            connections: AtomicUsize::new(0),
            stopped: AtomicBool::new(false),
        });
        let (accepting, tls) = (Arc::clone(&shared), tls.map(Arc::new));
        thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !accepting.stopped.load(Ordering::SeqCst))
            {
                accepting.connections.fetch_add(1, Ordering::SeqCst);
                let (shared, tls) = (Arc::clone(&accepting), tls.clone());
                thread::spawn(move || match tls {
                    Some(tls) => shared.serve(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream)),
                    None => shared.serve(stream),
                });
            }
        });
        Self { url, address, shared }
    }

    pub(super) fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().unwrap().clone()
    }

    /// The requests so far that are not GETs.
    pub(super) fn writes(&self) -> Vec<String> {
        self.requests()
            .iter()
            .filter(|request| request.method != "GET")
            .map(Request::line)
            .collect()
    }

    pub(super) fn connections(&self) -> usize {
        self.shared.connections.load(Ordering::SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::SeqCst);
        // Wakes the accepting thread, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn serve(&self, stream: impl Read + Write) {
        let mut stream = BufReader::new(stream);
        while let Some(request) = Request::read(&mut stream) {
            self.requests.lock().unwrap().push(request.clone());
            let answer = (self.handler.lock().unwrap())(&request);
            let bytes = match &answer {
                Answer::Whole(text) => text.as_bytes(),
                Answer::Cut(text) | Answer::Stall(text) => text.as_bytes(),
            };
            let sent = stream.get_mut().write_all(bytes).and_then(|()| stream.get_mut().flush());
            if sent.is_err() || matches!(answer, Answer::Cut(_)) {
                return;
            }
        }
    }
}
