//! AWS Signature Version 4, for a POST with no query.

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

#[derive(Clone)]
pub(super) struct Keys {
    pub(super) id: String,
    pub(super) secret: String,
    pub(super) session_token: Option<String>,
}

pub(super) struct Signer {
    pub(super) keys: Keys,
    pub(super) region: String,
    pub(super) service: &'static str,
}

impl Signer {
    /// Adds the date, the session token and the signature to `headers`, which hold `host` and have lower-case names.
    pub(super) fn sign(&self, path: &str, headers: &mut Vec<(&'static str, String)>, body: &str, now: Timestamp) {
        let (day, stamp) = (now.strftime("%Y%m%d"), now.strftime("%Y%m%dT%H%M%SZ").to_string());
        headers.push(("x-amz-date", stamp.clone()));
        headers.extend(self.keys.session_token.clone().map(|token| ("x-amz-security-token", token)));
        headers.sort();

        let names = headers.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(";");
        let lines: String = headers.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();
        let request = format!("POST\n{path}\n\n{lines}\n{names}\n{}", hex::encode(Sha256::digest(body)));
        let scope = format!("{day}/{}/{}/aws4_request", self.region, self.service);
        let to_sign = format!("AWS4-HMAC-SHA256\n{stamp}\n{scope}\n{}", hex::encode(Sha256::digest(request)));
        let first_key = format!("AWS4{}", self.keys.secret).into_bytes();
        let signature = hex::encode(
            scope
                .split('/')
                .chain([to_sign.as_str()])
                .fold(first_key, |key, text| hmac(&key, text)),
        );
        let id = &self.keys.id;
        let value = format!("AWS4-HMAC-SHA256 Credential={id}/{scope}, SignedHeaders={names}, Signature={signature}");
        headers.push(("authorization", value));
    }
}

fn hmac(key: &[u8], text: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(text).finalize().into_bytes().to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The case `post-vanilla` of AWS's published test suite, with its example keys.
    #[test]
    fn matches_the_published_test_vector() {
        let secret = "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY".to_owned();
        let keys = Keys { id: "AKIDEXAMPLE".to_owned(), secret, session_token: None };
        let mut headers = vec![("host", "example.amazonaws.com".to_owned())];
        let now = "2015-08-30T12:36:00Z".parse().unwrap();
        Signer { keys, region: "us-east-1".to_owned(), service: "service" }.sign("/", &mut headers, "", now);
        assert_eq!(
            headers.last().unwrap().1,
            "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, \
             SignedHeaders=host;x-amz-date, \
             Signature=5da7c1a2acd57cee7505fc6676e4e544621c30862966e37dddb68e92efbe5d6b"
        );
    }
}
