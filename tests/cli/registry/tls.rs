//! A private CA and client certificates.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use super::fake::Fake;
use super::server::Server;
use super::*;

/// A registry behind TLS, and a folder with `ca.pem`, `client.pem`, `client.key` and an unrelated `other.key`.
fn secured(asks_for_certificate: bool) -> (Server, Scratch) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "test CA");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let issue = |name: &str| {
        let key = KeyPair::generate().unwrap();
        (
            CertificateParams::new([name.to_owned()])
                .unwrap()
                .signed_by(&key, &authority)
                .unwrap(),
            key,
        )
    };
    let ((certificate, key), (client, client_key)) = (issue("127.0.0.1"), issue("client"));

    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let mut roots = RootCertStore::empty();
    roots.add(authority.der().clone()).unwrap();
    let clients = match asks_for_certificate {
        true => WebPkiClientVerifier::builder_with_provider(Arc::new(roots), Arc::clone(&provider))
            .build()
            .unwrap(),
        false => WebPkiClientVerifier::no_client_auth(),
    };
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let config = config.with_client_cert_verifier(clients);
    let config = config.with_single_cert(vec![certificate.der().clone()], key.serialize_der().try_into().unwrap());

    let scratch = orders(&[ID, REGION]);
    scratch.write("ca.pem", authority.pem()).write("client.pem", client.pem());
    scratch
        .write("client.key", client_key.serialize_pem())
        .write("other.key", key.serialize_pem());
    let fake = Fake::with(&[("orders-value", &order(&[ID]))]);
    (Server::start_with(Some(config.unwrap()), move |request| fake.answer(request)), scratch)
}

#[test]
fn a_private_ca_must_be_given() {
    let (server, scratch) = secured(false);
    assert_could_not_check(&check(&scratch, &server.url), &["TLS failed", "--registry-ca"]);
    assert_eq!(server.requests().len(), 0);
    assert_eq!(check_with(&scratch, &server.url, &["--registry-ca", "ca.pem"], &[]).rules(), [MISSING_FIELD]);
    let run = check_with(&scratch, &server.url, &["--registry-ca", "client.key"], &[]);
    assert_could_not_check(&run, &["client.key holds no certificate"]);
}

#[test]
fn a_client_certificate_is_presented() {
    let (server, scratch) = secured(true);
    let run = |flags: &[&str]| check_with(&scratch, &server.url, flags, &[("SCHEMAWARD_REGISTRY_CA", "ca.pem")]);
    let with_key = |key| run(&["--registry-cert", "client.pem", "--registry-key", key]);
    assert_could_not_check(&run(&["--registry-retries", "0"]), &["no answer from"]);
    assert_eq!(with_key("client.key").rules(), [MISSING_FIELD]);
    assert_could_not_check(&with_key("other.key"), &["cannot use client.pem with the key other.key"]);
    assert_could_not_check(&with_key("ca.pem"), &["ca.pem holds no unencrypted private key"]);
}

/// The check of a registry that shows a self-signed certificate, with `trusted` or else that certificate as the CA.
fn check_self_signed(mut params: CertificateParams, trusted: Option<String>) -> Run {
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let key = KeyPair::generate().unwrap();
    let certificate = params.self_signed(&key).unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key.serialize_der().try_into().unwrap());
    let fake = Fake::with(&[("orders-value", &order(&[ID]))]);
    let server = Server::start_with(Some(config.unwrap()), move |request| fake.answer(request));
    let scratch = orders(&[ID, REGION]);
    scratch.write("ca.pem", trusted.unwrap_or_else(|| certificate.pem()));
    check_with(&scratch, &server.url, &["--registry-ca", "ca.pem"], &[])
}

#[test]
fn a_self_signed_server_is_trusted_only_as_itself_under_its_name_and_in_its_time() {
    let named = |host: &str| CertificateParams::new([host.to_owned()]).unwrap();
    assert_eq!(check_self_signed(named("127.0.0.1"), None).rules(), [MISSING_FIELD]);

    let another = named("127.0.0.1").self_signed(&KeyPair::generate().unwrap()).unwrap().pem();
    assert_could_not_check(&check_self_signed(named("127.0.0.1"), Some(another)), &["TLS failed"]);

    let mut common_name_only = CertificateParams::default();
    common_name_only.distinguished_name.push(DnType::CommonName, "127.0.0.1");
    for params in [named("elsewhere.test"), common_name_only] {
        assert_could_not_check(&check_self_signed(params, None), &["must name the host as a subjectAltName"]);
    }

    let mut expired = named("127.0.0.1");
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    assert_could_not_check(&check_self_signed(expired, None), &["check the dates"]);
}
