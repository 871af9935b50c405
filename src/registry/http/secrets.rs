//! Keeps credentials out of messages.

use std::sync::{Mutex, PoisonError};

use super::urls::encoded;

#[derive(Default)]
pub(super) struct Secrets(Mutex<Vec<String>>);

impl Secrets {
    /// Also adds the forms that `secret` takes in a URL and in JSON.
    pub(super) fn add(&self, secret: &str) {
        let in_json = serde_json::Value::from(secret).to_string().trim_matches('"').to_owned();
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.extend(
            [secret.to_owned(), encoded(secret), in_json]
                .into_iter()
                .filter(|form| !form.is_empty()),
        );
        // Longest first, so that a secret inside another leaves no part of the outer one.
        known.sort_by(|left, right| right.len().cmp(&left.len()).then_with(|| left.cmp(right)));
        known.dedup();
    }

    pub(super) fn mask(&self, text: &str) -> String {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}
