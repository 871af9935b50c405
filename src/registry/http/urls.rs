//! Reading, showing and escaping URLs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// An HTTP or HTTPS URL. An `@` after the host means that a password with a bare `/`, `?` or `#` was cut in two,
/// and that its pieces would be taken for the host and path.
pub(in crate::registry) fn web_address(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    (matches!(url.scheme(), "http" | "https") && !url[url::Position::BeforePath..].contains('@')).then_some(url)
}

/// `url` without its user, password, query and fragment.
pub(in crate::registry) fn without_credentials(url: &Url) -> Url {
    let mut bare = url.clone();
    // These fail only on a URL that can hold no credentials.
    let _ = (bare.set_username(""), bare.set_password(None));
    bare.set_query(None);
    bare.set_fragment(None);
    bare
}

/// `text` as one segment of a path, or one value of a form.
pub(in crate::registry) fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(in crate::registry) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
