//! A Confluent-compatible registry in memory. It stores whatever it is given, and checks nothing.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::server::{Answer, Request, Server};

#[derive(Clone, Default)]
pub(crate) struct Fake(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    rows: Vec<Value>,
    /// The global settings are under the empty name, and a context's under `:.name:`.
    configs: BTreeMap<String, Value>,
}

impl Fake {
    /// Holds these Avro schemas, each as the next version of its subject.
    pub(crate) fn with(schemas: &[(&str, &str)]) -> Self {
        let fake = Self::default();
        for (subject, schema) in schemas {
            fake.add(subject, json!({"schema": schema}));
        }
        fake
    }

    /// Adds `row` as the subject's next version, and returns its id.
    pub(crate) fn add(&self, subject: &str, mut row: Value) -> usize {
        let rows = &mut self.0.lock().unwrap().rows;
        row["subject"] = subject.into();
        row["version"] = (rows.iter().filter(|row| row["subject"] == subject).count() + 1).into();
        row["id"] = (rows.len() + 1).into();
        rows.push(row);
        rows.len()
    }

    pub(crate) fn configure(&self, subject: &str, config: Value) -> &Self {
        self.0.lock().unwrap().configs.insert(subject.to_owned(), config);
        self
    }

    pub(crate) fn config(&self, subject: &str) -> Option<Value> {
        self.0.lock().unwrap().configs.get(subject).cloned()
    }

    pub(crate) fn rows(&self) -> Vec<Value> {
        self.0.lock().unwrap().rows.clone()
    }

    pub(crate) fn serve(&self) -> Server {
        self.serve_unless(|_| None)
    }

    /// Serves the requests that `interfere` does not answer.
    pub(crate) fn serve_unless(
        &self,
        mut interfere: impl FnMut(&Request) -> Option<Answer> + Send + 'static,
    ) -> Server {
        let fake = self.clone();
        Server::start(move |request| interfere(request).unwrap_or_else(|| fake.answer(request)))
    }

    pub(crate) fn answer(&self, request: &Request) -> Answer {
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let parts: Vec<String> = request.path().split('/').skip(1).map(decode).collect();
        let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
        let rows = self.rows();
        let visible = rows
            .iter()
            .filter(|row| row["deleted"] != true || request.target.contains("deleted=true"));
        let mut of_subject = visible
            .clone()
            .filter(|row| parts.get(1).is_some_and(|name| row["subject"] == *name))
            .peekable();
        let with_id = |id: &str| rows.iter().find(|row| row["id"].as_u64() == id.parse().ok());
        let global = || self.config("").unwrap_or(json!({"compatibilityLevel": "BACKWARD"}));
        let missing = |code: u64| Answer::new(404, json!({"error_code": code, "message": "Not found"}));
        match (request.method.as_str(), &parts[..]) {
            ("GET", ["subjects"]) => Answer::ok(visible.map(|row| row["subject"].clone()).collect()),
            ("GET", ["subjects", _, "versions"]) if of_subject.peek().is_none() => missing(40401),
            ("GET", ["subjects", _, "versions"]) => Answer::ok(of_subject.map(|row| row["version"].clone()).collect()),
            ("GET", ["subjects", _, "versions", "latest"]) => {
                of_subject.last().map_or(missing(40401), |row| Answer::ok(row.clone()))
            }
            ("GET", ["subjects", _, "versions", number]) => {
                let number: u64 = number.parse().unwrap();
                of_subject
                    .find(|row| row["version"] == number)
                    .map_or(missing(40402), |row| Answer::ok(row.clone()))
            }
            ("POST", ["subjects", name, "versions"]) => Answer::ok(json!({"id": self.add(name, request.json())})),
            // Like the real one, this names no subject.
            ("GET", ["schemas", "ids", id]) => with_id(id).map_or(missing(40403), |row| {
                Answer::ok(json!({"schema": row["schema"], "references": row["references"]}))
            }),
            ("GET", ["schemas", "ids", id, "versions"]) => Answer::ok(with_id(id).into_iter().cloned().collect()),
            ("GET", ["schemas", "guids", guid]) => rows
                .iter()
                .find(|row| row["guid"] == *guid)
                .map_or(missing(40403), |row| Answer::ok(row.clone())),
            ("GET", ["config"]) => Answer::ok(global()),
            ("GET", ["config", name]) => match self.config(name) {
                Some(config) => Answer::ok(config),
                None if request.target.ends_with("defaultToGlobal=true") => {
                    let context = name.rfind(':').and_then(|end| self.config(&name[..=end]));
                    Answer::ok(context.unwrap_or_else(global))
                }
                None => missing(40408),
            },
            ("PUT", ["config", name]) => {
                let mut config = request.json();
                config["compatibilityLevel"] = config.as_object_mut().unwrap().remove("compatibility").unwrap();
                self.configure(name, config);
                Answer::ok(request.json())
            }
            _ => missing(404),
        }
    }
}
