//! The proxy for a URL. ureq's own choice would send HTTPS through `HTTP_PROXY`, and skip a proxy that it cannot use.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::{Proxy, ProxyProtocol};
use url::Url;

use super::secrets::Secrets;
use super::urls::{decoded, web_address};
use crate::base::environment::{first_variable, variable};
use crate::base::error::{Error, Result};

pub(super) fn for_url(url: &Url, secrets: &Secrets) -> Result<Option<Proxy>> {
    let for_scheme = if url.scheme() == "https" {
        ["https_proxy", "HTTPS_PROXY"]
    } else {
        ["http_proxy", "HTTP_PROXY"]
    };
    let mut names = for_scheme.into_iter().chain(["all_proxy", "ALL_PROXY"]);
    let Some((name, text)) = names.find_map(|name| Some((name, variable(name)?))) else { return Ok(None) };
    let exempt = first_variable(&["no_proxy", "NO_PROXY"]).unwrap_or_default();
    if exempt.split(',').any(|entry| exempts(entry.trim(), url)) {
        return Ok(None);
    }
    let text = if text.contains("://") { text } else { format!("http://{text}") };
    web_address(&text)
        .and_then(|address| proxy_at(&address, secrets))
        .map(Some)
        .ok_or_else(|| {
            Error::registry(format!("{name} is not the URL of an HTTP or HTTPS proxy"))
                .help("correct it, or list the registry's host in NO_PROXY")
        })
}

fn proxy_at(address: &Url, secrets: &Secrets) -> Option<Proxy> {
    let protocol = if address.scheme() == "https" {
        ProxyProtocol::Https
    } else {
        ProxyProtocol::Http
    };
    let mut proxy = Proxy::builder(protocol)
        .host(address.host_str()?)
        .port(address.port_or_known_default()?);
    if !address.username().is_empty() {
        let password = decoded(address.password().unwrap_or_default());
        secrets.add(&password);
        proxy = proxy.username(&decoded(address.username())).password(&password);
    }
    proxy.build().ok()
}

/// An entry of NO_PROXY is `*`, a CIDR range, or a host or domain with or without a port.
fn exempts(entry: &str, url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if let Ok(range) = entry.parse::<IpNet>() {
        return host.parse::<IpAddr>().is_ok_and(|address| range.contains(&address));
    }
    let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
    let domain = entry
        .strip_suffix(&port)
        .unwrap_or(entry)
        .trim_start_matches(['*', '.'])
        .to_ascii_lowercase();
    entry == "*" || host == domain || (!domain.is_empty() && host.ends_with(&format!(".{domain}")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_proxy_matches_whole_labels() {
        let url = "https://sr.corp.test:8081".parse().unwrap();
        let entries =
            ["*", "corp.test", ".corp.test", "*.corp.test", "SR.corp.test:8081", "rp.test", "corp.test:1", ""];
        assert_eq!(
            entries.map(|entry| super::exempts(entry, &url)),
            [true, true, true, true, true, false, false, false]
        );
    }

    #[test]
    fn no_proxy_takes_ranges_of_addresses() {
        let exempts = |entry, url: &str| super::exempts(entry, &url.parse().unwrap());
        assert!(exempts("127.0.0.0/8", "http://127.1.2.3:8081") && exempts("::1/128", "http://[::1]"));
        assert!(!exempts("127.0.0.0/24", "http://127.1.2.3") && !exempts("127.0.0.0/8", "http://sr.test"));
    }
}
